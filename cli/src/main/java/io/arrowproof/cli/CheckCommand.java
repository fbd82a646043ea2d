package io.arrowproof.cli;

import io.arrowproof.cli.InputOptions.InvalidFilesException;
import io.arrowproof.cli.report.ResultRow;
import io.arrowproof.cli.report.Results;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs the {@code validate_checks} table function. */
@Command(
    name = "check",
    description =
        "Evaluates checks, a data contract or a table's stored checks on files or a table.",
    sortOptions = false,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:No check failed.",
      "1:A check failed, or a file is invalid.",
      "2:A usage error, or no check failed but one could not be evaluated."
    })
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
final class CheckCommand implements Callable<Integer> {
  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  @Option(names = "--check", paramLabel = "NAME=DEFINITION", description = "A check to evaluate.")
  private List<String> checkArguments = new ArrayList<>();

  @Option(names = "--contract", paramLabel = "FILE", description = "An ODCS data contract.")
  private @Nullable String contractPath;

  @Mixin private InputOptions input = new InputOptions();
  @Mixin private ReportOptions reportOptions = new ReportOptions();

  @Override
  public Integer call() throws IOException {
    Map<String, String> checks = parseChecks();
    if (checks.isEmpty() && contractPath == null && !input.isTable()) {
      throw new IllegalArgumentException(
          "expected --check or --contract, or a --table with checks");
    }
    Results results;
    try (SparkSession spark = input.startSession()) {
      results = evaluateChecks(spark, input.resolveTableName(spark), checks);
    } catch (InvalidFilesException e) {
      results = e.getAuditResults();
    }
    return reportOptions.writeReports(results, spec.commandLine().getOut());
  }

  private Results evaluateChecks(SparkSession spark, String tableName, Map<String, String> checks) {
    List<ResultRow> rows =
        new TableFunctionCall("validate_checks")
            .addArgument("table_name", tableName)
            .addArgument("checks", checks)
            .addArgument("contract", contractPath)
            .collectRows(spark);
    if (rows.isEmpty()) {
      throw new IllegalArgumentException("found no check to evaluate on " + input.getSubject());
    }
    List<ResultRow> history =
        input.isTable() && reportOptions.writesHtml()
            ? new TableFunctionCall("arrowproof_history")
                .addArgument("table_name", tableName)
                .collectRows(spark)
            : List.of();
    return Results.of(Results.Kind.CHECKS, input.getSubject(), rows, history);
  }

  /** picocli's map options would overwrite a check that has a duplicate name. */
  private Map<String, String> parseChecks() {
    Map<String, String> checks = new LinkedHashMap<>();
    for (String argument : checkArguments) {
      String[] parts = argument.split("=", 2);
      // Without a name, "amount >= 0" would become the check "amount >" with the definition "0".
      if (parts.length < 2 || !parts[0].matches("[^\\s<>!]+")) {
        throw new IllegalArgumentException(
            "Cannot parse --check '" + argument + "': expected NAME=DEFINITION");
      }
      if (checks.put(parts[0], parts[1]) != null) {
        throw new IllegalArgumentException("--check has two checks named " + parts[0]);
      }
    }
    return checks;
  }
}
