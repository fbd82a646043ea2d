package io.arrowproof.tables.iceberg;

import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Iceberg's readers for data files, which are not part of its core module. The plugin provides the
 * implementation, also through {@link java.util.ServiceLoader}.
 */
public interface RowReader extends Serializable {
  /** Every row, deleted or not, in file order and with Iceberg's internal value types. */
  CloseableIterable<StructLike> readRows(Table table, ContentFile<?> file, Schema projection);

  /** The metrics that Iceberg derives from the footer; empty if the format or file has none. */
  Optional<Metrics> readFooterMetrics(Table table, ContentFile<?> file);

  /** The Parquet value encodings on which queries of {@code table} fail, by name. */
  Set<String> getUnreadableEncodings(Table table);
}
