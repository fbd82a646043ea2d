package io.arrowproof.write;

import static io.arrowproof.write.FindingFormatter.NOTHING_COMMITTED;
import static io.arrowproof.write.FindingFormatter.formatFindings;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.checks.OnFailure;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Builds the single-line errors and warnings of a write: table, column, code and remediation. */
final class WriteErrors {
  private static final String MANUAL_REPAIR_HINT =
      " Correct all such rows in one UPDATE statement.";

  private final PlannedWrite plan;
  private final String tableName;

  WriteErrors(PlannedWrite plan) {
    this.plan = plan;
    this.tableName = plan.getTableName();
  }

  /** Lists the findings that satisfy {@code isRejecting} first. */
  RuntimeException createRowRejection(
      WriteValidationResult result, Predicate<Finding> isRejecting) {
    List<Finding> findings = sortRejectingFirst(result, isRejecting);
    String message = formatRowError(findings, result) + NOTHING_COMMITTED;
    if (findings.stream().filter(result::isRejecting).anyMatch(this::requestsQuarantine)) {
      message +=
          " Only an append to an existing table and the source rows of a MERGE can be quarantined.";
    }
    List<Finding> preexistingFindings =
        PreexistingViolationScan.findPreexistingViolations(
            findings.stream().filter(isRejecting).toList(), plan);
    return new SparkInvalidDataException(
        findings,
        preexistingFindings.isEmpty()
            ? message
            : message + formatPreexistingViolations(preexistingFindings));
  }

  RuntimeException createFileRejection(InvalidFile file) {
    return new SparkInvalidDataException(file.findings(), formatFileError(file));
  }

  /** Describes a write that is cancelled before all of its rows are validated. */
  String formatCancellation(ValidatedTaskCommit<?> rejectedTask) {
    InvalidFile file = rejectedTask.invalidFile();
    if (file != null) {
      return formatFileError(file);
    }
    WriteValidationResult result = rejectedTask.result();
    List<Finding> findings = sortRejectingFirst(result, result::isRejecting);
    String message = formatFindings(findings, tableName) + NOTHING_COMMITTED;
    if (plan.target().kind() == WriteTarget.Kind.COMPACTION) {
      return message + formatPreexistingViolations(findings);
    }
    return plan.target().kind().isRowLevel()
        ? message + " The rows may already be in the table." + formatRepairHint(findings)
        : message;
  }

  RuntimeException createQuarantineLimitError(WriteValidationResult result) {
    return new SparkInvalidDataException(
        result.getFindings(),
        formatRowError(result.getFindings(), result)
            + " Cannot quarantine %d of %d new rows: %s is %s."
                .formatted(
                    result.getQuarantinedRowCount(),
                    result.getNewRowCount(),
                    Settings.QUARANTINE_MAX_FRACTION.tableKey(),
                    plan.policy().maxQuarantinedFraction())
            + NOTHING_COMMITTED);
  }

  RuntimeException createConcurrentCheckError(String checkName) {
    return new IllegalStateException(
        SqlText.escapeControlCharacters(
            "Table %s: check %s was set after this write began.%s Run the write again"
                .formatted(tableName, checkName, NOTHING_COMMITTED)));
  }

  String formatWarning(WriteValidationResult result) {
    long quarantinedRowCount = result.getQuarantinedRowCount();
    return formatRowError(result.getFindings(), result)
        + " Of these, %d were written and %d were quarantined."
            .formatted(result.getInvalidRowCount() - quarantinedRowCount, quarantinedRowCount);
  }

  private boolean requestsQuarantine(Finding finding) {
    OnFailure tableDefault = plan.policy().onFailure();
    return plan.checks().stream()
            .filter(check -> check.name().equals(finding.checkName()))
            .map(check -> check.getAction(tableDefault))
            .findFirst()
            .orElse(tableDefault)
        == OnFailure.QUARANTINE;
  }

  private String formatPreexistingViolations(List<Finding> findings) {
    boolean isCompaction = plan.target().kind() == WriteTarget.Kind.COMPACTION;
    return " Such rows are already in the table, and %s rewrites them.%s"
        .formatted(isCompaction ? "compaction" : "this command", formatRepairHint(findings));
  }

  /** The statement comes last, so that it can be copied up to the end of the line. */
  private String formatRepairHint(List<Finding> findings) {
    if (findings.stream().noneMatch(finding -> finding.code() == Code.INVALID_UTF8)) {
      return MANUAL_REPAIR_HINT;
    }
    return RepairStatement.of(
            plan.sink().getName(), plan.sink().getSchema(), plan.policy().ignored())
        .map(statement -> " If the text is Windows-1252 or Latin-1, this repairs it: " + statement)
        .orElse(MANUAL_REPAIR_HINT);
  }

  private String formatFileError(InvalidFile file) {
    return formatFindings(file.findings(), tableName + ", new file " + file.location())
        + NOTHING_COMMITTED;
  }

  private String formatRowError(List<Finding> findings, WriteValidationResult result) {
    return formatFindings(findings, tableName)
        + " Bad rows: %d of %d.".formatted(result.getInvalidRowCount(), result.getRowCount());
  }

  private static List<Finding> sortRejectingFirst(
      WriteValidationResult result, Predicate<Finding> isRejecting) {
    return result.getFindings().stream()
        .sorted(Comparator.comparing(finding -> !isRejecting.test(finding)))
        .toList();
  }
}
