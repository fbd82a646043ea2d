package io.arrowproof.cli.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** The charts of the HTML report. They need no script, so they render in mail and notebooks. */
final class Charts {
  private static final int TREND_HEIGHT = 28;
  private static final int TREND_COLUMN_WIDTH = 6;

  private Charts() {}

  /** Adds a horizontal bar from 0 to 100%, with its value. */
  static void addRateBar(MarkupBuilder html, double rate, Outcome outcome) {
    // The minimum width keeps any rate above 0 visible.
    double width = rate == 0 ? 0 : Math.max(1.5, 100 * rate);
    html.openElement("span", "class", "rate")
        .openElement("span", "class", "track")
        .addElement(
            "span",
            "",
            "class",
            toCssClass(outcome),
            "style",
            String.format(Locale.ROOT, "width:%.1f%%", width))
        .closeElement()
        .addText(formatPercent(rate))
        .closeElement();
  }

  /** Adds a column per run, scaled to the highest failure rate. */
  static void addTrend(MarkupBuilder html, List<ResultRow> runs) {
    double maxRate = runs.stream().mapToDouble(ResultRow::getFailureRate).max().orElse(0);
    html.openElement(
        "svg",
        "role",
        "img",
        "aria-label",
        "Failure rate of the last " + runs.size() + " runs, at most " + formatPercent(maxRate),
        "width",
        runs.size() * TREND_COLUMN_WIDTH,
        "height",
        TREND_HEIGHT);
    for (int runIndex = 0; runIndex < runs.size(); runIndex++) {
      addTrendColumn(html, runs.get(runIndex), runIndex, maxRate);
    }
    html.closeElement();
  }

  private static void addTrendColumn(
      MarkupBuilder html, ResultRow run, int runIndex, double maxRate) {
    // An assertion has no row count, so its failure is drawn at full height.
    boolean isFailedAssertion =
        run.getCount("failed_rows") == null && Outcome.of(run) != Outcome.PASSED;
    double scale = isFailedAssertion ? 1 : maxRate == 0 ? 0 : run.getFailureRate() / maxRate;
    long height = Math.max(3, Math.round(scale * TREND_HEIGHT));
    String rateText = isFailedAssertion ? "" : ", " + formatPercent(run.getFailureRate());
    html.openElement(
            "rect",
            "class",
            toCssClass(Outcome.of(run)),
            "x",
            runIndex * TREND_COLUMN_WIDTH,
            "y",
            TREND_HEIGHT - height,
            "width",
            TREND_COLUMN_WIDTH - 1,
            "height",
            height)
        .addElement("title", run.getText("event_time") + ": " + run.getText("status") + rateText)
        .closeElement();
  }

  static String toCssClass(Outcome outcome) {
    return outcome.name().toLowerCase(Locale.ROOT);
  }

  /** Three significant digits, so that a small rate is not shown as 0%. */
  private static String formatPercent(double rate) {
    return new BigDecimal(100 * rate, new MathContext(3)).stripTrailingZeros().toPlainString()
        + "%";
  }
}
