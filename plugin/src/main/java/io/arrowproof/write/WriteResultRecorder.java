package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.CheckResult.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Appends the results of a gated write to the results table. */
final class WriteResultRecorder {
  private WriteResultRecorder() {}

  /** Appends a row for each built-in finding and for each check. */
  static void recordResults(
      PlannedWrite plan, WriteValidationResult validationResult, Sink.Outcome outcome) {
    List<CheckResult> results = new ArrayList<>();
    for (Finding finding : validationResult.getFindings()) {
      if (finding.checkName() == null) {
        boolean isTolerated = FailurePolicy.isTolerated(plan.policy().onFailure(), finding);
        results.add(
            ResultsTable.toResult(
                finding,
                isTolerated ? Status.WARNED : Status.FAILED,
                validationResult.getRowCount()));
      }
    }
    plan.checks()
        .forEach(check -> results.add(getCheckResult(check, plan, validationResult, outcome)));
    ResultsTable.appendResults(
        plan.spark(),
        plan.sink().getProperties(),
        outcome.toEvent(getOperation(plan.target().kind())),
        results);
  }

  private static CheckResult getCheckResult(
      CheckConstraint check,
      PlannedWrite plan,
      WriteValidationResult validationResult,
      Sink.Outcome outcome) {
    if (check.body() instanceof CheckBody.Condition) {
      return CheckResult.ofCounts(
          check,
          plan.policy().onFailure(),
          validationResult.getRowCount(check),
          validationResult.getFailedRowCount(check));
    }
    String skipReason =
        outcome.isRejected()
            ? "the write was rejected before this check was evaluated"
            : "the check does not apply to this write";
    return outcome.checkResults().stream()
        .filter(result -> result.checkName().equals(check.name()))
        .findFirst()
        .orElse(
            CheckResult.ofUnevaluated(
                check.name(), check.definition(), Status.SKIPPED, skipReason));
  }

  private static String getOperation(WriteTarget.Kind kind) {
    return kind == WriteTarget.Kind.STAGED ? "create" : kind.name().toLowerCase(Locale.ROOT);
  }
}
