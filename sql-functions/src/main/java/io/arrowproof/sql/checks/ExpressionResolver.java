package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.CommonExpressions;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.ComputeCurrentTime;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding;
import org.apache.spark.sql.catalyst.optimizer.LikeSimplification;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.SpecialDatetimeValues;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.CommandExecutionMode;
import scala.Option;

/**
 * Resolves parsed expressions against the constructor's {@code attributes} with Spark's analyzer,
 * under the active {@code SQLConf}.
 */
final class ExpressionResolver {
  private final SparkSession spark;
  private final LogicalPlan relation;

  ExpressionResolver(SparkSession spark, List<Attribute> attributes) {
    this.spark = spark;
    // A check cannot use a table's name or alias, which depends on the query.
    List<Attribute> unqualified =
        attributes.stream()
            .map(attribute -> attribute.withQualifier(ScalaInterop.toSeq(List.<String>of())))
            .toList();
    this.relation = LocalRelation$.MODULE$.apply(ScalaInterop.<Attribute>toSeq(unqualified));
  }

  /** Resolves expressions on one row. Empty if any has an aggregate, a window or a generator. */
  Optional<List<Expression>> resolveScalars(List<Expression> parsed) {
    return analyzeExpressions(parsed) instanceof Project project
            && project.child().children().isEmpty()
            && project.projectList().size() == parsed.size()
        ? Optional.of(removeAliases(ScalaInterop.toList(project.projectList())))
        : Optional.empty();
  }

  /** Resolves aggregate calls. Empty if they need more than one aggregation of the rows. */
  Optional<List<Expression>> resolveAggregates(List<Expression> parsed) {
    return analyzeExpressions(parsed) instanceof Aggregate aggregate
            && aggregate.child().children().isEmpty()
        ? Optional.of(removeAliases(ScalaInterop.toList(aggregate.aggregateExpressions())))
        : Optional.empty();
  }

  /** Replaces the expressions that Spark evaluates only after its optimizer has rewritten them. */
  Expression replaceUnevaluable(Expression resolved) {
    return CommonExpressions.inlineDefinitions(applyRule(ReplaceExpressions::apply, resolved));
  }

  /** Replaces the current time, and special values such as {@code 'today'}, with literals. */
  Expression replaceCurrentTime(Expression resolved) {
    return applyRule(plan -> SpecialDatetimeValues.apply(ComputeCurrentTime.apply(plan)), resolved);
  }

  Expression optimizeExpression(Expression evaluable) {
    return applyRule(
        plan -> OptimizeIn.apply(LikeSimplification.apply(ConstantFolding.apply(plan))), evaluable);
  }

  private Expression applyRule(UnaryOperator<LogicalPlan> rule, Expression expression) {
    return ((Filter) rule.apply(new Filter(expression, relation))).condition();
  }

  private LogicalPlan analyzeExpressions(List<Expression> parsed) {
    List<NamedExpression> projectList = new ArrayList<>();
    for (Expression expression : parsed) {
      ExpressionAllowlist.validateParsedExpression(
          expression, spark.sessionState().functionRegistry());
      projectList.add(new UnresolvedAlias(expression, Option.empty()));
    }
    LogicalPlan project = new Project(ScalaInterop.toSeq(projectList), relation);
    return spark.sessionState().executePlan(project, CommandExecutionMode.SKIP()).analyzed();
  }

  private static List<Expression> removeAliases(List<NamedExpression> expressions) {
    return expressions.stream()
        .map(named -> named instanceof Alias alias ? alias.child() : (Expression) named)
        .toList();
  }
}
