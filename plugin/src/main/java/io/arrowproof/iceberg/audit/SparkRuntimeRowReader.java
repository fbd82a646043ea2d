package io.arrowproof.iceberg.audit;

import io.arrowproof.iceberg.compat.IcebergRowIo;
import io.arrowproof.tables.iceberg.ContentFileAudit;
import io.arrowproof.tables.iceberg.RowReader;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.orc.OrcMetrics;
import org.apache.iceberg.parquet.ParquetUtil;

/** The readers in Iceberg's Spark runtime jar. They need no Spark session. */
public final class SparkRuntimeRowReader implements RowReader {
  @Override
  public CloseableIterable<StructLike> readRows(
      Table table, ContentFile<?> file, Schema projection) {
    return DataFileReader.readInternalRows(table, file, projection);
  }

  @Override
  public Optional<Metrics> readFooterMetrics(Table table, ContentFile<?> file) {
    MetricsConfig metricsConfig = MetricsConfig.forTable(table);
    NameMapping nameMapping = ContentFileAudit.getNameMapping(table);
    InputFile input = table.io().newInputFile(file.location());
    try {
      return switch (file.format()) {
        case PARQUET -> Optional.of(ParquetUtil.fileMetrics(input, metricsConfig, nameMapping));
        case ORC -> Optional.of(OrcMetrics.fromInputFile(input, metricsConfig, nameMapping));
        default -> Optional.empty();
      };
    } catch (RuntimeException e) {
      // Callers then read the file, and report the cause as a finding.
      return Optional.empty();
    }
  }

  @Override
  public Set<String> getUnreadableEncodings(Table table) {
    return IcebergRowIo.getUnreadableEncodings(table);
  }
}
