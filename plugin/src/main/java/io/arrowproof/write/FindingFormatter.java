package io.arrowproof.write;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.Finding;
import java.util.List;
import java.util.stream.IntStream;

/** Formats the findings of a rejected write, import or publish. */
public final class FindingFormatter {
  public static final String NOTHING_COMMITTED = " Nothing was committed.";

  private static final int MAX_FINDINGS_SHOWN = 5;

  private FindingFormatter() {}

  /**
   * Returns the first finding with its hint, followed by the other findings. Violated checks are
   * always listed; the number of other findings is limited.
   */
  public static String formatFindings(List<Finding> findings, String location) {
    List<Finding> listedFindings =
        IntStream.range(1, findings.size())
            .filter(index -> index < MAX_FINDINGS_SHOWN || findings.get(index).checkName() != null)
            .mapToObj(index -> addRowCount(findings.get(index)))
            .toList();
    int omittedCount = findings.size() - 1 - listedFindings.size();
    return addRowCount(findings.get(0)).describe(location)
        + listedFindings.stream().map(finding -> " Also " + finding + ".").collect(joining())
        + (omittedCount > 0 ? " And " + omittedCount + " more." : "");
  }

  private static Finding addRowCount(Finding finding) {
    Long rowCount = finding.badRows();
    return finding.checkName() == null || rowCount == null
        ? finding
        : finding.withMessage(
            finding.message() + " in " + rowCount + (rowCount == 1 ? " row" : " rows"));
  }
}
