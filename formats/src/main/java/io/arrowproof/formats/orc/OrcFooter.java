package io.arrowproof.formats.orc;

import io.arrowproof.formats.internal.values.WriterCalendar;
import io.arrowproof.formats.schema.TableSchema;
import java.util.List;
import org.apache.orc.OrcFile.WriterVersion;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnStatistics;
import org.apache.orc.TypeDescription;

/** An ORC footer, with its type tree and the writer version, which identifies writer bug fixes. */
record OrcFooter(OrcProto.Footer proto, TypeDescription schema, WriterVersion writerVersion) {
  /** Returns the file-level statistics of {@code type}, or the default instance if unusable. */
  ColumnStatistics getFileStatistics(TypeDescription type) {
    return selectStatistics(proto.getStatisticsList(), type);
  }

  /** Returns the entry of {@code type}, or the default instance if it is missing or unusable. */
  ColumnStatistics selectStatistics(List<ColumnStatistics> columns, TypeDescription type) {
    ColumnStatistics statistics =
        areStatisticsUsable() && type.getId() < columns.size()
            ? columns.get(type.getId())
            : ColumnStatistics.getDefaultInstance();
    // With orc.create.index=false, the Java writer counts neither values nor nulls.
    return statistics.getNumberOfValues() == 0 && !statistics.getHasNull()
        ? ColumnStatistics.getDefaultInstance()
        : statistics;
  }

  /** Readers ignore statistics from before HIVE-8732. */
  boolean areStatisticsUsable() {
    return writerVersion.includes(WriterVersion.HIVE_8732);
  }

  WriterCalendar getCalendar(TypeDescription type, TableSchema table) {
    // Iceberg writes proleptic values under the default declaration of the hybrid calendar.
    // Timestamps that Spark stores as LONG are never converted.
    if (type.getAttributeValue("iceberg.id") != null
        || type.getCategory() == TypeDescription.Category.LONG) {
      return WriterCalendar.UNAMBIGUOUS;
    }
    // Iceberg's filters convert the statistics of a file that declares no calendar.
    return proto.hasCalendar() || table.isReadByIceberg()
        ? WriterCalendar.REBASED
        : WriterCalendar.UNDECLARED;
  }
}
