package io.arrowproof.write;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.sql.checks.OnFailure;

/** Defines the findings that {@code warn} accepts in batches, written rows and committed files. */
public final class FailurePolicy {
  private FailurePolicy() {}

  /** Whether data with {@code finding} is accepted, and only logged, under {@code onFailure}. */
  public static boolean isTolerated(OnFailure onFailure, Finding finding) {
    return onFailure == OnFailure.WARN && isTolerable(finding);
  }

  /**
   * Structural errors are unsafe to read, except for wrong statistics, which Iceberg computes from
   * an invalid string. After an I/O error it is unknown whether the file can be read at all.
   */
  private static boolean isTolerable(Finding finding) {
    Code code = finding.code();
    return code == Code.STATISTICS_MISMATCH
        || (code.kind() != Code.Kind.STRUCTURE && code != Code.IO_ERROR);
  }
}
