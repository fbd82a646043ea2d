package io.arrowproof.sql.audit;

import io.arrowproof.formats.Expected;
import io.arrowproof.formats.listing.FileExclusions;
import io.arrowproof.formats.listing.TargetTable;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.sql.audit.AuditableTable.Version;
import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;

/** The {@code table_name} or {@code like_table} argument, resolved as in a query. */
final class ResolvedAuditTable {
  private final String tableName;
  private final StructType schema;
  private final LogicalPlan relation;
  private final Optional<Table> connectorTable;
  private final AuditableTable.Provider provider;

  /** For {@code table_name}, whose files can be audited even if Spark has no type for a column. */
  static ResolvedAuditTable resolveSource(
      SparkSession spark, String tableName, AuditableTable.Provider provider) {
    try {
      return new ResolvedAuditTable(spark, tableName, provider);
    } catch (UnsupportedOperationException e) {
      Table table = provider.loadUnanalyzableTable(spark, tableName, e).orElseThrow(() -> e);
      return new ResolvedAuditTable(tableName, table, provider);
    }
  }

  private ResolvedAuditTable(String tableName, Table table, AuditableTable.Provider provider) {
    this.tableName = tableName;
    this.schema = new StructType();
    this.relation = new OneRowRelation();
    this.connectorTable = Optional.of(table);
    this.provider = provider;
  }

  ResolvedAuditTable(SparkSession spark, String tableName, AuditableTable.Provider provider) {
    LogicalPlan plan = spark.table(tableName).queryExecution().analyzed();
    this.tableName = tableName;
    this.schema = CharVarcharUtils.getRawSchema(plan.schema());
    this.provider = provider;
    // Unwraps aliases, the projection that pads CHAR columns, and views of a bare relation.
    while (plan instanceof SubqueryAlias
        || plan instanceof Project
        || (plan instanceof View view && view.child().children().isEmpty())) {
      plan = plan.children().head();
    }
    this.relation = plan;
    this.connectorTable =
        plan instanceof DataSourceV2Relation v2Relation
            ? Optional.of(v2Relation.table())
            : Optional.empty();
  }

  Map<String, String> getProperties() {
    return connectorTable.map(Table::properties).orElse(Map.of());
  }

  /** Returns the source that audits the files at {@code paths} as a load into this table. */
  AuditSource getLoadSource(List<Path> paths, FileExclusions exclusions) {
    AuditSource files = new PathSource(paths, exclusions, toTargetTable());
    if (relation instanceof DataSourceV2Relation table
        && table.catalog().isDefined()
        && table.identifier().isDefined()) {
      TableName qualifiedName = TableName.of(table.catalog().get(), table.identifier().get());
      return new LoadCheckSource(
          files, qualifiedName, Datasets.ofPlan(SparkSession.active(), table), getProperties());
    }
    return files;
  }

  private TargetTable toTargetTable() {
    List<SchemaField> columns =
        connectorTable
            .flatMap(provider::findAuditableTable)
            .map(AuditableTable::getColumns)
            .orElseGet(() -> SparkSchemaConverter.convertSchema(schema));
    return new TargetTable(
        Expected.loadableInto(columns)
            .withSparkOptions(SparkSchemaConverter.getReadOptions(SparkSession.active())),
        new PartitionValueCast(CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema)));
  }

  /** Returns the source that audits the table's files at {@code version}. */
  AuditSource getAuditSource(Version version) {
    Optional<AuditableTable> auditableTable = connectorTable.flatMap(provider::findAuditableTable);
    if (auditableTable.isPresent()) {
      return auditableTable.get().getAuditSource(version);
    }
    AuditSource source =
        FileTableSource.of(relation)
            .orElseThrow(() ->
                new IllegalArgumentException(
                    "Cannot audit the files of "
                        + tableName
                        + ": expected an Iceberg table or a file-source table. SELECT"
                        + " validate_arrow('full') FROM it checks the rows of any table."));
    if (!version.equals(Version.CURRENT)) {
      throw new IllegalArgumentException(
          "Cannot audit a branch or snapshot of " + tableName + ": only Iceberg tables have them");
    }
    return source;
  }
}
