package io.arrowproof.iceberg.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.ScanTaskReader;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.checks.Baselines;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.CheckResult.Status;
import io.arrowproof.sql.checks.CheckValidator;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.FindingFormatter;
import io.arrowproof.write.Sink;
import io.arrowproof.write.WritePolicy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces keys and assertions in each attempt of one commit. An attempt is validated against the
 * snapshot that it replaces, and Iceberg fails the attempt if that snapshot is no longer the head.
 * So of two concurrent writers of one key, the second reads the key of the first.
 */
public final class CommitCheckValidator {
  private static final Logger LOG = LoggerFactory.getLogger(CommitCheckValidator.class);

  private final SparkSession spark;
  private final TableName tableName;
  private final TableOperations operations;
  private final OnFailure defaultAction;
  private final List<CheckConstraint> checks;
  private final Map<List<?>, List<CheckResult>> resultCache = new HashMap<>();
  private List<CheckResult> results = List.of();
  private @Nullable Long snapshotId;
  private boolean isRejected;

  CommitCheckValidator(
      SparkSession spark,
      TableName tableName,
      TableOperations operations,
      OnFailure defaultAction,
      List<CheckConstraint> checks) {
    this.spark = spark;
    this.tableName = tableName;
    this.operations = operations;
    this.defaultAction = defaultAction;
    this.checks = checks;
  }

  /**
   * Creates the validator of an import or a publish. It also evaluates the row conditions that have
   * clauses, because the audit of a file cannot apply those.
   */
  public static CommitCheckValidator forFiles(
      SparkSession spark, TableName tableName, TableOperations operations, WritePolicy policy) {
    List<CheckConstraint> checks =
        policy.parseChecks(tableName, spark.sessionState().conf()).stream()
            .filter(check -> !CheckScope.CONDITION.contains(check) || check.hasClauses())
            .map(check -> removeQuarantineAllowance(check, policy.onFailure()))
            .toList();
    return new CommitCheckValidator(spark, tableName, operations, policy.onFailure(), checks);
  }

  /** Validates the snapshot that {@code proposed} adds, and returns the metadata to commit. */
  public TableMetadata validateNewSnapshot(TableMetadata base, TableMetadata proposed) {
    return validateNewSnapshot(base, proposed, null);
  }

  TableMetadata validateNewSnapshot(
      TableMetadata base, TableMetadata proposed, @Nullable WrittenRows writtenRows) {
    Snapshot head = CommitInterceptor.findNewSnapshot(base, proposed);
    if (head == null) {
      return proposed;
    }
    Snapshot parent = head.parentId() == null ? null : proposed.snapshot(head.parentId());
    Map<String, String> summary =
        validateCandidate(
            proposed, parent, head, evaluator -> evaluator.evaluateWrite(writtenRows));
    return summary.isEmpty()
        ? proposed
        : CommitInterceptor.reapplyChanges(base, proposed, base, summary);
  }

  /**
   * Validates the move of a branch from {@code previousHead} to {@code head}.
   *
   * @param isNewSnapshot whether the commit adds {@code head}, as a cherry-pick does
   * @return the properties to add to the summary of a new snapshot
   */
  public Map<String, String> validateBranchUpdate(
      TableMetadata proposed,
      @Nullable Snapshot previousHead,
      Snapshot head,
      boolean isNewSnapshot) {
    return validateCandidate(
        proposed,
        previousHead,
        head,
        evaluator -> isNewSnapshot ? evaluator.evaluateWrite(null) : evaluator.evaluatePublish());
  }

  /** Validates a write that has no rows, and for which Iceberg therefore commits nothing. */
  void validateEmptyWrite(Table table) {
    CheckContext context =
        CheckContext.forTable(tableName, defaultAction)
            .withBaselines(BaselineHistory.loadCurrentBaselines(table));
    Dataset<Row> emptyRows =
        spark.createDataFrame(List.<Row>of(), SparkSchemaUtil.convert(table.schema()));
    results =
        new CheckValidator(context)
            .validateChecks(emptyRows, CheckScope.EACH_WRITE.selectChecks(checks));
    requireSatisfiedChecks();
  }

