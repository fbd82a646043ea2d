package io.arrowproof.cli.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class ReportTest {
  private static final String MARKUP_NAME = "\"><script>alert(1)</script>\u001b[2J";

  @Test
  void escapesNamesInEveryFormat() throws Exception {
    Results results = createAudit(MARKUP_NAME, List.of(createFinding(MARKUP_NAME, MARKUP_NAME)));

    assertThat(HtmlReport.renderPage(results))
        .contains("&lt;script&gt;")
        .doesNotContain("<script", "\u001b");
    assertThat(TextReport.renderText(results)).contains("\\u001B[2J").doesNotContain("\u001b");
    Element testCase =
        (Element) parseXml(JunitReport.renderXml(results)).getElementsByTagName("testcase").item(0);
    assertThat(testCase.getAttribute("name")).isEqualTo("\"><script>alert(1)</script>\\u001B[2J");
  }

  @Test
  void groupsFindingsByCauseAndBoundsPageSize() {
    List<ResultRow> rows =
        IntStream.range(0, 100_000)
            .mapToObj(index -> createFinding(index + ".csv", index % 4 == 0 ? "city" : "name"))
            .toList();

    String html = HtmlReport.renderPage(createAudit("/landing", rows));

    assertThat(html)
        .hasSizeLessThan(3_000_000)
        .contains(
            ">Failed</h1>",
            "0 valid, 100000 invalid",
            "invalid_utf8 in column name",
            "75%",
            "line 42",
            "70,000 more files",
            "invalid_utf8 in column city");
    assertThat(html.indexOf("in column name")).isLessThan(html.indexOf("in column city"));
  }

  @Test
  void mapsEachCheckStatusToJunitResult() throws Exception {
    List<ResultRow> rows =
        List.of("passed", "failed", "warned", "skipped", "error").stream()
            .map(status -> new ResultRow(Map.of("check_name", status, "status", status)))
            .toList();

    Document xml =
        parseXml(JunitReport.renderXml(Results.of(Results.Kind.CHECKS, "t", rows, List.of())));

    assertThat(List.of("failure", "error", "skipped", "system-out"))
        .map(tag ->
            ((Element) xml.getElementsByTagName(tag).item(0).getParentNode()).getAttribute("name"))
        .containsExactly("failed", "error", "skipped", "warned");
  }

  private static ResultRow createFinding(String file, String columnPath) {
    return new ResultRow(
        Map.of(
            "file", file,
            "format", "csv",
            "status", "invalid",
            "code", "invalid_utf8",
            "column_path", columnPath,
            "first_row", 41L,
            "bad_rows", 2L,
            "message", "expected UTF-8",
            "hint", "Set the encoding option."));
  }

  private static Results createAudit(String subject, List<ResultRow> rows) {
    return Results.of(Results.Kind.AUDIT, subject, rows, List.of());
  }

  private static Document parseXml(String xml) throws Exception {
    return DocumentBuilderFactory.newInstance()
        .newDocumentBuilder()
        .parse(new InputSource(new StringReader(xml)));
  }
}
