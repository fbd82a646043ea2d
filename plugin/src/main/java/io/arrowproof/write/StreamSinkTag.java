package io.arrowproof.write;

import io.arrowproof.sql.compat.CaseClasses;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.streaming.sources.WriteToMicroBatchDataSource;
import org.apache.spark.sql.streaming.OutputMode;

/** Tags a micro-batch plan with its table. The optimizer drops the table but copies tags. */
public final class StreamSinkTag extends Rule<LogicalPlan> {
  record StreamTarget(Table table, boolean isAppendMode) {}

  static final TreeNodeTag<StreamTarget> TARGET_TAG = new TreeNodeTag<>("arrowproof.sink");

  /** The table that a micro-batch writes to; empty for any other plan. */
  public static Optional<Table> findSinkTable(LogicalPlan plan) {
    return plan.getTagValue(TARGET_TAG).isEmpty()
        ? Optional.empty()
        : Optional.of(plan.getTagValue(TARGET_TAG).get().table());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof WriteToMicroBatchDataSource) {
      // The accessors differ between Spark releases.
      List<Object> arguments = CaseClasses.getArguments(plan);
      boolean isAppendMode = arguments.contains(OutputMode.Append());
      for (Object argument : arguments) {
        if (argument instanceof Table table) {
          plan.setTagValue(TARGET_TAG, new StreamTarget(table, isAppendMode));
        }
      }
    }
    return plan;
  }
}
