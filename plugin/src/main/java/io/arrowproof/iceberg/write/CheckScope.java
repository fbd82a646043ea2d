package io.arrowproof.iceberg.write;

import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import java.util.List;

/** Classifies checks by the rows that their evaluation at commit reads. */
enum CheckScope {
  CONDITION,
  FOREIGN_KEY,
  UNIQUE_KEY,
  /** {@code ASSERT EACH WRITE}. */
  EACH_WRITE,
  /** {@code ASSERT}. */
  TABLE;

  boolean contains(CheckConstraint check) {
    CheckBody body = check.body();
    return switch (this) {
      case CONDITION -> body instanceof CheckBody.Condition;
      case FOREIGN_KEY -> body instanceof CheckBody.ForeignKey;
      case UNIQUE_KEY -> body instanceof CheckBody.UniqueKey;
      case EACH_WRITE -> body instanceof CheckBody.Assertion assertion && assertion.isPerWrite();
      case TABLE -> body instanceof CheckBody.Assertion assertion && !assertion.isPerWrite();
    };
  }

  List<CheckConstraint> selectChecks(List<CheckConstraint> checks) {
    return checks.stream().filter(this::contains).toList();
  }
}
