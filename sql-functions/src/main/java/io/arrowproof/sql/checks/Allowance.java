package io.arrowproof.sql.checks;

import java.io.Serializable;
import java.math.BigDecimal;

/** An {@code ALLOW} clause: the maximum number or percentage of violating rows. */
record Allowance(BigDecimal limit, boolean isPercent) implements Serializable {
  private static final BigDecimal MAX_PERCENT = BigDecimal.valueOf(100);

  /** Whether {@code failedRowCount} of {@code rowCount} is at most the limit, computed exactly. */
  boolean isWithinLimit(long failedRowCount, long rowCount) {
    BigDecimal maxRowCount =
        isPercent ? limit.multiply(BigDecimal.valueOf(rowCount)).movePointLeft(2) : limit;
    return BigDecimal.valueOf(failedRowCount).compareTo(maxRowCount) <= 0;
  }

  boolean isInRange() {
    return isPercent ? limit.compareTo(MAX_PERCENT) <= 0 : limit.scale() == 0;
  }
}
