package io.arrowproof.iceberg.write;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.iceberg.compat.ScanTaskReader;
import io.arrowproof.iceberg.compat.SnapshotSummaryProperties;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.CheckValidator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Evaluates checks on the candidate snapshot of one commit attempt. */
final class CandidateEvaluator {
  private final List<CheckConstraint> checks;
  private final CheckContext context;
  private final TableMetadata proposed;
  private final CandidateSnapshot candidate;
  private final ScanTaskReader reader;

  /** The results of earlier attempts, keyed by all of their inputs other than the new rows. */
  private final Map<List<?>, List<CheckResult>> resultCache;

  CandidateEvaluator(
      List<CheckConstraint> checks,
      CheckContext context,
      TableMetadata proposed,
      CandidateSnapshot candidate,
      ScanTaskReader reader,
      Map<List<?>, List<CheckResult>> resultCache) {
    this.checks = checks;
    this.context = context;
    this.proposed = proposed;
    this.candidate = candidate;
    this.reader = reader;
    this.resultCache = resultCache;
  }

  /** Evaluates all table assertions in one scan. */
  List<CheckResult> evaluateTableAssertions() {
    List<CheckConstraint> assertions = CheckScope.TABLE.selectChecks(checks);
    return assertions.isEmpty()
        ? List.of()
        : new CheckValidator(context).validateChecks(readTable(), assertions);
  }

  /**
   * Evaluates the other checks for a commit that adds the candidate snapshot.
   *
   * @param writtenRows null if the files were not written by gated tasks
   */
  List<CheckResult> evaluateWrite(@Nullable WrittenRows writtenRows) {
    List<FileScanTask> addedTasks =
        writtenRows == null
            ? candidate.planAddedFiles()
            : candidate.createTasks(writtenRows.addedFiles());
    List<DataFile> newRowFiles = writtenRows == null ? null : writtenRows.newRowFiles();
    NewRows newRows =
        NewRows.of(reader, newRowFiles == null ? addedTasks : candidate.createTasks(newRowFiles));
    List<CheckResult> results =
        evaluateRowsAndKeys(
            newRows, addedTasks, writtenRows == null ? Set.of() : writtenRows.distinctKeyNames());
    results.addAll(evaluateOnNewRows(CheckScope.EACH_WRITE.selectChecks(checks), newRows, context));
    return results;
  }

  /** Evaluates the other checks for a commit that moves a branch to an existing snapshot. */
  List<CheckResult> evaluatePublish() {
    List<FileScanTask> addedTasks = candidate.planAddedFiles();
    NewRows newRows =
        NewRows.of(reader, addedTasks).withoutCopies(reader, candidate.planRemovedFiles());
    List<CheckResult> results = evaluateRowsAndKeys(newRows, addedTasks, Set.of());
    List<CheckConstraint> assertions = CheckScope.EACH_WRITE.selectChecks(checks);
    for (Snapshot write : candidate.listNewSnapshots()) {
      if (!assertions.isEmpty() && addsOnlyNewRows(write)) {
        results.addAll(
            evaluateOnNewRows(
                assertions,
                NewRows.of(reader, candidate.createTasks(candidate.listAddedFiles(write))),
                context.withBaselines(BaselineHistory.loadBaselinesBefore(proposed, write))));
      }
    }
    return results;
  }

  /**
   * The files of a gated overwrite may contain copied rows. Its assertions were evaluated when it
   * was written, on the new rows only.
   */
  private static boolean addsOnlyNewRows(Snapshot snapshot) {
    return DataOperations.APPEND.equals(snapshot.operation())
        || (DataOperations.OVERWRITE.equals(snapshot.operation())
            && !SnapshotSummaryProperties.isGated(snapshot.summary()));
  }

  private List<CheckResult> evaluateRowsAndKeys(
      NewRows newRows, List<FileScanTask> addedTasks, Set<String> distinctKeyNames) {
    List<CheckResult> results = new ArrayList<>();
    for (CheckScope scope : List.of(CheckScope.CONDITION, CheckScope.FOREIGN_KEY)) {
      results.addAll(evaluateOnNewRows(scope.selectChecks(checks), newRows, context));
    }
    for (CheckConstraint key : CheckScope.UNIQUE_KEY.selectChecks(checks)) {
      results.addAll(evaluateKey(key, newRows, addedTasks, distinctKeyNames.contains(key.name())));
    }
    return results;
  }

  private List<CheckResult> evaluateOnNewRows(
      List<CheckConstraint> selectedChecks, NewRows newRows, CheckContext writeContext) {
    if (selectedChecks.isEmpty()) {
      return List.of();
    }
    if (selectedChecks.stream()
        .anyMatch(check ->
            check.body() instanceof CheckBody.ForeignKey key && context.isSelfReference(key))) {
      return new CheckValidator(writeContext.withSelfRows(List.of(readTable())))
          .validateChecks(newRows.rows(), selectedChecks);
    }
    return resultCache.computeIfAbsent(
        List.of(selectedChecks, writeContext.baselines(), computeTaskKeys(newRows.tasks())),
        key -> new CheckValidator(writeContext).validateChecks(newRows.rows(), selectedChecks));
  }

  /**
   * Evaluates a unique or primary key on the added files and on the existing files whose bounds
   * overlap the new keys.
   *
   * @param areNewKeysDistinct whether the writers have verified that the new keys are distinct and
   *     not null
   */
  private List<CheckResult> evaluateKey(
      CheckConstraint check,
      NewRows newRows,
      List<FileScanTask> addedTasks,
      boolean areNewKeysDistinct) {
    List<ColumnPath> columns = ((CheckBody.UniqueKey) check.body()).columns();
    Set<String> addedLocations =
        addedTasks.stream().map(task -> task.file().location()).collect(Collectors.toSet());
    List<FileScanTask> overlappingTasks =
        candidate
            .planFiles(KeyRangeFilter.createFilter(proposed.schema(), columns, newRows.getFiles()))
            .stream()
            .filter(task -> !addedLocations.contains(task.file().location()))
            .toList();
    long newRowCount = newRows.rowCount().getAsLong();
    if (newRowCount == 0 || (areNewKeysDistinct && overlappingTasks.isEmpty())) {
      return List.of(CheckResult.ofCounts(check, context.defaultAction(), newRowCount, 0));
    }
    List<FileScanTask> tasks =
        Stream.concat(addedTasks.stream(), overlappingTasks.stream()).toList();
    return resultCache.computeIfAbsent(
        List.of(check, computeTaskKeys(tasks)),
        key ->
            List.of(
                new CheckValidator(context)
                    .validateNewKeys(
                        newRows.rows(),
                        newRowCount,
                        reader.readTasks(tasks),
                        tasks.stream().mapToLong(task -> task.file().recordCount()).sum(),
                        check)));
  }

  private Dataset<Row> readTable() {
    return reader.readTasks(candidate.planFiles(Expressions.alwaysTrue()));
  }

  /** Returns a value that is equal for tasks that read the same rows. */
  private static Set<List<?>> computeTaskKeys(List<FileScanTask> tasks) {
    Set<List<?>> taskKeys = new HashSet<>();
    for (FileScanTask task : tasks) {
      taskKeys.add(
          List.of(
              task.file().location(), task.deletes().stream().map(ContentFile::location).toList()));
    }
    return taskKeys;
  }
}
