package io.arrowproof.cli.report;

import static io.arrowproof.engine.internal.text.SqlText.escapeControlCharacters;

import java.util.List;

/** The report for a terminal. Valid files and passed checks are only counted. */
public final class TextReport {
  private TextReport() {}

  public static String renderText(Results results) {
    StringBuilder text = new StringBuilder();
    results.rowsByName().forEach((entryName, rows) -> addEntry(text, entryName, rows));
    return text.append(results.formatCounts()).append('\n').toString();
  }

  private static void addEntry(StringBuilder text, String entryName, List<ResultRow> rows) {
    if (Outcome.of(rows.get(0)) != Outcome.PASSED) {
      // Names are untrusted, and could contain terminal escape sequences.
      text.append(rows.get(0).getText("status") + ": " + escapeControlCharacters(entryName) + "\n");
      formatLines(rows).forEach(line -> text.append("  " + escapeControlCharacters(line) + "\n"));
    }
  }

  /** Returns two lines per row: a finding and its hint, or a check and its message. */
  static List<String> formatLines(List<ResultRow> rows) {
    return rows.stream()
        .map(row ->
            row.hasValue("code")
                ? List.of(
                    "[" + row.getText("code") + "] " + row.formatDetails(),
                    "  " + row.getText("hint"))
                : List.of(row.getText("definition"), "  " + row.getText("message")))
        .flatMap(List::stream)
        .toList();
  }
}
