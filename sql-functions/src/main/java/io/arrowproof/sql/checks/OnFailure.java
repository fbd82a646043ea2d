package io.arrowproof.sql.checks;

import java.util.Locale;

/** The action on an invalid value or a violated check. A structural error is always rejected. */
public enum OnFailure {
  /** Reject the batch or the write. */
  FAIL,
  /** Log and count the finding, and accept the data. */
  WARN,
  /** Write the invalid rows to the quarantine table. Valid only in a table property. */
  QUARANTINE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
