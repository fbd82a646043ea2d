package io.arrowproof.engine;

import java.util.List;

/**
 * Thrown when data is rejected. The message is one line with the first finding and the number of
 * other findings. It extends IllegalArgumentException because PySpark prints the message of that
 * type on the first line of its error.
 */
public class InvalidDataException extends IllegalArgumentException {
  private final List<Finding> findings;

  /**
   * Creates an exception for the non-empty {@code findings}.
   *
   * @param source the operator, table or file that contains the data; may be empty
   */
  public InvalidDataException(String source, List<Finding> findings) {
    super(findings.get(0).describe(source) + formatRemainingCount(findings.size() - 1));
    this.findings = List.copyOf(findings);
  }

  /** Creates an exception for an error that prevents further reading. */
  public InvalidDataException(Code code, String message) {
    this("", List.of(Finding.of(code, message)));
  }

  public List<Finding> findings() {
    return findings;
  }

  private static String formatRemainingCount(int remainingCount) {
    return remainingCount == 0
        ? ""
        : " (" + remainingCount + " more finding" + (remainingCount == 1 ? ")" : "s)");
  }
}
