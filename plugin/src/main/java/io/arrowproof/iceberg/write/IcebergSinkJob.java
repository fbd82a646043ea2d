package io.arrowproof.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.iceberg.compat.SnapshotSummaryProperties;
import io.arrowproof.iceberg.quarantine.QuarantineWrite;
import io.arrowproof.iceberg.quarantine.Reconciler;
import io.arrowproof.iceberg.quarantine.StagedFile;
import io.arrowproof.iceberg.scan.DeleteFilterVerifier;
import io.arrowproof.iceberg.write.IcebergSinkTask.Output;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.PlannedWrite;
import io.arrowproof.write.Sink;
import io.arrowproof.write.WriteTarget.Kind;
import io.arrowproof.write.WriteValidationResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWrite;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits or aborts one gated write to an Iceberg table, together with its quarantine batch. */
final class IcebergSinkJob implements Sink.Job<Output> {
  private static final Logger LOG = LoggerFactory.getLogger(IcebergSinkJob.class);

  private final Table table;
  private final PlannedWrite plan;
  private final BatchWrite delegate;
  private final @Nullable QuarantineWrite quarantineWrite;
  private final List<CheckConstraint> commitChecks;
  private final boolean stagesNewRows;
  private final CommitInterceptor.@Nullable Hook overwriteVerifier;
  private @Nullable CommitCheckValidator commitValidator;

  private boolean isBatchPrepared;

  /** True from the first commit attempt, unless the commit is known to have failed. */
  private boolean mayBeCommitted;

  IcebergSinkJob(Table table, PlannedWrite plan, BatchWrite delegate) {
    this.table = table;
    this.plan = plan;
    this.delegate = delegate;
    this.quarantineWrite =
        plan.isQuarantining()
            ? QuarantineWrite.createWrite(
                table,
                requireNonNull(plan.policy().quarantineTable()),
                plan.rowType(),
                delegate instanceof MicroBatchWrite)
            : null;
    LogicalPlan relation = plan.target().relation();
    this.overwriteVerifier =
        relation != null && plan.target().kind() == Kind.OVERWRITE
            ? DeleteFilterVerifier.findCommitHook(relation)
            : null;
    boolean isDelete = plan.target().kind() == Kind.DELETE;
    this.commitChecks =
        plan.checks().stream()
            .filter(check ->
                isDelete ? CheckScope.TABLE.contains(check) : !CheckScope.CONDITION.contains(check))
            .toList();
    this.stagesNewRows =
        plan.target().isCopyOnWrite()
            && !commitChecks.stream().allMatch(CheckScope.TABLE::contains);
    if (stagesNewRows && !(table.encryption() instanceof PlaintextEncryptionManager)) {
      throw new IllegalStateException(
          "Table %s is encrypted, so its keys and per-write assertions require merge-on-read for %s"
              .formatted(plan.getTableName(), plan.target().kind()));
    }
  }

  @Override
  public Sink.TaskFactory<Output> createTaskFactory(DataWriterFactory delegateFactory) {
    return new IcebergSinkTask.Factory(
        IcebergInternals.getTableBroadcast(delegateFactory),
        plan.policy(),
        plan.rowType(),
        quarantineWrite,
        commitChecks,
        stagesNewRows);
  }

  @Override
  public Map<String, String> reloadProperties() {
    table.refresh();
    return table.properties();
  }

  @Override
  public void commitJob(
      List<Output> outputs, WriteValidationResult result, Runnable delegateCommit) {
    Map<String, String> summary =
        new HashMap<>(
            SnapshotSummaryProperties.of(
                plan.policy().level(), result.getRowCount(), result.getInvalidRowCount()));
    List<StagedFile> stagedFiles = collectFiles(outputs, Output::quarantinedRows);
    QuarantineWrite quarantineBatch = stagedFiles.isEmpty() ? null : quarantineWrite;
    if (quarantineBatch != null) {
      summary.putAll(quarantineBatch.getSummaryProperties());
    }
    Runnable commitAction =
        () -> SnapshotSummaryProperties.commitWithProperties(summary, delegateCommit);
    mayBeCommitted = true;
    try {
      if (quarantineBatch == null
          && overwriteVerifier == null
          && commitChecks.isEmpty()
          && !plan.recordsResults()) {
        commitAction.run();
      } else {
        commitWithHook(outputs, quarantineBatch, commitAction);
      }
    } catch (RuntimeException e) {
      mayBeCommitted &= !(e instanceof CleanableFailure);
      throw e;
    }
    deleteNewRowFiles(outputs);
    if (plan.target().kind().isSelfCommitting()) {
      Reconciler.reconcileAfterCommit(plan.spark(), table, quarantineBatch, stagedFiles);
    }
  }

