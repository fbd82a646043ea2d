package io.arrowproof.formats;

import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.ManifestFileMetrics;
import io.arrowproof.formats.schema.ReadMode;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.SparkReadOption;
import io.arrowproof.formats.schema.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The table schema and manifest entry that a file is validated against. Columns are resolved as the
 * table's reader does: by Iceberg's rules if {@link TableSchema#isReadByIceberg}, otherwise by
 * Spark's.
 */
public record Expected(TableSchema table, ManifestFileMetrics manifest) implements Serializable {
  /** Validates a file against its format only. */
  public static final Expected NOTHING = loadableInto(List.of());

  /** The file's rows are to be inserted into a table with {@code columns}. */
  public static Expected loadableInto(List<SchemaField> columns) {
    return of(columns, ReadMode.LOADED);
  }

  /** The file is read in place by a table with {@code columns}. */
  public static Expected storedAs(List<SchemaField> columns) {
    return of(columns, ReadMode.STORED);
  }

  /** The file is being added to a table with {@code columns}, which will read it in place. */
  public static Expected importedInto(List<SchemaField> columns) {
    return of(columns, ReadMode.IMPORTED);
  }

  private static Expected of(List<SchemaField> columns, ReadMode readMode) {
    return new Expected(
        new TableSchema(columns, readMode, Set.of(), Set.of()), ManifestFileMetrics.NONE);
  }

  /** The table's top-level columns; empty if there is no table. */
  public List<SchemaField> columns() {
    return table.columns();
  }

  /** Returns a copy with the read mode {@link ReadMode#IMPORTED}. */
  public Expected asImport() {
    return new Expected(
        new TableSchema(
            columns(), ReadMode.IMPORTED, table.unreadableEncodings(), table.sparkOptions()),
        manifest);
  }

  public Expected withColumns(List<SchemaField> newColumns) {
    return new Expected(
        new TableSchema(
            newColumns, table.readMode(), table.unreadableEncodings(), table.sparkOptions()),
        manifest);
  }

  /** Sets the names of the Parquet encodings that Iceberg's vectorized reader cannot decode. */
  public Expected withUnreadableEncodings(Set<String> encodingNames) {
    return new Expected(
        new TableSchema(columns(), table.readMode(), encodingNames, table.sparkOptions()),
        manifest);
  }

  public Expected withSparkOptions(Set<SparkReadOption> options) {
    return new Expected(
        new TableSchema(columns(), table.readMode(), table.unreadableEncodings(), options),
        manifest);
  }

  public Expected withLength(long length) {
    return new Expected(
        table,
        new ManifestFileMetrics(
            length, manifest.rowCount(), manifest.firstSplitOffset(), manifest.columns()));
  }

  public Expected withRowCount(long rowCount) {
    return new Expected(
        table,
        new ManifestFileMetrics(
            manifest.length(), rowCount, manifest.firstSplitOffset(), manifest.columns()));
  }

  public Expected withFirstSplitOffset(long offset) {
    return new Expected(
        table,
        new ManifestFileMetrics(
            manifest.length(), manifest.rowCount(), offset, manifest.columns()));
  }

  public Expected withMetrics(Map<Integer, ManifestColumnMetrics> metricsByFieldId) {
    return new Expected(
        table,
        new ManifestFileMetrics(
            manifest.length(), manifest.rowCount(), manifest.firstSplitOffset(), metricsByFieldId));
  }
}
