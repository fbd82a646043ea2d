package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.DeferredJob;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The table functions that evaluate, suggest and set checks. */
public final class CheckFunctions {
  private static final FunctionDescriptor VALIDATE_CHECKS =
      new FunctionDescriptor(
          "validate_checks",
          """
          validate_checks(table_name => ... [, checks => map(name, definition, ...)] \
          [, checks_of => ...] [, contract => path]) - Evaluates checks on a table or view: those \
          in checks, of the table checks_of and of a data contract, or else the table's own. \
          Returns a row for each check: \
          check_name, definition, status, row_count, failed_rows, observed, message.\
          """,
          """
          > SELECT * FROM validate_checks(table_name => 'lake.db.orders');
          > SELECT * FROM validate_checks('staging', checks => map('pk', 'PRIMARY KEY (id)'));
          """);

  private static final FunctionDescriptor VALIDATE_ROWS =
      new FunctionDescriptor(
          "validate_rows",
          """
          validate_rows(table_name => ... [, checks => map(name, definition, ...)] \
          [, checks_of => ...] [, contract => path]) - Returns every row and column of a table \
          or view, and \
          failed_checks array<string>: the names of the conditions and keys that the row violates.\
          """,
          """
          > SELECT * FROM validate_rows('staging', checks_of => 'lake.db.orders');
          """);

  private CheckFunctions() {}

  public static void registerFunctions(
      SparkSessionExtensions extensions, CheckEnvironment environment) {
    DeferredJob.registerStrategy(extensions);
    injectFunction(
        extensions,
        VALIDATE_CHECKS,
        (spark, arguments) -> planValidateChecks(new CheckRun(spark, environment, arguments)));
    injectFunction(
        extensions,
        VALIDATE_ROWS,
        (spark, arguments) ->
            new CheckRun(spark, environment, arguments).validateRows().queryExecution().analyzed());
    injectFunction(extensions, CheckSuggester.DESCRIPTOR, CheckSuggester::planSuggestions);
    injectFunction(extensions, SetContractFunction.DESCRIPTOR, SetContractFunction::setContract);
  }

  private static void injectFunction(
      SparkSessionExtensions extensions,
      FunctionDescriptor function,
      BiFunction<SparkSession, CheckArguments, LogicalPlan> planner) {
    function.injectTableFunction(
        extensions,
        arguments ->
            AnalysisErrors.parseOrThrow(() ->
                planner.apply(SparkSession.active(), new CheckArguments(function, arguments))));
  }

  private static LogicalPlan planValidateChecks(CheckRun run) {
    return new DeferredJob(
            run.toString(),
            CheckResult.SCHEMA,
            spark -> {
              List<Row> rows = run.validateChecks().stream().map(CheckResult::toRow).toList();
              return spark
                  .createDataFrame(rows, CheckResult.SCHEMA)
                  .coalesce(1)
                  .queryExecution()
                  .toRdd()
                  .toJavaRDD();
            })
        .toPlan();
  }
}
