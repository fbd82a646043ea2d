package io.arrowproof.iceberg.audit;

import static org.apache.iceberg.TableProperties.WRITE_AUDIT_PUBLISH_ENABLED;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.sql.audit.AuditSource;
import io.arrowproof.sql.audit.AuditableTable;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.tables.iceberg.IcebergSchemas;
import io.arrowproof.tables.iceberg.SnapshotSelection;
import io.arrowproof.tables.iceberg.TimeTravelTable;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkSQLProperties;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** An Iceberg table as Spark resolved it, with the branch or snapshot that its name selects. */
public final class AuditableIcebergTable implements AuditableTable {
  private final SparkTable sparkTable;
  private final Table table;

  private AuditableIcebergTable(SparkTable sparkTable) {
    this.sparkTable = sparkTable;
    this.table = sparkTable.table();
  }

  /** Empty for a metadata table or a changelog table. */
  static Optional<AuditableTable> of(org.apache.spark.sql.connector.catalog.Table table) {
    return table instanceof SparkTable sparkTable
            && !(sparkTable.table() instanceof BaseMetadataTable)
        ? Optional.of(new AuditableIcebergTable(sparkTable))
        : Optional.empty();
  }

  /** Loads a table without converting its schema to Spark's types. */
  static Optional<org.apache.spark.sql.connector.catalog.Table> loadFromCatalog(
      SparkSession spark, String tableName) {
    try {
      Spark3Util.CatalogAndIdentifier resolved = Spark3Util.catalogAndIdentifier(spark, tableName);
      return resolved.catalog() instanceof TableCatalog catalog
          ? Optional.of(catalog.loadTable(resolved.identifier()))
          : Optional.empty();
    } catch (ParseException | NoSuchTableException e) {
      // The name is that of a view of such a table.
      return Optional.empty();
    }
  }

  /** The snapshot that a query reads; null while the table is empty. */
  public static @Nullable Snapshot getScanSnapshot(SparkTable sparkTable) {
    Table table = sparkTable.table();
    Snapshot currentSnapshot = table.currentSnapshot();
    Long pinnedSnapshotId = sparkTable.snapshotId();
    if (pinnedSnapshotId != null
        && (currentSnapshot == null || pinnedSnapshotId != currentSnapshot.snapshotId())) {
      return table.snapshot(pinnedSnapshotId);
    }
    return getBranchHead(sparkTable);
  }

  /** The table with the schema that a query reads, which for time travel is the snapshot's. */
  public static Table getScanTable(SparkTable sparkTable) {
    Table table = sparkTable.table();
    Snapshot snapshot = getScanSnapshot(sparkTable);
    Schema snapshotSchema =
        snapshot == null || snapshot.schemaId() == null
            ? null
            : table.schemas().get(snapshot.schemaId());
    // A branch is read with the current schema, unlike a tag of the same snapshot.
    return snapshotSchema != null
            && snapshotSchema.schemaId() != table.schema().schemaId()
            && hasSchema(sparkTable, snapshotSchema)
            && !hasSchema(sparkTable, table.schema())
        ? TimeTravelTable.of(table, snapshotSchema)
        : table;
  }

  @SuppressWarnings("deprecation") // The replacement, columns(), is derived from schema().
  private static boolean hasSchema(SparkTable sparkTable, Schema schema) {
    try {
      return sparkTable.schema().equals(SparkSchemaUtil.convert(schema));
    } catch (UnsupportedOperationException e) {
      // A column has a type that Spark lacks.
      return false;
    }
  }

  /** The latest snapshot of the branch that the table's name or the session selects. */
  public static @Nullable Snapshot getBranchHead(SparkTable sparkTable) {
    Table table = sparkTable.table();
    String branch = sparkTable.branch();
    if (branch == null
        && Boolean.parseBoolean(table.properties().get(WRITE_AUDIT_PUBLISH_ENABLED))) {
      branch = SQLConf.get().getConfString(SparkSQLProperties.WAP_BRANCH, null);
    }
    return branch != null && table.refs().containsKey(branch)
        ? table.snapshot(branch)
        : table.currentSnapshot();
  }

  @Override
  public List<SchemaField> getColumns() {
    return IcebergSchemas.toInsertFields(table.schema());
  }

  @Override
  public AuditSource getAuditSource(Version version) {
    SnapshotSelection selection =
        SnapshotSelection.of(
            version.branch() == null ? getScanTable(sparkTable) : table,
            getScanSnapshot(sparkTable),
            version.branch(),
            version.snapshotId(),
            version.sinceSnapshotId());
    Table auditedTable = TimeTravelTable.of(table, selection.schema());
    List<CheckDefinition> checks = CheckProperties.getDefinitions(table.properties());
    return (spark, options) -> {
      List<CheckDefinition> enabledChecks =
          options.level().includes(Level.FULL) ? checks : List.of();
      JavaRDD<AuditedFile> fileResults =
          new IcebergAudit(spark, auditedTable, selection.schema(), options, enabledChecks)
              .auditSnapshot(selection.baseSnapshot(), selection.snapshot());
      return TableCheckAudit.addResult(
          spark, fileResults, sparkTable, selection.snapshot(), enabledChecks);
    };
  }
}
