package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.iceberg.scan.DeleteFilterVerifier;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.WritePolicy;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTableWithFilters;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Runs Iceberg's metadata-only delete under the table's assertions and metadata verification. */
final class MetadataDelete {
  private MetadataDelete() {}

  static SupportsDeleteV2 wrapTable(
      SparkSession spark, SupportsDeleteV2 sparkTable, SparkPlan node) {
    if (!(sparkTable instanceof SparkTable target)) {
      return sparkTable;
    }
    CommitInterceptor.Hook verifier =
        node.logicalLink().isDefined()
                && node.logicalLink().get() instanceof DeleteFromTableWithFilters delete
            ? DeleteFilterVerifier.findCommitHook(delete.table())
            : null;
    return InterceptingProxy.createProxy(
        SupportsDeleteV2.class,
        sparkTable,
        Map.of(
            "deleteWhere",
            (delegateCall, arguments) -> {
              var filters =
                  (org.apache.spark.sql.connector.expressions.filter.Predicate[]) arguments[0];
              runDelete(spark, target, verifier, table -> table.deleteWhere(filters));
              return null;
            },
            "truncateTable",
            (delegateCall, arguments) -> {
              runDelete(spark, target, null, SparkTable::truncateTable);
              return true;
            }));
  }

  private static void runDelete(
      SparkSession spark,
      SparkTable target,
      CommitInterceptor.@Nullable Hook verifier,
      Consumer<SparkTable> deleteAction) {
    Table table = target.table();
    table.refresh();
    boolean hasChecks = !CheckProperties.getDefinitions(table.properties()).isEmpty();
    if ((!hasChecks && verifier == null)
        || !(table instanceof HasTableOperations tableWithOperations)) {
      deleteAction.accept(target);
      return;
    }
    Consumer<Table> deleteThroughView =
        hookedTable -> {
          SparkTable view = IcebergInternals.createSparkTable(hookedTable);
          deleteAction.accept(
              target.branch() == null ? view : view.copyWithBranch(target.branch()));
        };
    CommitInterceptor.Hook verification =
        verifier == null ? (base, proposed) -> proposed : verifier;
    if (!hasChecks) {
      CommitInterceptor.runWithHook(table, verification, deleteThroughView);
      return;
    }
    TableName tableName = IcebergTableNames.resolveTableName(spark, table);
    SQLConf conf = spark.sessionState().conf();
    WritePolicy policy = WritePolicy.of(tableName.toString(), table.properties(), conf);
    List<CheckConstraint> assertions =
        CheckScope.TABLE.selectChecks(policy.parseChecks(tableName, conf));
    CommitCheckValidator validator =
        new CommitCheckValidator(
            spark, tableName, tableWithOperations.operations(), policy.onFailure(), assertions);
    validator.commitAndRecordResults(
        "delete",
        () ->
            CommitInterceptor.runWithHook(
                table,
                (base, proposed) ->
                    validator.validateNewSnapshot(base, verification.beforeCommit(base, proposed)),
                deleteThroughView));
  }
}
