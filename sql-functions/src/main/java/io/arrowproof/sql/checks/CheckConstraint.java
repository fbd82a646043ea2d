package io.arrowproof.sql.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.text.SqlText;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A parsed check. It is not bound to a schema.
 *
 * @param definition the complete text, with all clauses
 * @param allowance null without an {@code ALLOW} clause
 * @param onViolation null without an {@code ON VIOLATION} clause
 */
public record CheckConstraint(
    String name,
    String definition,
    CheckBody body,
    @Nullable Allowance allowance,
    boolean isForNewRows,
    @Nullable OnFailure onViolation,
    CheckSettings settings)
    implements Serializable {

  /** Whether the definition has {@code ALLOW}, {@code FOR NEW ROWS} or {@code ON VIOLATION}. */
  public boolean hasClauses() {
    return allowance != null || isForNewRows || onViolation != null;
  }

  /** Returns the explicit action, or else {@code tableDefault}. Only a condition quarantines. */
  public OnFailure getAction(OnFailure tableDefault) {
    OnFailure action = onViolation == null ? tableDefault : onViolation;
    return action == OnFailure.QUARANTINE && !(body instanceof CheckBody.Condition)
        ? OnFailure.FAIL
        : action;
  }

  /** Whether {@code failedRowCount} of {@code rowCount} is zero or within the allowance. */
  public boolean isAllowed(long failedRowCount, long rowCount) {
    return failedRowCount == 0
        || (allowance != null && allowance.isWithinLimit(failedRowCount, rowCount));
  }

  /** Returns the finding of a violation. {@code failedRowCount} is null for an assertion. */
  public Finding createFinding(@Nullable Long failedRowCount) {
    List<ColumnPath> columns = List.of();
    String outcome = "evaluated to false";
    if (body instanceof CheckBody.UniqueKey key) {
      columns = key.columns();
      outcome = key.isPrimary() ? "found duplicate or null keys" : "found duplicate keys";
    } else if (body instanceof CheckBody.ForeignKey key) {
      columns = key.columns();
      outcome = "found keys without a parent row";
    }
    return createFinding(columns, failedRowCount, outcome);
  }

  Finding createFinding(List<ColumnPath> columns, @Nullable Long failedRowCount, String outcome) {
    String message =
        "check %s (%s) %s"
            .formatted(
                SqlText.escapeControlCharacters(name),
                SqlText.escapeControlCharacters(StringUtils.normalizeSpace(definition)),
                outcome);
    ColumnPath path = columns.size() == 1 ? columns.get(0) : null;
    return new Finding(Code.CHECK_FAILED, path, null, failedRowCount, message, name, null);
  }
}
