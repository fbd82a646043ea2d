package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SqlToken;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;

/**
 * Splits an assertion into its aggregates, which Spark computes, and a condition on their values,
 * which the driver evaluates. Runs under the check's settings.
 */
final class AssertionCompiler {
  private static final int DEFAULT_WRITE_COUNT = 7;
  private static final int MAX_WRITE_COUNT = 1000;

  private final InputRows input;
  private final String sql;
  private final CheckSettings settings;

  /** The parsed aggregate calls, by their SQL text. */
  private final Map<String, Expression> aggregates = new LinkedHashMap<>();

  private final Set<ResolvedAssertion.Baseline> baselines = new LinkedHashSet<>();

  AssertionCompiler(InputRows input, String sql, CheckSettings settings) {
    this.input = input;
    this.sql = sql;
    this.settings = settings;
  }

  ResolvedAssertion compileAssertion() {
    Expression parsedExpression = CheckParser.parseExpression(sql);
    collectOperands(parsedExpression);
    if (aggregates.isEmpty()) {
      throw new IllegalArgumentException("ASSERT needs an aggregate function, such as count(*)");
    }
    List<Expression> resolvedAggregates =
        input
            .getResolver()
            .resolveAggregates(List.copyOf(aggregates.values()))
            .orElseThrow(AssertionCompiler::createInvalidConditionError)
            .stream()
            .map(aggregate -> scopeArguments(toEvaluable(input.getResolver(), aggregate)))
            .toList();
    List<String> aggregateNames = List.copyOf(aggregates.keySet());
    return new ResolvedAssertion(
        aggregateNames,
        resolvedAggregates,
        List.copyOf(baselines),
        compileCondition(parsedExpression, createOperands(aggregateNames, resolvedAggregates)));
  }

  /** Returns an attribute for the value of each aggregate, and then for each baseline. */
  private List<Attribute> createOperands(
      List<String> aggregateNames, List<Expression> resolvedAggregates) {
    StructType schema = new StructType();
    for (int index = 0; index < aggregateNames.size(); index++) {
      schema = schema.add(aggregateNames.get(index), resolvedAggregates.get(index).dataType());
    }
    for (ResolvedAssertion.Baseline baseline : baselines) {
      DataType type = schema.fields()[aggregateNames.indexOf(baseline.aggregateSql())].dataType();
      if (!(type instanceof NumericType)) {
        throw new IllegalArgumentException(
            "baseline needs a numeric aggregate, but %s has type %s"
                .formatted(baseline.aggregateSql(), type.simpleString()));
      }
      schema = schema.add("baseline(" + baseline.aggregateSql() + ")", DataTypes.DoubleType);
    }
    return ScalaInterop.toList(DataTypeUtils.toAttributes(schema));
  }

  private Expression compileCondition(Expression parsedExpression, List<Attribute> operands) {
    ExpressionResolver resolver = new ExpressionResolver(input.getSpark(), operands);
    Expression resolvedExpression =
        resolver
            .resolveScalars(List.of(replaceOperands(parsedExpression, operands)))
            .map(expressions -> expressions.get(0))
            .filter(condition -> condition.dataType() instanceof BooleanType)
            .orElseThrow(AssertionCompiler::createInvalidConditionError);
    return BindReferences.bindReference(
        toEvaluable(resolver, resolvedExpression),
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(
            ScalaInterop.<Attribute>toSeq(operands)),
        false);
  }

  private void collectOperands(Expression node) {
    if (isBaselineCall(node)) {
      baselines.add(parseBaseline(node));
      collectOperands(node.children().head());
    } else if (ExpressionAllowlist.isAggregateCall(node)) {
      aggregates.putIfAbsent(getAggregateSql(node), node);
    } else if (node instanceof UnresolvedAttribute column
        && input.getAttributes().stream()
            .anyMatch(attribute -> attribute.name().equalsIgnoreCase(column.nameParts().head()))) {
      throw new IllegalArgumentException(
          "in ASSERT, column " + column.name() + " must be inside an aggregate function");
    } else {
      ScalaInterop.toList(node.children()).forEach(this::collectOperands);
    }
  }

  private Expression replaceOperands(Expression node, List<Attribute> operands) {
    if (isBaselineCall(node)) {
      return operands.get(aggregates.size() + List.copyOf(baselines).indexOf(parseBaseline(node)));
    }
    if (ExpressionAllowlist.isAggregateCall(node)) {
      return operands.get(List.copyOf(aggregates.keySet()).indexOf(getAggregateSql(node)));
    }
    return node.mapChildren(child -> replaceOperands(child, operands));
  }

  private static boolean isBaselineCall(Expression node) {
    return node instanceof UnresolvedFunction call
        && ExpressionAllowlist.getFunctionName(call).equals("baseline");
  }

  private ResolvedAssertion.Baseline parseBaseline(Expression call) {
    List<Expression> arguments = ScalaInterop.toList(call.children());
    int writeCount = arguments.size() == 1 ? DEFAULT_WRITE_COUNT : 0;
    if (arguments.size() == 2
        && arguments.get(1) instanceof Literal literal
        && literal.value() instanceof Integer count) {
      writeCount = count;
    }
    if (writeCount < ResolvedAssertion.MIN_WRITE_COUNT
        || writeCount > MAX_WRITE_COUNT
        || !ExpressionAllowlist.isAggregateCall(arguments.get(0))) {
      throw new IllegalArgumentException(
          "expected baseline(aggregate [, n]) with one aggregate call and an integer n from %d to %d"
              .formatted(ResolvedAssertion.MIN_WRITE_COUNT, MAX_WRITE_COUNT));
    }
    return new ResolvedAssertion.Baseline(getAggregateSql(arguments.get(0)), writeCount);
  }

  private String getAggregateSql(Expression call) {
    return SqlToken.getSourceText(call, sql);
  }

  private static Expression toEvaluable(
      ExpressionResolver resolver, Expression resolvedExpression) {
    Expression evaluableExpression =
        resolver.replaceCurrentTime(resolver.replaceUnevaluable(resolvedExpression));
    ExpressionAllowlist.validateResolvedExpression(evaluableExpression);
    return evaluableExpression;
  }

  private Expression scopeArguments(Expression node) {
    if (settings.equals(CheckSettings.captureSettings(input.getSpark().sessionState().conf()))
        || node instanceof Attribute
        || node instanceof SortOrder
        || node.foldable()) {
      return node;
    }
    return node.exists(AggregateFunction.class::isInstance)
        ? node.mapChildren(this::scopeArguments)
        : new ScopedEvaluation(node, settings);
  }

  private static IllegalArgumentException createInvalidConditionError() {
    return new IllegalArgumentException(
        "ASSERT needs a boolean condition on aggregates, without a window or a generator");
  }
}
