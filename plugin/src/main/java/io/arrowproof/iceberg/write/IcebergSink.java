package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.PlannedWrite;
import io.arrowproof.write.Sink;
import io.arrowproof.write.WriteTarget;
import io.arrowproof.write.WriteTarget.Kind;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.types.StructType;

/** An Iceberg table as the destination of a gated write. */
final class IcebergSink implements Sink {
  private final Table table;
  private final TableName tableName;
  private final Map<String, String> properties;
  private final StructType schema;

  private IcebergSink(Table table, TableName tableName) {
    this.table = table;
    this.tableName = tableName;
    this.properties = table.properties();
    // Spark's copy of the schema predates this write's schema merge, or this stream's start.
    this.schema = SparkSchemaUtil.convert(table.schema());
  }

  static Optional<Sink> openSink(SparkSession spark, WriteTarget target) {
    Table table = IcebergInternals.getIcebergTable(target.table());
    if (table instanceof BaseMetadataTable) {
      // A rewrite of position deletes writes no rows of the table.
      return Optional.empty();
    }
    if (target.kind() == Kind.APPEND || target.kind() == Kind.OVERWRITE) {
      // Catalogs and streams cache tables. The scan of a rewrite is bound to the current state.
      table.refresh();
    }
    // The relation of a compaction or of a write by path has a placeholder name.
    TableName tableName = target.relationName();
    if (tableName == null
        || target.kind() == Kind.COMPACTION
        || TableName.of(table.name()).isPath()) {
      tableName = IcebergTableNames.resolveTableName(spark, table);
    }
    return Optional.of(new IcebergSink(table, tableName));
  }

  @Override
  public TableName getName() {
    return tableName;
  }

  @Override
  public Map<String, String> getProperties() {
    return properties;
  }

  @Override
  public StructType getSchema() {
    return schema;
  }

  @Override
  public Job<?> startJob(PlannedWrite plan, BatchWrite delegate) {
    return new IcebergSinkJob(table, plan, delegate);
  }
}
