package io.arrowproof.results;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.row_number;

import io.arrowproof.sql.checks.ResolvedInput;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.unsafe.types.UTF8String;

/** The table function {@code arrowproof_history}, from which reports draw each check's trend. */
public final class HistoryFunction {
  private static final int MAX_RUNS_PER_CHECK = 30;

  private static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "arrowproof_history",
          "_FUNC_(table_name) - Returns the last %d rows of each of the table's checks in its results table, oldest first."
              .formatted(MAX_RUNS_PER_CHECK),
          "> SELECT * FROM _FUNC_('lake.db.orders');");

  private HistoryFunction() {}

  public static void registerFunction(SparkSessionExtensions extensions) {
    DESCRIPTOR.injectTableFunction(extensions, HistoryFunction::createPlan);
  }

  private static LogicalPlan createPlan(List<Expression> arguments) {
    Expression argument = arguments.size() == 1 ? arguments.get(0) : null;
    if (argument instanceof NamedArgumentExpression namedArgument) {
      argument = namedArgument.key().equalsIgnoreCase("table_name") ? namedArgument.value() : null;
    }
    if (argument == null
        || !argument.foldable()
        || !(argument.eval(null) instanceof UTF8String tableName)) {
      throw AnalysisErrors.throwError(DESCRIPTOR.name() + " takes one constant string, table_name");
    }
    SparkSession spark = SparkSession.active();
    ResolvedInput table = ResolvedInput.loadInput(spark, tableName.toString());
    Dataset<Row> results = ResultsTable.readResults(spark, table.getProperties(), table.getName());
    return results
        .withColumn(
            "recency",
            row_number().over(Window.partitionBy("check_name").orderBy(col("event_time").desc())))
        .where(col("recency").leq(MAX_RUNS_PER_CHECK))
        .drop("recency")
        .orderBy("event_time")
        .queryExecution()
        .analyzed();
  }
}