  private void commitWithHook(
      List<Output> outputs, @Nullable QuarantineWrite quarantineBatch, Runnable commitAction) {
    CommitCheckValidator validator =
        new CommitCheckValidator(
            plan.spark(),
            getCanonicalName(),
            ((HasTableOperations) table).operations(),
            plan.policy().onFailure(),
            commitChecks);
    commitValidator = validator;
    WrittenRows writtenRows = describeRows(outputs);
    CommitInterceptor.runWithHook(
        table,
        (base, proposed) -> {
          Snapshot snapshot = CommitInterceptor.findNewSnapshot(base, proposed);
          if (snapshot == null) {
            return proposed;
          }
          // The base lacks the snapshot, so no earlier attempt has succeeded.
          mayBeCommitted = false;
          if (overwriteVerifier != null) {
            overwriteVerifier.beforeCommit(base, proposed);
          }
          TableMetadata metadata = validator.validateNewSnapshot(base, proposed, writtenRows);
          if (quarantineBatch != null) {
            prepareBatchOnce(quarantineBatch, outputs);
            metadata = quarantineBatch.markBatchPending(metadata, snapshot);
          }
          mayBeCommitted = true;
          return metadata;
        },
        hookedTable -> IcebergInternals.commitWithTable(delegate, hookedTable, commitAction));
    // Iceberg skips an empty dynamic overwrite, and a replayed micro-batch.
    if (!validator.hasValidatedSnapshot()
        && writtenRows.addedFiles().isEmpty()
        && !(delegate instanceof MicroBatchWrite)) {
      mayBeCommitted = false;
      validator.validateEmptyWrite(table);
    }
  }

  /** Runs after the validation, so that a rejected write does not create the quarantine table. */
  private void prepareBatchOnce(QuarantineWrite batch, List<Output> outputs) {
    if (!isBatchPrepared) {
      batch.prepareCommit(plan.spark(), table, collectFiles(outputs, Output::quarantinedRows));
      isBatchPrepared = true;
    }
  }

  private WrittenRows describeRows(List<Output> outputs) {
    List<DataFile> addedFiles =
        streamWrittenFiles(outputs)
            .filter(file -> file.content() == FileContent.DATA)
            .map(DataFile.class::cast)
            .toList();
    if (stagesNewRows) {
      return new WrittenRows(addedFiles, collectFiles(outputs, Output::newRows), Set.of());
    }
    List<KeyOrderTracker> trackers =
        outputs.stream().flatMap(output -> output.keyTrackers().stream()).toList();
    return new WrittenRows(addedFiles, null, KeyOrderTracker.findDistinctKeys(trackers));
  }

  /** The relation's name may end with a branch, and a staged table's own name has no catalog. */
  private TableName getCanonicalName() {
    return plan.target().kind() == Kind.STAGED
        ? plan.sink().getName()
        : IcebergTableNames.resolveTableName(plan.spark(), table);
  }

  @Override
  public Sink.Outcome getOutcome() {
    return commitValidator == null
        ? new Sink.Outcome(getCanonicalName(), false, null, List.of())
        : commitValidator.getOutcome();
  }

  /** Iceberg itself does not delete the files of a job that fails before its commit. */
  @Override
  public void abortJob(List<Output> outputs) {
    deleteNewRowFiles(outputs);
    if (mayBeCommitted) {
      return;
    }
    List<String> writtenLocations =
        streamWrittenFiles(outputs).map(ContentFile::location).distinct().toList();
    deleteFiles(writtenLocations);
    if (quarantineWrite != null) {
      quarantineWrite.discardFiles(table, collectFiles(outputs, Output::quarantinedRows));
    }
  }

  private void deleteNewRowFiles(List<Output> outputs) {
    List<String> locations =
        collectFiles(outputs, Output::newRows).stream().map(ContentFile::location).toList();
    deleteFiles(locations);
  }

  /**
   * Deletes the temporary files of {@code outputs}. Logs a failure instead of throwing.
   * CatalogUtil's equivalent is private in Iceberg 1.10.
   */
  private void deleteFiles(List<String> locations) {
    Tasks.foreach(locations)
        .executeWith(ThreadPools.getWorkerPool())
        .suppressFailureWhenFinished()
        .onFailure((location, e) -> LOG.warn("Cannot delete uncommitted file {}", location, e))
        .run(table.io()::deleteFile);
  }

  private static Stream<ContentFile<?>> streamWrittenFiles(List<Output> outputs) {
    return outputs.stream()
        .flatMap(output -> IcebergInternals.getWrittenFiles(output.delegateMessage()).stream());
  }

  private static <F> List<F> collectFiles(
      List<Output> outputs, Function<Output, @Nullable F> getFile) {
    return outputs.stream().map(getFile).filter(Objects::nonNull).toList();
  }
}
