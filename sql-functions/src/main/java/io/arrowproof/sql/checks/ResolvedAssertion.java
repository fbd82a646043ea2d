package io.arrowproof.sql.checks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * An assertion, split by {@link AssertionCompiler}.
 *
 * @param names the SQL text of each of {@code aggregates}
 * @param condition bound to a row of the aggregates' values, followed by the baselines' values
 */
record ResolvedAssertion(
    List<String> names, List<Expression> aggregates, List<Baseline> baselines, Expression condition)
    implements ResolvedCheck {

  /** A baseline of fewer writes is not evaluated. */
  static final int MIN_WRITE_COUNT = 3;

  /** A call of {@code baseline}: the median of an aggregate over the last writes. */
  record Baseline(String aggregateSql, int writeCount) {}

  @Override
  public List<Expression> getInputs() {
    return aggregates;
  }

  /** Evaluates the condition on {@code values}, which has the value of each aggregate. */
  CheckResult evaluateAssertion(
      CheckConstraint check, CheckContext context, long rowCount, List<Object> values) {
    List<Object> operands = new ArrayList<>(values);
    Map<String, List<Double>> updatedHistories = new TreeMap<>();
    String message = null;
    for (Baseline baseline : baselines) {
      String name = baseline.aggregateSql();
      List<Double> history = context.baselines().getHistory(check.name(), name);
      updatedHistories.merge(
          name,
          getTail(appendValue(history, values.get(names.indexOf(name))), baseline.writeCount()),
          (first, second) -> first.size() > second.size() ? first : second);
      if (history.size() < MIN_WRITE_COUNT) {
        message =
            "baseline(%s) needs %d accepted writes but has %d"
                .formatted(name, MIN_WRITE_COUNT, history.size());
      } else {
        operands.add(computeMedian(getTail(history, baseline.writeCount())));
      }
    }
    CheckResult.Status status = CheckResult.Status.SKIPPED;
    if (message == null) {
      InternalRow row = new GenericInternalRow(operands.toArray());
      boolean isFalse =
          check.settings().callWithSettings(() -> Boolean.FALSE.equals(condition.eval(row)));
      status = CheckResult.Status.of(!isFalse, check.getAction(context.defaultAction()));
      message = isFalse ? check.createFinding(null).message() : null;
    }
    Map<String, @Nullable String> observed =
        check.settings().callWithSettings(() -> formatValues(values));
    return new CheckResult(
        check.name(),
        check.definition(),
        status,
        rowCount,
        null,
        observed,
        message,
        updatedHistories);
  }

  private Map<String, @Nullable String> formatValues(List<Object> values) {
    Option<String> timeZone = Option.apply(SQLConf.get().sessionLocalTimeZone());
    Map<String, @Nullable String> observed = new LinkedHashMap<>();
    for (int index = 0; index < names.size(); index++) {
      Literal value = new Literal(values.get(index), aggregates.get(index).dataType());
      Object text = new Cast(value, DataTypes.StringType, timeZone, EvalMode.LEGACY()).eval(null);
      observed.put(names.get(index), Objects.toString(text, null));
    }
    return observed;
  }

  /** Returns {@code history} unchanged if {@code value} is null, NaN or infinite. */
  private static List<Double> appendValue(List<Double> history, @Nullable Object value) {
    double number = Double.NaN;
    if (value instanceof Decimal decimal) {
      number = decimal.toDouble();
    } else if (value instanceof Number boxed) {
      number = boxed.doubleValue();
    }
    return Double.isFinite(number)
        ? Stream.concat(history.stream(), Stream.of(number)).toList()
        : history;
  }

  private static List<Double> getTail(List<Double> values, int maxSize) {
    return values.subList(Math.max(0, values.size() - maxSize), values.size());
  }

  private static double computeMedian(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return sorted.get((sorted.size() - 1) / 2) / 2 + sorted.get(sorted.size() / 2) / 2;
  }
}
