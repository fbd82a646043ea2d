package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The rows that checks run on. Maps resolved Catalyst expressions to columns of a Dataset. */
final class InputRows {
  private final SparkSession spark;
  private final LogicalPlan plan;
  private final ExpressionResolver resolver;

  InputRows(Dataset<Row> rows) {
    this.spark = rows.sparkSession();
    this.plan = rows.queryExecution().analyzed();
    this.resolver = new ExpressionResolver(spark, ScalaInterop.toList(plan.output()));
  }

  SparkSession getSpark() {
    return spark;
  }

  ExpressionResolver getResolver() {
    return resolver;
  }

  List<Attribute> getAttributes() {
    return ScalaInterop.toList(plan.output());
  }

  StructType getSchema() {
    return plan.schema();
  }

  /** Projects scalar or aggregate expressions. {@link #getColumn} refers to them by index. */
  Dataset<Row> selectExpressions(List<? extends Expression> expressions) {
    return Datasets.ofPlan(spark, createProjection(expressions, plan));
  }

  /** Projects {@code expressions} over an attribute for {@code shared}, evaluated once per row. */
  Dataset<Row> selectExpressions(
      Expression shared, Function<Attribute, List<Expression>> expressions) {
    Alias alias = createAlias(shared, "shared");
    List<NamedExpression> columns = new ArrayList<>(getAttributes());
    columns.add(alias);
    LogicalPlan extended = new Project(ScalaInterop.toSeq(columns), plan);
    return Datasets.ofPlan(
        spark, createProjection(expressions.apply(alias.toAttribute()), extended));
  }

  /** Returns a column of the result of {@code select}. */
  static Column getColumn(int index) {
    return functions.col(getColumnName(index));
  }

  static List<Column> getColumns(int firstIndex, int columnCount) {
    return IntStream.range(firstIndex, firstIndex + columnCount)
        .mapToObj(InputRows::getColumn)
        .toList();
  }

  private static String getColumnName(int index) {
    return "column_" + index;
  }

  private static LogicalPlan createProjection(
      List<? extends Expression> expressions, LogicalPlan child) {
    List<NamedExpression> columns = new ArrayList<>();
    for (Expression expression : expressions) {
      columns.add(createAlias(expression, getColumnName(columns.size())));
    }
    return new Project(ScalaInterop.toSeq(columns), child);
  }

  private static Alias createAlias(Expression child, String name) {
    return new Alias(
        child,
        name,
        NamedExpression$.MODULE$.newExprId(),
        ScalaInterop.toSeq(List.of()),
        Option.empty(),
        ScalaInterop.toSeq(List.of()));
  }
}
