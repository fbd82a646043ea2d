package io.arrowproof.write;

import io.arrowproof.config.Settings;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceData;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Adds a {@link RowOriginMarker} where {@link RowAnnotator} needs nodes that are optimized out. */
final class InsertRowOriginMarkers extends Rule<LogicalPlan> {
  private final SinkProvider provider;

  InsertRowOriginMarkers(SinkProvider provider) {
    this.provider = provider;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.transformUp(ScalaInterop.toPartialFunction(this::markCommand));
  }

  private LogicalPlan markCommand(LogicalPlan plan) {
    if (!(plan instanceof V2WriteCommand command)
        || !plan.resolved()
        || !(command.table() instanceof DataSourceV2Relation relation)
        || plan.exists(RowOriginMarker.class::isInstance)) {
      return plan;
    }
    LogicalPlan query = command.query();
    if (plan instanceof AppendData
        && query instanceof Project project
        && ScalaInterop.toList(project.expressions()).stream()
            .anyMatch(StoreAssignments::canThrowOnInvalidValue)
        && quarantinesInvalidValues(relation.table())) {
      return replaceChild(
          plan, replaceChild(project, addOriginMarker(RowOrigin.INSERTED, project.child())));
    }
    if (plan instanceof ReplaceData update
        && relation.table() instanceof RowLevelOperationTable table
        && table.operation().command() == RowLevelOperation.Command.UPDATE
        && provider.isSupportedTable(table.table())
        && !CheckProperties.getDefinitions(table.table().properties()).isEmpty()) {
      return replaceChild(plan, markUpdatedRows(query, update.condition()));
    }
    return plan;
  }

  private boolean quarantinesInvalidValues(Table table) {
    return provider.isSupportedTable(table)
        && Settings.WRITE_ON_FAILURE.getValue(conf(), table.properties()) == OnFailure.QUARANTINE;
  }

  /**
   * Spark rewrites a copy-on-write UPDATE to a projection of the scan or, if {@code condition} has
   * a subquery, to the union of the updated and the remaining rows.
   */
  private static LogicalPlan markUpdatedRows(LogicalPlan plan, Expression condition) {
    if (plan instanceof Project project) {
      return replaceChild(project, markUpdatedRows(project.child(), condition));
    }
    if (plan instanceof Union union) {
      return union.withNewChildren(
          ScalaInterop.toSeq(
              List.of(
                  addOriginMarker(RowOrigin.REPLACEMENT, union.children().head()),
                  addOriginMarker(RowOrigin.COPIED, union.children().last()))));
    }
    return new RowOriginMarker(
        new If(condition, RowOrigin.REPLACEMENT.toLiteral(), RowOrigin.COPIED.toLiteral()), plan);
  }

  private static LogicalPlan addOriginMarker(RowOrigin origin, LogicalPlan plan) {
    return new RowOriginMarker(origin.toLiteral(), plan);
  }

  private static LogicalPlan replaceChild(LogicalPlan plan, LogicalPlan child) {
    return plan.withNewChildren(ScalaInterop.toSeq(List.of(child)));
  }
}
