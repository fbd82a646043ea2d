package io.arrowproof.iceberg.procedures;

import static io.arrowproof.write.FindingFormatter.NOTHING_COMMITTED;
import static java.util.Comparator.comparing;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.iceberg.audit.IcebergAudit;
import io.arrowproof.iceberg.compat.GatedProcedure;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.FailurePolicy;
import io.arrowproof.write.FindingFormatter;
import io.arrowproof.write.WritePolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Audits the files that one import or publishing command adds, and applies the table's write
 * policy.
 *
 * @param command the command's name in messages, such as add_files
 */
record CommitFileValidator(
    SparkSession spark, TableName tableName, String command, boolean isImport) {

  private static final Logger LOG = LoggerFactory.getLogger(CommitFileValidator.class);

  /** The codes that show that Iceberg would misread a file in place. */
  private static final Set<Code> IN_PLACE_CODES =
      Set.of(Code.SCHEMA_MISMATCH, Code.STATISTICS_MISMATCH, Code.MANIFEST_MISMATCH);

  static CommitFileValidator forProcedure(
      SparkSession spark, CatalogAndIdentifier tableName, GatedProcedure procedure) {
    return new CommitFileValidator(
        spark,
        TableName.of(tableName.catalog(), tableName.identifier()),
        procedure.toString(),
        procedure.isImport());
  }

  /** The policy of a table with {@code properties}; empty if it disables validation. */
  Optional<WritePolicy> resolvePolicy(Map<String, String> properties) {
    return Optional.of(
            WritePolicy.of(tableName.toString(), properties, spark.sessionState().conf()))
        .filter(policy -> policy.level() != Level.NONE || !policy.checks().isEmpty());
  }

  /**
   * Audits files against the table's schema and checks, and throws unless {@code policy} accepts
   * them.
   *
   * @param fileSelector selects the files to audit
   */
  AuditSummary validateFiles(
      Table target, WritePolicy policy, Function<IcebergAudit, JavaRDD<AuditedFile>> fileSelector) {
    AuditOptions options = AuditOptions.at(policy.level()).withIgnored(policy.ignored());
    // CommitCheckValidator evaluates the checks with clauses, which apply to the entire commit.
    List<CheckDefinition> fileChecks =
        policy.checks().stream()
            .filter(check ->
                !check
                    .parseConstraint(tableName.toString(), spark.sessionState().conf())
                    .hasClauses())
            .toList();
    AuditSummary summary =
        AuditSummary.of(
            fileSelector.apply(
                new IcebergAudit(spark, target, target.schema(), options, fileChecks)));
    Optional<AuditedFile> rejectedFile =
        findFirstFile(summary, finding -> !FailurePolicy.isTolerated(policy.onFailure(), finding));
    if (rejectedFile.isPresent()) {
      recordResults(target.properties(), summary, ResultsTable.Outcome.REJECTED, null);
      throw createRejection(rejectedFile.get(), summary, policy);
    }
    findFirstFile(summary, finding -> true)
        .ifPresent(file ->
            LOG.warn(
                "{}{} They were accepted, because on-failure is warn.",
                formatFindings(file),
                formatFileCounts(summary)));
    return summary;
  }

  /** Appends to the results table the built-in findings and the conditions without clauses. */
  void recordResults(
      Map<String, String> properties,
      AuditSummary summary,
      ResultsTable.Outcome outcome,
      @Nullable Long snapshotId) {
    SQLConf conf = spark.sessionState().conf();
    OnFailure onFailure = Settings.WRITE_ON_FAILURE.getValue(conf, properties);
    List<CheckResult> results = new ArrayList<>();
    Map<String, Long> failedRowCountsByCheck = new HashMap<>();
    for (Finding finding : summary.totals()) {
      if (finding.checkName() != null) {
        failedRowCountsByCheck.merge(
            finding.checkName(), Objects.requireNonNullElse(finding.badRows(), 0L), Long::sum);
      } else {
        CheckResult.Status status =
            FailurePolicy.isTolerated(onFailure, finding)
                ? CheckResult.Status.WARNED
                : CheckResult.Status.FAILED;
        results.add(ResultsTable.toResult(finding, status, summary.rowCount()));
      }
    }
    // The rows of a file with any other kind of finding were not necessarily read.
    boolean allRowsWereRead =
        summary.totals().stream()
            .allMatch(
                finding -> finding.checkName() != null || finding.code().kind() == Code.Kind.VALUE);
    for (CheckConstraint check :
        CheckProperties.parseChecks(tableName.toString(), properties, conf)) {
      long failedRowCount = failedRowCountsByCheck.getOrDefault(check.name(), 0L);
      if (check.body() instanceof CheckBody.Condition && !check.hasClauses()) {
        results.add(
            allRowsWereRead || failedRowCount > 0
                ? CheckResult.ofCounts(check, onFailure, summary.rowCount(), failedRowCount)
                : CheckResult.ofUnevaluated(
                    check.name(),
                    check.definition(),
                    CheckResult.Status.SKIPPED,
                    "a file is invalid or unchecked"));
      }
    }
    ResultsTable.appendResults(
        spark,
        properties,
        new ResultsTable.Event(tableName, command, outcome, snapshotId),
        results);
  }

  String formatFindings(AuditedFile file) {
    String source = "%s, %s of %s".formatted(tableName, command, file.location());
    List<Finding> findings = file.report().findings().stream().map(this::addImportHint).toList();
    return FindingFormatter.formatFindings(findings, source);
  }

  /** The default hints of these codes are for files that are already part of a table. */
  private Finding addImportHint(Finding finding) {
    return isImport && finding.customHint() == null && IN_PLACE_CODES.contains(finding.code())
        ? finding.withHint(
            "Copy the rows with an unfiltered INSERT ... SELECT instead of importing the file.")
        : finding;
  }

  private SparkInvalidDataException createRejection(
      AuditedFile file, AuditSummary summary, WritePolicy policy) {
    List<Finding> findings = file.report().findings();
    String message = formatFindings(file) + formatFileCounts(summary) + NOTHING_COMMITTED;
    if (policy.onFailure() == OnFailure.QUARANTINE) {
      message += " Files cannot be quarantined; INSERT their rows to quarantine the invalid ones.";
    }
    if (findings.stream()
        .allMatch(finding ->
            finding.code().kind() == Code.Kind.UNCHECKED
                && FailurePolicy.isTolerated(OnFailure.WARN, finding))) {
      message +=
          " To accept files that cannot be checked, set %s to warn."
              .formatted(Settings.WRITE_ON_FAILURE.tableKey());
    }
    return new SparkInvalidDataException(findings, message);
  }

  /**
   * Returns the first file with a matching finding, without its other findings. A statistics
   * mismatch is sorted last, because an invalid value in the same file is often its cause.
   */
  static Optional<AuditedFile> findFirstFile(AuditSummary summary, Predicate<Finding> filter) {
    for (AuditedFile file : summary.examples()) {
      List<Finding> findings =
          file.report().findings().stream()
              .filter(filter)
              .sorted(comparing(finding -> finding.code() == Code.STATISTICS_MISMATCH))
              .toList();
      if (!findings.isEmpty()) {
        FileReport report = new FileReport(null, null, findings, null, null);
        return Optional.of(new AuditedFile(file.location(), null, report));
      }
    }
    return Optional.empty();
  }

  private static String formatFileCounts(AuditSummary summary) {
    return " Files with findings: %d of %d."
        .formatted(summary.nonValidFileCount(), summary.fileCount());
  }
}
