package io.arrowproof.cli;

import com.fasterxml.jackson.databind.node.TextNode;
import io.arrowproof.cli.InputOptions.InvalidFilesException;
import io.arrowproof.cli.report.ResultRow;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Prints the result of the {@code suggest_checks} table function as a data contract. */
@Command(
    name = "suggest",
    description = "Profiles files or a table, and prints a data contract that the rows pass.",
    sortOptions = false,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:The contract was printed.",
      "1:A file is invalid.",
      "2:A usage error, or there is nothing to suggest."
    })
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
final class SuggestCommand implements Callable<Integer> {
  private static final Pattern NON_ASCII = Pattern.compile("[^ -~]");

  @Spec
  @SuppressWarnings("NullAway.Init")
  private CommandSpec spec;

  @Mixin private InputOptions input = new InputOptions();

  @Override
  public Integer call() throws IOException {
    try (SparkSession spark = input.startSession()) {
      String tableName = input.resolveTableName(spark);
      List<ResultRow> suggestions =
          new TableFunctionCall("suggest_checks")
              .addArgument("table_name", tableName)
              .collectRows(spark);
      if (suggestions.isEmpty()) {
        throw new IllegalArgumentException("found no check to suggest for " + input.getSubject());
      }
      printContract(tableName, suggestions, spec.commandLine().getOut());
      return 0;
    } catch (InvalidFilesException e) {
      // Standard output is usually redirected to the contract's file.
      return new ReportOptions().writeReports(e.getAuditResults(), spec.commandLine().getErr());
    }
  }

  private static void printContract(
      String objectName, List<ResultRow> suggestions, PrintWriter output) {
    output.print(
        """
        apiVersion: v3.2.0
        kind: DataContract
        id: %1$s
        version: 0.1.0
        status: draft
        schema:
          - name: %1$s
            quality:
        """
            .formatted(quoteScalar(objectName)));
    for (ResultRow row : suggestions) {
      output.print(
          """
          - name: %s
            description: %s
            type: custom
            engine: arrowproof
            implementation: %s
          """
              .formatted(
                  quoteColumn(row, "check_name"),
                  quoteColumn(row, "reason"),
                  quoteColumn(row, "definition"))
              .indent(6));
    }
    output.flush();
  }

  private static String quoteColumn(ResultRow row, String columnName) {
    return quoteScalar(String.valueOf(row.values().get(columnName)));
  }

  /**
   * A JSON string is a YAML scalar. Escaping non-ASCII makes it independent of the terminal's
   * charset.
   */
  private static String quoteScalar(String text) {
    return NON_ASCII
        .matcher(TextNode.valueOf(text).toString())
        .replaceAll(match -> "\\\\U%08X".formatted(match.group().codePointAt(0)));
  }
}
