package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.ScalaInterop;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;

/**
 * Physical rule that replaces the partial aggregate of an ungrouped {@code validate_arrow} over a
 * columnar scan with {@link ColumnarValidateExec}. Spark's object aggregate operator costs more per
 * row than the validation.
 */
final class PushValidationToScan {
  private PushValidationToScan() {}

  static SparkPlan rewritePlan(SparkPlan plan) {
    return plan.transformUp(ScalaInterop.toPartialFunction(PushValidationToScan::rewriteNode));
  }

  private static SparkPlan rewriteNode(SparkPlan node) {
    if (node instanceof BaseAggregateExec aggregate
        && aggregate.groupingExpressions().isEmpty()
        && aggregate.aggregateExpressions().size() == 1
        && node.children().head() instanceof ProjectExec project
        && project.projectList().size() == 1
        && project.projectList().head() instanceof Alias findingsAlias
        && findingsAlias.child() instanceof ArrowFindings rowFunction
        && isPartialValidation(aggregate.aggregateExpressions().head(), findingsAlias)
        // Excludes row scans: outside generated code they convert a null map key to 0.
        && project.child() instanceof ColumnarToRowExec columnarToRow
        && BoundColumnValidator.canBind(columnarToRow, rowFunction)) {
      return new ColumnarValidateExec(rowFunction, node.output().head(), columnarToRow.child());
    }
    return node;
  }

  private static boolean isPartialValidation(AggregateExpression call, Alias findingsAlias) {
    return call.mode() instanceof Partial$
        && call.filter().isEmpty()
        && call.aggregateFunction() instanceof ValidateArrow validateArrow
        && validateArrow.getRowFindings().semanticEquals(findingsAlias.toAttribute());
  }
}
