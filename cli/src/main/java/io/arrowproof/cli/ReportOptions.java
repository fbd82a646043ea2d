package io.arrowproof.cli;

import io.arrowproof.cli.report.HtmlReport;
import io.arrowproof.cli.report.JsonLines;
import io.arrowproof.cli.report.JunitReport;
import io.arrowproof.cli.report.Results;
import io.arrowproof.cli.report.TextReport;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The output options of {@code audit} and {@code check}. */
final class ReportOptions {
  @Option(names = "--json", description = "Print each row of the report as a line of JSON.")
  private boolean printsJson;

  @Option(names = "--report", paramLabel = "FILE.html", description = "Also write an HTML report.")
  private @Nullable Path htmlFile;

  @Option(names = "--junit", paramLabel = "FILE.xml", description = "Also write JUnit XML.")
  private @Nullable Path junitFile;

  boolean writesHtml() {
    return htmlFile != null;
  }

  /** Prints and writes the requested reports, and returns the exit status. */
  int writeReports(Results results, PrintWriter out) throws IOException {
    if (printsJson) {
      JsonLines.writeRows(results, out);
    } else {
      out.print(TextReport.renderText(results));
      out.flush();
    }
    if (htmlFile != null) {
      writeFile(htmlFile, HtmlReport.renderPage(results));
    }
    if (junitFile != null) {
      writeFile(junitFile, JunitReport.renderXml(results));
    }
    return switch (results.getOutcome()) {
      case FAILED -> Main.EXIT_INVALID;
      case INCOMPLETE -> Main.EXIT_ERROR;
      case PASSED, WARNED, SKIPPED -> 0;
    };
  }

  private static void writeFile(Path file, String contents) throws IOException {
    try {
      Files.createDirectories(file.toAbsolutePath().resolveSibling("").normalize());
      Files.writeString(file, contents);
    } catch (IOException e) {
      throw new IOException("Cannot write the report " + file + ": " + e, e);
    }
  }
}
