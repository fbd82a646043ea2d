package io.arrowproof.engine;

import java.io.Serializable;
import java.util.List;

/**
 * The result of a validation.
 *
 * @param rowCount the number of top-level rows
 * @param badRows the number of distinct rows that are known to be invalid
 * @param findings at most one per column and code
 */
public record Report(long rowCount, long badRows, List<Finding> findings) implements Serializable {
  public Report {
    findings = List.copyOf(findings);
  }

  /** Whether all of the data was validated and has no violation. */
  public boolean isValid() {
    return findings.isEmpty();
  }

  /** Throws an {@link InvalidDataException} unless the data is valid. */
  public void throwIfInvalid() {
    if (!isValid()) {
      throw new InvalidDataException("", findings);
    }
  }
}
