package io.arrowproof.cli.report;

/** The effect of a status on the result of a run, in increasing order of severity. */
public enum Outcome {
  PASSED,
  WARNED,
  /** A check that does not apply. It does not fail the run. */
  SKIPPED,
  /** A file or check that could not be evaluated. */
  INCOMPLETE,
  FAILED;

  static Outcome of(ResultRow row) {
    return switch (row.getText("status")) {
      case "valid", "passed" -> PASSED;
      case "warned" -> WARNED;
      case "skipped" -> SKIPPED;
      case "invalid", "failed" -> FAILED;
      default -> INCOMPLETE;
    };
  }
}
