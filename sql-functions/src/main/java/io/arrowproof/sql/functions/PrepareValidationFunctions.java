package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;

/** Prepares the validation functions between analysis and optimization. */
final class PrepareValidationFunctions extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.transformUpWithSubqueries(
        ScalaInterop.toPartialFunction(PrepareValidationFunctions::prepareNode));
  }

  private static LogicalPlan prepareNode(LogicalPlan node) {
    LogicalPlan prepared =
        node.transformExpressionsUp(
            ScalaInterop.toPartialFunction(PrepareValidationFunctions::prepareExpression));
    return prepared instanceof Aggregate aggregate
        ? pushValidationBelowAggregate(aggregate)
        : prepared;
  }

  private static Expression prepareExpression(Expression expression) {
    // DISTINCT would deduplicate the rows' findings instead of their values.
    if (expression instanceof AggregateExpression call
        && call.isDistinct()
        && call.aggregateFunction() instanceof ValidateArrow) {
      throw AnalysisErrors.throwError(
          "validate_arrow does not support DISTINCT: apply it to a SELECT DISTINCT subquery instead");
    }
    if (expression instanceof ValidateArrow aggregate
        && aggregate.getRowFindings() instanceof ArrowFindings findings) {
      return aggregate.withQuotedPaths(findings.getSpec());
    }
    return expression instanceof RowFunction rowFunction ? rowFunction.pruneColumns() : expression;
  }

  /**
   * Moves row validation into a projection below {@code aggregate}. The projection is part of the
   * scan's whole-stage code generation, which the object aggregate does not support.
   */
  private static LogicalPlan pushValidationBelowAggregate(Aggregate aggregate) {
    List<NamedExpression> projectList = new ArrayList<>();
    LogicalPlan rewritten =
        aggregate.transformExpressionsUp(
            ScalaInterop.toPartialFunction(expression -> {
              if (expression instanceof AggregateExpression call
                  && call.aggregateFunction() instanceof ValidateArrow validateArrow
                  && call.filter().isEmpty()
                  && validateArrow.getRowFindings() instanceof ArrowFindings findings
                  && !findings.exists(OuterReference.class::isInstance)) {
                Alias findingsAlias = createAlias(findings);
                projectList.add(findingsAlias);
                Expression aggregateFunction =
                    validateArrow.withChildren(List.of(findingsAlias.toAttribute()));
                return call.withNewChildren(ScalaInterop.toSeq(List.of(aggregateFunction)));
              }
              return expression;
            }));
    if (projectList.isEmpty()) {
      return aggregate;
    }
    projectList.addAll(0, ScalaInterop.toList(aggregate.child().output()));
    return rewritten.withNewChildren(
        ScalaInterop.toSeq(
            List.of(new Project(ScalaInterop.toSeq(projectList), aggregate.child()))));
  }

  private static Alias createAlias(ArrowFindings findings) {
    return new Alias(
        findings,
        "_arrow_findings",
        NamedExpression.newExprId(),
        ScalaInterop.toSeq(List.of()),
        Option.empty(),
        ScalaInterop.toSeq(List.of()));
  }
}
