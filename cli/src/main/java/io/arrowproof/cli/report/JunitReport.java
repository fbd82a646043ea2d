package io.arrowproof.cli.report;

import java.util.List;

/** The report for CI servers: JUnit XML with a test case for each file or check. */
public final class JunitReport {
  private JunitReport() {}

  public static String renderXml(Results results) {
    MarkupBuilder xml = new MarkupBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml.openElement("testsuites")
        .openElement(
            "testsuite",
            "name",
            results.subject(),
            "tests",
            results.rowsByName().size(),
            "failures",
            countEntries(results, Outcome.FAILED),
            "errors",
            countEntries(results, Outcome.INCOMPLETE),
            "skipped",
            countEntries(results, Outcome.SKIPPED));
    results.rowsByName().forEach((testCaseName, rows) -> addTestCase(xml, testCaseName, rows));
    return xml.buildMarkup();
  }

  private static void addTestCase(MarkupBuilder xml, String testCaseName, List<ResultRow> rows) {
    xml.addLine("").openElement("testcase", "classname", "arrowproof", "name", testCaseName);
    Outcome outcome = Outcome.of(rows.get(0));
    if (outcome != Outcome.PASSED) {
      String message = rows.get(0).formatDetails();
      switch (outcome) {
        case FAILED -> xml.openElement("failure", "message", message);
        case INCOMPLETE -> xml.openElement("error", "message", message);
        case SKIPPED -> xml.openElement("skipped", "message", message);
        default -> xml.openElement("system-out");
      }
      TextReport.formatLines(rows).forEach(xml::addLine);
      xml.closeElement();
    }
    xml.closeElement();
  }

  private static long countEntries(Results results, Outcome outcome) {
    return results.rowsByName().values().stream()
        .filter(rows -> Outcome.of(rows.get(0)) == outcome)
        .count();
  }
}
