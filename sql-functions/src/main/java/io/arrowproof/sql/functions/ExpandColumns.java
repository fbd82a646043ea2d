package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.StarExpansion;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedHaving;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;

/**
 * Resolution rule that supplies the columns of {@code validate_arrow(level)}, and expands {@code *}
 * in Arrowproof's functions where Spark does not: UPDATE, DELETE, MERGE, joins and, on Spark 3.5,
 * WHERE.
 */
final class ExpandColumns extends Rule<LogicalPlan> {
  private final Set<String> functionNames;

  ExpandColumns(Set<String> functionNames) {
    this.functionNames = functionNames;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(ScalaInterop.toPartialFunction(this::expandNode));
  }

  private LogicalPlan expandNode(LogicalPlan node) {
    if (node.children().isEmpty() || !node.childrenResolved() || node.resolved()) {
      return node;
    }
    return node.transformExpressionsUp(
        ScalaInterop.toPartialFunction(expression -> {
          if (expression instanceof UnresolvedAllColumns allColumns) {
            return allColumns.bindColumns(getDataColumns(findAggregateInput(node)));
          }
          return expression instanceof UnresolvedFunction call && isArrowproofFunction(call)
              ? expandStars(call, node)
              : expression;
        }));
  }

  private boolean isArrowproofFunction(UnresolvedFunction call) {
    return call.nameParts().size() == 1
        && functionNames.contains(call.nameParts().head().toLowerCase(Locale.ROOT));
  }

  private static Expression expandStars(UnresolvedFunction call, LogicalPlan node) {
    if (!StarExpansion.hasStar(call)) {
      return call;
    }
    boolean isAggregate =
        call.nameParts().head().equalsIgnoreCase(FunctionDescriptors.VALIDATE_ARROW.name());
    return StarExpansion.expandStars(
        call, isAggregate ? findAggregateInput(node) : joinChildren(node));
  }

  /** Returns a plan whose output is that of all children of {@code node}. */
  private static LogicalPlan joinChildren(LogicalPlan node) {
    return ScalaInterop.<LogicalPlan>toList(node.children()).stream()
        .reduce(
            (left, right) -> new Join(left, right, Cross$.MODULE$, Option.empty(), JoinHint.NONE()))
        .orElseThrow();
  }

  /** Returns the aggregate's input. For HAVING and ORDER BY it is below the Aggregate node. */
  private static LogicalPlan findAggregateInput(LogicalPlan node) {
    LogicalPlan descendant = node;
    if (node instanceof UnresolvedHaving || node instanceof Sort || node instanceof Filter) {
      do {
        descendant = descendant.children().head();
      } while (descendant instanceof Filter || descendant instanceof Project);
    }
    LogicalPlan input = joinChildren(descendant instanceof Aggregate ? descendant : node);
    // Grouping sets add copies of the grouping columns and a grouping id to the input.
    return input instanceof Expand groupingSets
            && groupingSets.child() instanceof Project groupingProject
        ? groupingProject.child()
        : input;
  }

  /** Excludes metadata columns, which a relation outputs when the query references them. */
  private static List<Expression> getDataColumns(LogicalPlan input) {
    return ScalaInterop.<Attribute>toList(input.output()).stream()
        .filter(column -> !column.metadata().contains("__metadata_col"))
        .map(Expression.class::cast)
        .toList();
  }
}