  /** Returns the outcome of the last attempt. */
  Sink.Outcome getOutcome() {
    return new Sink.Outcome(tableName, isRejected, isRejected ? null : snapshotId, results);
  }

  boolean hasValidatedSnapshot() {
    return snapshotId != null;
  }

  /** Runs {@code commit}, and appends its results to the results table if there is one. */
  public void commitAndRecordResults(String operation, Runnable commit) {
    boolean isCommitted = false;
    try {
      commit.run();
      isCommitted = true;
    } finally {
      if (isCommitted || isRejected) {
        ResultsTable.appendResults(
            spark, operations.current().properties(), getOutcome().toEvent(operation), results);
      }
    }
  }

  private Map<String, String> validateCandidate(
      TableMetadata proposed,
      @Nullable Snapshot previousHead,
      Snapshot head,
      Function<CandidateEvaluator, List<CheckResult>> newRowEvaluation) {
    snapshotId = head.snapshotId();
    if (checks.isEmpty()) {
      return Map.of();
    }
    CandidateSnapshot candidate = new CandidateSnapshot(operations, proposed, previousHead, head);
    Baselines baselines = BaselineHistory.loadBaselinesBefore(proposed, head);
    CheckContext context = CheckContext.forTable(tableName, defaultAction).withBaselines(baselines);
    try (ScanTaskReader reader = new ScanTaskReader(spark, createReadView(proposed))) {
      CandidateEvaluator evaluator =
          new CandidateEvaluator(checks, context, proposed, candidate, reader, resultCache);
      List<CheckResult> attemptResults = new ArrayList<>(evaluator.evaluateTableAssertions());
      if (!checks.stream().allMatch(CheckScope.TABLE::contains)) {
        attemptResults.addAll(newRowEvaluation.apply(evaluator));
      }
      results = attemptResults;
    }
    requireSatisfiedChecks();
    List<String> checkNames =
        CheckProperties.getDefinitions(proposed.properties()).stream()
            .map(CheckDefinition::name)
            .toList();
    return BaselineHistory.toSummary(baselines.appendResults(results, checkNames));
  }

  /** An import adds the name mapping that its files need in the same commit. */
  private Table createReadView(TableMetadata proposed) {
    return new BaseTable(operations, tableName.toString()) {
      @Override
      public Map<String, String> properties() {
        return proposed.properties();
      }
    };
  }

  private void requireSatisfiedChecks() {
    List<Finding> rejectingFindings = new ArrayList<>();
    for (CheckResult result : results) {
      CheckConstraint check =
          checks.stream()
              .filter(declaredCheck -> declaredCheck.name().equals(result.checkName()))
              .findFirst()
              .orElseThrow();
      Finding finding = check.createFinding(result.failedRowCount());
      if (result.status() == Status.FAILED) {
        rejectingFindings.add(finding);
      } else if (result.status() == Status.ERROR
          && check.getAction(defaultAction) != OnFailure.WARN) {
        String message =
            "check %s cannot be evaluated: %s".formatted(check.name(), result.message());
        rejectingFindings.add(
            finding.withMessage(message).withHint("Remove the cause, or unset the check."));
      } else if (result.status() != Status.PASSED) {
        LOG.warn("{}", SqlText.escapeControlCharacters("Table " + tableName + ", check " + result));
      }
    }
    if (!rejectingFindings.isEmpty()) {
      isRejected = true;
      throw new SparkInvalidDataException(
          rejectingFindings,
          FindingFormatter.formatFindings(rejectingFindings, tableName.toString())
              + FindingFormatter.NOTHING_COMMITTED);
    }
  }

  /** The rows of a file cannot be quarantined, so an allowance for quarantine does not apply. */
  private static CheckConstraint removeQuarantineAllowance(
      CheckConstraint check, OnFailure defaultAction) {
    return check.getAction(defaultAction) == OnFailure.QUARANTINE
        ? new CheckConstraint(
            check.name(),
            check.definition(),
            check.body(),
            null,
            check.isForNewRows(),
            check.onViolation(),
            check.settings())
        : check;
  }
}
