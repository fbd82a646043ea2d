package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.types.DataTypes;

/** Evaluates row conditions and assertions in one aggregation of the rows. */
final class AggregateScan {
  private AggregateScan() {}

  static List<CheckResult> evaluateChecks(
      InputRows input,
      CheckContext context,
      Map<CheckConstraint, ResolvedAssertion> assertions,
      List<CheckConstraint> conditions,
      Expression failedChecks) {
    InternalRow row =
        collectRow(
            input.selectExpressions(
                failedChecks,
                failedCheckNames -> {
                  List<Expression> aggregates = new ArrayList<>();
                  aggregates.add(countTrue(Literal.TrueLiteral()));
                  for (CheckConstraint check : conditions) {
                    Literal checkName = Literal.create(check.name(), DataTypes.StringType);
                    aggregates.add(countTrue(new ArrayContains(failedCheckNames, checkName)));
                  }
                  assertions
                      .values()
                      .forEach(assertion -> aggregates.addAll(assertion.aggregates()));
                  return aggregates;
                }));

    int ordinal = 0;
    long rowCount = row.getLong(ordinal++);
    List<CheckResult> results = new ArrayList<>();
    for (CheckConstraint check : conditions) {
      results.add(
          CheckResult.ofCounts(check, context.defaultAction(), rowCount, row.getLong(ordinal++)));
    }
    for (Map.Entry<CheckConstraint, ResolvedAssertion> entry : assertions.entrySet()) {
      List<Object> values = new ArrayList<>();
      for (Expression aggregate : entry.getValue().aggregates()) {
        values.add(row.get(ordinal++, aggregate.dataType()));
      }
      try {
        results.add(entry.getValue().evaluateAssertion(entry.getKey(), context, rowCount, values));
      } catch (Exception e) {
        results.add(CheckValidator.createErrorResult(entry.getKey(), e));
      }
    }
    return results;
  }

  /** Runs a query that returns one row. */
  static InternalRow collectRow(Dataset<Row> query) {
    return query.queryExecution().toRdd().toJavaRDD().map(InternalRow::copy).collect().get(0);
  }

  private static Expression countTrue(Expression condition) {
    Expression nullIfFalse =
        new If(condition, Literal.TrueLiteral(), new Literal(null, DataTypes.BooleanType));
    return new Count(ScalaInterop.toSeq(List.of(nullIfFalse))).toAggregateExpression();
  }
}
