package io.arrowproof.tables.iceberg;

import io.arrowproof.formats.Expected;
import java.io.Serializable;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SerializableFunction;
import org.apache.iceberg.util.SerializableSupplier;

/** The table and schema of one audit, in a form that is sent to each task. */
public final class TableContext implements Serializable {
  private final SerializableSupplier<Table> tableSupplier;
  private final Schema schema;
  private final SchemaHistory schemaHistory;
  private final RowReader rowReader;
  private final SerializableFunction<Expected, Expected> dataFileAdjuster;

  /**
   * Creates a context.
   *
   * @param tableSupplier returns a copy of {@code table} in a task, such as a broadcast value
   * @param schema the table's current schema or an earlier one
   */
  public TableContext(
      Table table, SerializableSupplier<Table> tableSupplier, Schema schema, RowReader rowReader) {
    this(
        tableSupplier,
        schema,
        new SchemaHistory(table.schemas().values()),
        rowReader,
        expected -> expected);
  }

  private TableContext(
      SerializableSupplier<Table> tableSupplier,
      Schema schema,
      SchemaHistory schemaHistory,
      RowReader rowReader,
      SerializableFunction<Expected, Expected> dataFileAdjuster) {
    this.tableSupplier = tableSupplier;
    this.schema = schema;
    this.schemaHistory = schemaHistory;
    this.rowReader = rowReader;
    this.dataFileAdjuster = dataFileAdjuster;
  }

  /** Also requires that data files use only encodings that the table's default reader decodes. */
  public TableContext withReadableEncodings() {
    Set<String> unreadableEncodings = rowReader.getUnreadableEncodings(getTable());
    return withAdjuster(expected -> expected.withUnreadableEncodings(unreadableEncodings));
  }

  /** Resolves the columns of data files by the stricter rules for imports. */
  public TableContext asImport() {
    return withAdjuster(Expected::asImport);
  }

  private TableContext withAdjuster(SerializableFunction<Expected, Expected> adjuster) {
    return new TableContext(
        tableSupplier,
        schema,
        schemaHistory,
        rowReader,
        expected -> adjuster.apply(dataFileAdjuster.apply(expected)));
  }

  public Table getTable() {
    return tableSupplier.get();
  }

  Schema getSchema() {
    return schema;
  }

  public ContentFileAudit createFileAudit() {
    return new ContentFileAudit(getTable(), schema, schemaHistory, dataFileAdjuster::apply);
  }

  public Optional<Metrics> readFooterMetrics(ContentFile<?> file) {
    return rowReader.readFooterMetrics(getTable(), file);
  }

  CloseableIterable<StructLike> readRows(ContentFile<?> file, Schema projection) {
    return rowReader.readRows(getTable(), file, projection);
  }
}
