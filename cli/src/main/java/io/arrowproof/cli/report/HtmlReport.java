package io.arrowproof.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One HTML page with no script or external resource. Its styles apply only inside its element. */
public final class HtmlReport {
  private HtmlReport() {}

  public static String renderPage(Results results) {
    Outcome outcome = results.getOutcome();
    String title =
        switch (outcome) {
          case PASSED -> "Passed";
          case WARNED -> "Passed with warnings";
          case SKIPPED -> "Passed, with skipped checks";
          case INCOMPLETE -> "Not fully checked";
          case FAILED -> "Failed";
        };
    MarkupBuilder html = new MarkupBuilder(readProlog());
    html.addElement("title", title + ": " + results.subject())
        .openElement("div", "class", "arrowproof")
        .openElement("header")
        .addElement("h1", title, "class", Charts.toCssClass(outcome))
        .addElement("p", results.subject(), "class", "name")
        .addElement("p", results.formatCounts())
        .closeElement();
    switch (results.kind()) {
      case AUDIT -> FindingsSection.addSection(html, results);
      case CHECKS -> ChecksSection.addSection(html, results);
    }
    return html.buildMarkup();
  }

  static void addTableHeader(MarkupBuilder html, String... titles) {
    html.openElement("tr");
    for (String title : titles) {
      html.addElement("th", title);
    }
    html.closeElement();
  }

  static String formatCount(@Nullable Long count) {
    return count == null ? "" : String.format(Locale.ROOT, "%,d", count);
  }

  private static String readProlog() {
    try (InputStream input = HtmlReport.class.getResourceAsStream("prolog.html")) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
