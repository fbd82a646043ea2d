package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CompiledCheck;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.checks.RowCheckEvaluator;
import io.arrowproof.sql.checks.RowChecks;
import io.arrowproof.sql.rows.CatalystRowValidator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Validates the values and the row checks of written rows, and applies the failure policy. */
record WriteRowValidator(
    CatalystRowValidator valueValidator, RowChecks rowChecks, OnFailure onFailure)
    implements Serializable {

  /** The action for a row. A later constant has precedence over an earlier one. */
  enum Disposition {
    WRITE,
    QUARANTINE,
    REJECT
  }

  /** Generates code, so call it in the task. */
  TaskValidator createTaskValidator() {
    return new TaskValidator();
  }

  /** Not thread-safe. */
  final class TaskValidator {
    private final @Nullable RowCheckEvaluator evaluator =
        rowChecks.isEmpty() ? null : rowChecks.createEvaluator();
    private final Map<String, CheckConstraint> checksByName = new HashMap<>();
    private final WriteValidationResult result = new WriteValidationResult();

    private TaskValidator() {
      rowChecks.checks().stream()
          .map(CompiledCheck::constraint)
          .forEach(check -> checksByName.put(check.name(), check));
    }

    /** Counts the row and returns its findings. A valid row allocates nothing. */
    List<Finding> validateRow(InternalRow row, RowOrigin origin) {
      result.countRow(origin);
      boolean areValuesValid = valueValidator.isValid(row);
      List<Finding> checkFindings = evaluator == null ? List.of() : evaluator.findViolations(row);
      if (areValuesValid && checkFindings.isEmpty()) {
        return List.of();
      }
      List<Finding> findings =
          new ArrayList<>(areValuesValid ? List.of() : valueValidator.collectFindings(row));
      for (Finding finding : checkFindings) {
        CheckConstraint check = checksByName.get(finding.checkName());
        if (origin != RowOrigin.COPIED || check == null || !check.isForNewRows()) {
          findings.add(finding);
        }
      }
      return findings;
    }

    /** Counts the non-empty {@code findings} of one row, and returns its disposition. */
    Disposition applyPolicy(List<Finding> findings, RowOrigin origin) {
      Disposition rowDisposition = Disposition.WRITE;
      for (Finding finding : findings) {
        Disposition disposition = getDisposition(finding, origin);
        result.addFinding(finding, disposition);
        rowDisposition = ObjectUtils.max(rowDisposition, disposition);
      }
      result.countInvalidRow(rowDisposition);
      return rowDisposition;
    }

    WriteValidationResult getResult() {
      return result;
    }

    private Disposition getDisposition(Finding finding, RowOrigin origin) {
      CheckConstraint check = checksByName.get(finding.checkName());
      OnFailure action = check == null ? onFailure : check.getAction(onFailure);
      if (action == OnFailure.QUARANTINE) {
        return origin.isQuarantinable() ? Disposition.QUARANTINE : Disposition.REJECT;
      }
      // The driver evaluates the allowance, on the row counts of all tasks.
      boolean hasAllowance = check != null && check.allowance() != null;
      return hasAllowance || FailurePolicy.isTolerated(action, finding)
          ? Disposition.WRITE
          : Disposition.REJECT;
    }
  }
}
