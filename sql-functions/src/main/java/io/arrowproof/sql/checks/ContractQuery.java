package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.ContractRule;
import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SparkErrors;
import io.arrowproof.sql.compat.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ExpressionWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedGenerator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.jspecify.annotations.Nullable;

/** Runs a contract's query. Its text is untrusted, so it may only read tables of a catalog. */
final class ContractQuery {
  /** By name, because the classes differ between Spark releases. */
  private static final Set<String> ALLOWED_OPERATORS =
      Set.of(
          StringUtils.split(
              """
              Aggregate Distinct Except Filter Generate GlobalLimit Intersect Join LateralJoin LocalLimit
              LocalRelation Offset OneRowRelation Project Sort SubqueryAlias Union UnresolvedHaving
              UnresolvedInlineTable UnresolvedRelation UnresolvedSubqueryColumnAliases UnresolvedWith
              """));

  private static final String ALLOWED_GENERATORS = "(?i)(explode|posexplode|inline)(_outer)?|stack";

  private final SparkSession spark;
  private final ContractRule.Query rule;

  ContractQuery(SparkSession spark, ContractRule.Query rule) {
    this.spark = spark;
    this.rule = rule;
  }

  /** Whether {@code nameParts} names a table or view, and not a file as in {@code csv.`path`}. */
  static boolean isCatalogTable(SparkSession spark, List<String> nameParts) {
    try {
      return nameParts.stream().noneMatch(part -> part.contains("/"))
          && spark.catalog().tableExists(new TableName(nameParts).toString());
    } catch (Exception e) {
      // Spark throws for a name whose namespace cannot exist.
      return false;
    }
  }

  CheckResult evaluateQuery(TableName inputName) {
    try {
      // Unlike the session's parser, this one does not substitute variables.
      CatalystSqlParser$.MODULE$.parsePlan(rule.definition());
    } catch (Exception e) {
      return createResult(
          CheckResult.Status.SKIPPED,
          null,
          "the query is not one Spark SQL statement: " + InvalidCheckException.getReason(e));
    }
    Dataset<Row> query;
    try {
      query = analyzeQuery(inputName);
    } catch (Exception e) {
      return createResult(CheckResult.Status.ERROR, null, InvalidCheckException.getReason(e));
    }
    try {
      return compareResult(query.takeAsList(2));
    } catch (Exception e) {
      SparkErrors.rethrowIfCancelled(e);
      // Spark's runtime errors quote cells.
      return createResult(
          CheckResult.Status.ERROR, null, "the evaluation threw " + SparkErrors.getName(e));
    }
  }

  private Dataset<Row> analyzeQuery(TableName inputName) {
    validatePlan(CatalystSqlParser$.MODULE$.parsePlan(rule.definition()));
    // The first definition refers to the input, and the others to the first.
    List<String> definitions =
        new ArrayList<>(List.of("arrowproof_input AS (SELECT * FROM " + inputName + ")"));
    rule.objectNames()
        .forEach(name ->
            definitions.add(SqlText.quoteName(name) + " AS (SELECT * FROM arrowproof_input)"));
    String sql =
        "WITH " + String.join(", ", definitions) + " SELECT * FROM (\n" + rule.definition() + "\n)";
    return Datasets.ofPlan(spark, CatalystSqlParser$.MODULE$.parsePlan(sql));
  }

  /** Must precede analysis, which runs commands and table functions, and lists files. */
  private void validatePlan(LogicalPlan plan) {
    checkArgument(
        ALLOWED_OPERATORS.contains(plan.nodeName()),
        "only a read-only query is allowed, but this has the operator " + plan.nodeName());
    if (plan instanceof UnresolvedRelation relation) {
      List<String> nameParts = ScalaInterop.toList(relation.multipartIdentifier());
      checkArgument(
          relation.options().isEmpty()
              && (nameParts.size() == 1 || isCatalogTable(spark, nameParts)),
          new TableName(nameParts) + " is not a table or view of a catalog");
    } else if (plan instanceof UnresolvedWith with) {
      ScalaInterop.toList(with.innerChildren()).forEach(this::validatePlan);
    }
    ScalaInterop.<Expression>toList(plan.expressions()).forEach(this::validateExpression);
    ScalaInterop.<LogicalPlan>toList(plan.children()).forEach(this::validatePlan);
  }

  private void validateExpression(Expression expression) {
    checkArgument(
        !(expression instanceof ExpressionWithUnresolvedIdentifier), "IDENTIFIER is not allowed");
    if (expression instanceof UnresolvedFunction call) {
      ExpressionAllowlist.validateFunction(
          ExpressionAllowlist.getFunctionName(call), spark.sessionState().functionRegistry());
    } else if (expression instanceof UnresolvedGenerator generator) {
      checkArgument(
          generator.name().unquotedString().matches(ALLOWED_GENERATORS),
          "the generator " + generator.name() + " is not allowed");
    } else if (expression instanceof PlanExpression<?> subquery) {
      validatePlan((LogicalPlan) subquery.plan());
    }
    ScalaInterop.<Expression>toList(expression.children()).forEach(this::validateExpression);
  }

  private CheckResult compareResult(List<Row> rows) {
    Object value = rows.size() == 1 && rows.get(0).size() == 1 ? rows.get(0).get(0) : null;
    BigDecimal number = null;
    if (value instanceof Boolean flag) {
      number = flag ? BigDecimal.ONE : BigDecimal.ZERO;
    } else if (value instanceof Number boxed && Double.isFinite(boxed.doubleValue())) {
      number = new BigDecimal(boxed.toString());
    }
    if (number == null) {
      return createResult(
          CheckResult.Status.ERROR,
          null,
          "the query must return one row with one finite number or boolean");
    }
    boolean isSatisfied = rule.comparison().isSatisfiedBy(number);
    return createResult(
        CheckResult.Status.of(isSatisfied, rule.isWarning() ? OnFailure.WARN : OnFailure.FAIL),
        String.valueOf(value),
        isSatisfied ? null : "the query violates " + rule.comparison().toSql("result"));
  }

  private CheckResult createResult(
      CheckResult.Status status, @Nullable String result, @Nullable String message) {
    Map<String, @Nullable String> observed = new HashMap<>();
    if (result != null) {
      observed.put("result", result);
    }
    return new CheckResult(
        rule.name(),
        rule.definition(),
        status,
        null,
        null,
        observed,
        message == null ? null : SqlText.escapeControlCharacters(message),
        Map.of());
  }

  private static void checkArgument(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
