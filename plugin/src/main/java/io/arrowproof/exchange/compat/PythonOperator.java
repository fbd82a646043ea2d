package io.arrowproof.exchange.compat;

import static java.util.stream.Collectors.joining;

import io.arrowproof.sql.compat.ScalaInterop;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.PythonUDTF;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Serializable description of a plan node that exchanges Arrow with Python. Nodes are identified by
 * name, because Spark moves or renames their classes in most releases.
 *
 * @param name such as {@code MapInArrow(clean_names)}
 */
public record PythonOperator(String name, DeclaredSchema input, DeclaredSchema output)
    implements Serializable {
  private static final String PYTHON_NODE_PACKAGE = "org.apache.spark.sql.execution.python.";
  private static final String PYTHON_SCAN_CLASS_NAME =
      "org.apache.spark.sql.execution.datasources.v2.python.PythonScan";

  public static boolean isArrowExchange(SparkPlan node) {
    if (node instanceof DataSourceV2ScanExecBase source) {
      return source.scan().getClass().getName().equals(PYTHON_SCAN_CLASS_NAME);
    }
    return node.getClass().getName().startsWith(PYTHON_NODE_PACKAGE)
        && Stream.of("Arrow", "Pandas", "PySpark").anyMatch(node.nodeName()::contains);
  }

  public static PythonOperator of(SparkPlan node) {
    if (node instanceof DataSourceV2ScanExecBase source) {
      var rows = new DeclaredSchema.Rows(source.scan().readSchema());
      return new PythonOperator(node.nodeName(), new DeclaredSchema.Arguments(List.of()), rows);
    }
    List<PythonFuncExpression> udfs = findOutermostExpressions(node, PythonFuncExpression.class);
    String udfNames =
        udfs.stream().map(PythonFuncExpression::name).distinct().collect(joining(", "));
    return new PythonOperator(
        node.nodeName() + "(" + udfNames + ")", getInputSchema(udfs), getOutputSchema(node, udfs));
  }

  private static DeclaredSchema getOutputSchema(SparkPlan node, List<PythonFuncExpression> udfs) {
    String nodeName = node.nodeName();
    if (nodeName.equals("ArrowEvalPython")
        || nodeName.contains("Aggregate")
        || nodeName.contains("Window")) {
      // A window operator groups its UDFs by frame, in an order that the plan omits.
      boolean isInPlanOrder =
          findOutermostExpressions(node, WindowSpecDefinition.class).stream()
                  .map(WindowSpecDefinition::frameSpecification)
                  .distinct()
                  .count()
              <= 1;
      return isInPlanOrder ? getResultColumns(udfs) : new DeclaredSchema.Unknown();
    }
    if (udfs.size() == 1 && udfs.get(0) instanceof PythonUDTF tableFunction) {
      return new DeclaredSchema.Rows(tableFunction.elementSchema());
    }
    if (udfs.size() == 1 && getResultType(udfs.get(0)) instanceof StructType columns) {
      return nodeName.equals("FlatMapGroupsInPandasWithState")
          ? new DeclaredSchema.RowsWithState(columns)
          : new DeclaredSchema.Rows(columns);
    }
    return new DeclaredSchema.Unknown();
  }

  private static DeclaredSchema getResultColumns(List<PythonFuncExpression> udfs) {
    // DataTypes.createStructType would reject a UDF name that occurs twice.
    return new DeclaredSchema.Columns(
        new StructType(
            udfs.stream()
                .map(udf -> DataTypes.createStructField(udf.name(), getResultType(udf), true))
                .toArray(StructField[]::new)));
  }

  /** Spark sends each distinct argument once, in the order of first use. */
  private static DeclaredSchema getInputSchema(List<PythonFuncExpression> udfs) {
    Map<Object, String> argumentNames = new LinkedHashMap<>();
    for (PythonFuncExpression udf : udfs) {
      List<Expression> arguments = getArguments((Expression) udf);
      for (int i = 0; i < arguments.size(); i++) {
        Expression argument = arguments.get(i);
        String argumentName =
            argument instanceof NamedExpression column
                ? column.name()
                : "(argument " + (i + 1) + ")";
        Object identity = argument.deterministic() ? argument.canonicalized() : new Object();
        argumentNames.putIfAbsent(identity, argumentName);
      }
    }
    return new DeclaredSchema.Arguments(List.copyOf(argumentNames.values()));
  }

  private static List<Expression> getArguments(Expression udf) {
    List<Expression> arguments = ScalaInterop.toList(udf.children());
    if (arguments.size() == 1 && arguments.get(0) instanceof PythonUDF chainedUdf) {
      return getArguments(chainedUdf);
    }
    return arguments.stream()
        .map(argument ->
            argument instanceof NamedArgumentExpression namedArgument
                ? namedArgument.value()
                : argument)
        .toList();
  }

  private static DataType getResultType(PythonFuncExpression udf) {
    return ((Expression) udf).dataType();
  }

  private static <T> List<T> findOutermostExpressions(SparkPlan node, Class<T> expressionClass) {
    List<Expression> expressions = ScalaInterop.toList(node.expressions());
    return expressions.stream()
        .flatMap(expression -> findOutermostExpressions(expression, expressionClass))
        .toList();
  }

  private static <T> Stream<T> findOutermostExpressions(
      Expression expression, Class<T> expressionClass) {
    if (expressionClass.isInstance(expression)) {
      return Stream.of(expressionClass.cast(expression));
    }
    List<Expression> children = ScalaInterop.toList(expression.children());
    return children.stream().flatMap(child -> findOutermostExpressions(child, expressionClass));
  }
}
