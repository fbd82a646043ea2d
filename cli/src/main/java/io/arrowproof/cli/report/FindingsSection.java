package io.arrowproof.cli.report;

import static io.arrowproof.cli.report.HtmlReport.addTableHeader;
import static io.arrowproof.cli.report.HtmlReport.formatCount;
import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The findings of an audit in the HTML report, grouped by cause. */
final class FindingsSection {
  /** These limits keep the page at a few megabytes for any number of files. */
  private static final int MAX_CAUSE_COUNT = 500;

  private static final int MAX_LISTED_FINDING_COUNT = 10_000;

  private record Cause(String code, String columnPath, String checkName) {
    static Cause of(ResultRow finding) {
      return new Cause(
          finding.getText("code"), finding.getText("column_path"), finding.getText("check_name"));
    }

    String formatTitle() {
      return code
          + (checkName.isEmpty() ? "" : ": " + checkName)
          + (columnPath.isEmpty() ? "" : " in column " + columnPath);
    }
  }

  private FindingsSection() {}

  static void addSection(MarkupBuilder html, Results results) {
    Map<Cause, List<ResultRow>> findingsByCause =
        results.getRows().stream()
            .filter(row -> row.hasValue("code"))
            .collect(groupingBy(Cause::of, LinkedHashMap::new, toList()));
    if (findingsByCause.isEmpty()) {
      return;
    }
    List<List<ResultRow>> groups =
        findingsByCause.values().stream()
            .sorted(comparingInt(findings -> -findings.size()))
            .limit(MAX_CAUSE_COUNT)
            .toList();
    html.addElement("h2", "Findings by cause");
    for (List<ResultRow> findings : groups) {
      addCause(
          html, findings, results.rowsByName().size(), MAX_LISTED_FINDING_COUNT / groups.size());
    }
    addOmittedCount(html, findingsByCause.size() - groups.size(), "causes");
  }

  private static void addCause(
      MarkupBuilder html, List<ResultRow> findings, long totalFileCount, int maxListedCount) {
    ResultRow firstFinding = findings.get(0);
    long fileCount = findings.stream().map(row -> row.getText("file")).distinct().count();
    long invalidRowCount =
        findings.stream()
            .mapToLong(row -> Objects.requireNonNullElse(row.getCount("bad_rows"), 0L))
            .sum();
    html.openElement("section").addElement("h3", Cause.of(firstFinding).formatTitle());
    html.openElement("p");
    Charts.addRateBar(html, (double) fileCount / totalFileCount, Outcome.of(firstFinding));
    html.addText(
            " of files (" + formatCount(fileCount) + " of " + formatCount(totalFileCount) + ")")
        .addText(invalidRowCount == 0 ? "" : "; invalid rows: " + formatCount(invalidRowCount))
        .closeElement();
    findings.stream()
        .map(row -> row.getText("hint"))
        .distinct()
        .limit(3)
        .forEach(
            hint -> html.openElement("p").addElement("b", "Fix: ").addText(hint).closeElement());
    if (findings.size() <= 5) {
      html.openElement("details", "open", "open");
    } else {
      html.openElement("details");
    }
    html.addElement("summary", "Files").openElement("table");
    addTableHeader(html, "File", "First at", "Invalid rows", "Message");
    findings.stream().limit(maxListedCount).forEach(finding -> addFinding(html, finding));
    html.closeElement();
    addOmittedCount(html, findings.size() - maxListedCount, "files");
    html.closeElement().closeElement();
  }

  private static void addFinding(MarkupBuilder html, ResultRow finding) {
    html.openElement("tr")
        .addElement("td", finding.getText("file"), "class", "name")
        .addElement("td", formatPosition(finding), "class", "number")
        .addElement("td", formatCount(finding.getCount("bad_rows")), "class", "number")
        .addElement("td", finding.getText("message"))
        .closeElement();
  }

  /** {@code first_row} is 0-based, but line numbers are 1-based. */
  private static String formatPosition(ResultRow finding) {
    Long firstRow = finding.getCount("first_row");
    if (firstRow == null) {
      return "";
    }
    return finding.getText("format").matches("text|csv|json")
        ? "line " + formatCount(firstRow + 1)
        : "row index " + formatCount(firstRow);
  }

  private static void addOmittedCount(MarkupBuilder html, long omittedCount, String itemLabel) {
    if (omittedCount > 0) {
      html.addElement(
          "p",
          formatCount(omittedCount)
              + " more "
              + itemLabel
              + " are listed only in the JSON or DataFrame output.",
          "class",
          "note");
    }
  }
}
