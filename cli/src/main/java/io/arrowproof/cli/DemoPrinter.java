package io.arrowproof.cli;

import io.arrowproof.engine.InvalidDataException;
import java.io.PrintWriter;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.text.WordUtils;
import org.apache.spark.sql.SparkSession;

/** Runs the demo's steps, and prints each with its result. */
record DemoPrinter(SparkSession spark, PrintWriter out) {
  private static final int LINE_WIDTH = 96;

  void printHeading(String title) {
    out.println("\n== " + title + " ==");
  }

  void printParagraph(String text) {
    out.println("\n" + WordUtils.wrap(text, LINE_WIDTH));
  }

  void runStatement(String statement) {
    printStatement(statement);
    spark.sql(statement).collect();
  }

  void showQuery(String query) {
    showQuery(query, Map.of());
  }

  void showQuery(String query, Map<String, Object> parameters) {
    printStatement(query);
    spark.sql(query, parameters).show(false);
  }

  void expectRejection(String statement) {
    expectRejection(() -> runStatement(statement));
  }

  /** Fails the demo unless Arrowproof rejects the data in {@code step}. */
  void expectRejection(Runnable step) {
    try {
      step.run();
    } catch (Exception e) {
      InvalidDataException rejection =
          ExceptionUtils.throwableOfType(e, InvalidDataException.class);
      if (rejection == null) {
        throw e;
      }
      out.print(
          WordUtils.wrap("REJECTED " + Main.getFirstLine(rejection), LINE_WIDTH - 4).indent(4));
      out.flush();
      return;
    }
    throw new IllegalStateException("Expected InvalidDataException, but the demo step succeeded");
  }

  private void printStatement(String statement) {
    out.println("  > " + statement.strip().replace("\n", "\n    "));
  }
}
