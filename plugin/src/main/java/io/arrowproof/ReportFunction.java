package io.arrowproof;

import io.arrowproof.cli.report.HtmlReport;
import io.arrowproof.cli.report.JsonLines;
import io.arrowproof.cli.report.JunitReport;
import io.arrowproof.cli.report.ResultRow;
import io.arrowproof.cli.report.Results;
import io.arrowproof.cli.report.TextReport;
import io.arrowproof.engine.internal.text.EnumParser;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Renders the command line's reports for the Python package, which over Spark Connect has no JVM.
 */
final class ReportFunction {
  private static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "arrowproof_report",
          "_FUNC_(format, kind, subject, rows, history) - Renders result rows for the Python package.",
          "> SELECT * FROM _FUNC_('text', 'audit', '/landing', '', '');");

  private ReportFunction() {}

  static void registerFunction(SparkSessionExtensions extensions) {
    DESCRIPTOR.injectTableFunction(
        extensions, arguments -> AnalysisErrors.parseOrThrow(() -> createPlan(arguments)));
  }

  private static LogicalPlan createPlan(List<Expression> arguments) {
    List<String> argumentValues =
        arguments.stream()
            .filter(argument -> argument.foldable() && argument.eval(null) instanceof UTF8String)
            .map(argument -> argument.eval(null).toString())
            .toList();
    if (arguments.size() != 5 || argumentValues.size() != 5) {
      throw new IllegalArgumentException(DESCRIPTOR.name() + " takes 5 constant strings");
    }
    Results.Kind kind = Results.Kind.valueOf(argumentValues.get(1).toUpperCase(Locale.ROOT));
    Results results =
        Results.of(
            kind,
            argumentValues.get(2),
            parseRows(argumentValues.get(3)),
            parseRows(argumentValues.get(4)));
    String report =
        switch (EnumParser.parseConstant(
            "report format", argumentValues.get(0), List.of("html", "junit", "text"))) {
          case "html" -> HtmlReport.renderPage(results);
          case "junit" -> JunitReport.renderXml(results);
          default -> TextReport.renderText(results);
        };
    StructType schema = new StructType().add("report", DataTypes.StringType);
    return SparkSession.active()
        .createDataFrame(List.of(RowFactory.create(report)), schema)
        .queryExecution()
        .analyzed();
  }

  private static List<ResultRow> parseRows(String jsonLines) {
    return jsonLines.lines().map(JsonLines::parseRow).toList();
  }
}
