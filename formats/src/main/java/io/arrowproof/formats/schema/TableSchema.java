package io.arrowproof.formats.schema;

import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * The schema that a file is validated against, and the properties of the reader that applies it.
 *
 * @param columns the top-level columns; empty if there is no table
 * @param unreadableEncodings the Parquet encodings that Iceberg's vectorized reader cannot decode
 */
public record TableSchema(
    List<SchemaField> columns,
    ReadMode readMode,
    Set<String> unreadableEncodings,
    Set<SparkReadOption> sparkOptions)
    implements Serializable {
  public TableSchema {
    columns = List.copyOf(columns);
    unreadableEncodings = Set.copyOf(unreadableEncodings);
    sparkOptions = Set.copyOf(sparkOptions);
  }

  /** Whether the file is read in place by a table with field ids, which implies Iceberg. */
  public boolean isReadByIceberg() {
    return readMode != ReadMode.LOADED && columns.stream().anyMatch(column -> column.id() != null);
  }
}
