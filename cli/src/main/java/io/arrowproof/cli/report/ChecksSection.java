package io.arrowproof.cli.report;

import static io.arrowproof.cli.report.HtmlReport.addTableHeader;
import static io.arrowproof.cli.report.HtmlReport.formatCount;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import java.util.List;
import java.util.Map;

/** The checks in the HTML report. It omits {@code observed}, which can contain a cell's value. */
final class ChecksSection {
  private ChecksSection() {}

  static void addSection(MarkupBuilder html, Results results) {
    Map<String, List<ResultRow>> runsByCheck =
        results.history().stream().collect(groupingBy(run -> run.getText("check_name")));
    html.openElement("table");
    addTableHeader(
        html,
        "Check",
        "Status",
        "Failed rows",
        "Failure rate",
        runsByCheck.isEmpty() ? "" : "Trend");
    results.getRows().stream()
        .sorted(comparing(Outcome::of).reversed())
        .forEach(check ->
            addCheck(
                html, check, runsByCheck.getOrDefault(check.getText("check_name"), List.of())));
    html.closeElement();
  }

  private static void addCheck(MarkupBuilder html, ResultRow check, List<ResultRow> runs) {
    Outcome outcome = Outcome.of(check);
    Long failedRowCount = check.getCount("failed_rows");
    html.openElement("tr")
        .openElement("td", "class", "name")
        .addElement("b", check.getText("check_name"))
        .addElement("code", check.getText("definition"))
        .addElement("div", check.getText("message"), "class", "note")
        .closeElement();
    html.openElement("td")
        .addElement("span", check.getText("status"), "class", "badge " + Charts.toCssClass(outcome))
        .closeElement();
    if (failedRowCount == null) {
      html.addElement("td", "").addElement("td", "");
    } else {
      String countsText =
          formatCount(failedRowCount) + " of " + formatCount(check.getCount("row_count"));
      html.addElement("td", countsText, "class", "number").openElement("td");
      Charts.addRateBar(html, check.getFailureRate(), outcome);
      html.closeElement();
    }
    html.openElement("td");
    if (!runs.isEmpty()) {
      Charts.addTrend(html, runs);
    }
    html.closeElement().closeElement();
  }
}
