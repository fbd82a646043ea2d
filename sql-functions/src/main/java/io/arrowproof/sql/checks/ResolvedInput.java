package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** A table or view that an argument or a foreign key names. */
public record ResolvedInput(Dataset<Row> rows, TableName unresolvedName) {

  public static ResolvedInput loadInput(SparkSession spark, String tableName) {
    Dataset<Row> rows = spark.table(tableName);
    return new ResolvedInput(
        rows,
        new TableName(
            ScalaInterop.toList(CatalystSqlParser$.MODULE$.parseMultipartIdentifier(tableName))));
  }

  /** Returns the qualified name of a connector's table, or else the name as written. */
  public TableName getName() {
    return findRelation()
        .map(relation -> TableName.of(relation.catalog().get(), relation.identifier().get()))
        .orElse(unresolvedName);
  }

  /** Empty for a view, and for a Spark or Hive table, none of which can have checks. */
  Optional<Table> findTable() {
    return findRelation().map(DataSourceV2Relation::table);
  }

  public Map<String, String> getProperties() {
    return findTable().map(Table::properties).orElse(Map.of());
  }

  void invalidateCache() {
    findRelation()
        .ifPresent(relation ->
            ((TableCatalog) relation.catalog().get()).invalidateTable(relation.identifier().get()));
  }

  private Optional<DataSourceV2Relation> findRelation() {
    LogicalPlan plan = rows.queryExecution().analyzed();
    // The projection pads CHAR columns.
    while (plan instanceof SubqueryAlias || plan instanceof Project) {
      plan = plan.children().head();
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.catalog().exists(TableCatalog.class::isInstance)
            && relation.identifier().isDefined()
        ? Optional.of(relation)
        : Optional.empty();
  }
}
