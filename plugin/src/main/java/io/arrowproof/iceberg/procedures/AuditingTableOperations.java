package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.SnapshotSummaryProperties;
import io.arrowproof.iceberg.write.CommitCheckValidator;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.write.WritePolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Audits the files that a commit adds to a branch. It audits the metadata that is committed, so the
 * published snapshot is the audited one even if the source branch advances concurrently.
 */
final class AuditingTableOperations implements TableOperations {
  /** The inputs of an audit, whose result a retried commit reuses. */
  private record AuditKey(
      WritePolicy policy, int schemaId, @Nullable Long baseSnapshotId, long snapshotId) {}

  private final CommitFileValidator validator;
  private final TableOperations delegate;
  private final Map<AuditKey, AuditSummary> summariesByKey = new HashMap<>();
  private boolean isCommitAttempted;

  AuditingTableOperations(CommitFileValidator validator, TableOperations delegate) {
    this.validator = validator;
    this.delegate = delegate;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata proposed) {
    WritePolicy policy = validator.resolvePolicy(proposed.properties()).orElse(null);
    if (policy == null) {
      commitToDelegate(base, proposed);
      return;
    }
    CommitCheckValidator checkValidator =
        CommitCheckValidator.forFiles(validator.spark(), validator.tableName(), delegate, policy);
    checkValidator.commitAndRecordResults(
        validator.command(), () -> validateAndCommit(base, proposed, policy, checkValidator));
  }

  private void validateAndCommit(
      TableMetadata base,
      TableMetadata proposed,
      WritePolicy policy,
      CommitCheckValidator checkValidator) {
    List<String> branches = findUpdatedBranches(base, proposed);
    Map<String, String> summaryProperties = new HashMap<>();
    Map<Long, AuditSummary> summariesByHead = new HashMap<>();
    for (String branch : branches) {
      AuditSummary summary = validateBranchUpdate(policy, base, proposed, branch);
      summaryProperties.putAll(
          SnapshotSummaryProperties.of(
              policy.level(), summary.rowCount(), summary.invalidRowCount()));
      Snapshot head = proposed.snapshot(proposed.ref(branch).snapshotId());
      summariesByHead.put(head.snapshotId(), summary);
      summaryProperties.putAll(
          checkValidator.validateBranchUpdate(
              proposed,
              getPreviousHead(base, branch),
              head,
              base.snapshot(head.snapshotId()) == null));
    }

    // Iceberg aborts a branch update after any concurrent commit, which the audit's duration makes
    // likely. So the update is applied to the latest metadata unless the audit's inputs changed.
    TableMetadata refreshedMetadata = delegate.refresh();
    boolean addsSnapshot =
        proposed.changes().stream().anyMatch(MetadataUpdate.AddSnapshot.class::isInstance);
    if ((addsSnapshot && refreshedMetadata.lastSequenceNumber() != base.lastSequenceNumber())
        || refreshedMetadata.currentSchemaId() != base.currentSchemaId()
        || !validator.resolvePolicy(refreshedMetadata.properties()).equals(Optional.of(policy))
        || branches.stream()
            .anyMatch(branchName ->
                !Objects.equals(refreshedMetadata.ref(branchName), base.ref(branchName)))) {
      throw new CommitFailedException(
          "Table %s changed while %s was audited. Nothing was committed",
          validator.tableName(), validator.command());
    }
    commitToDelegate(
        refreshedMetadata,
        CommitInterceptor.reapplyChanges(base, proposed, refreshedMetadata, summaryProperties));
    summariesByHead.forEach((snapshotId, summary) ->
        validator.recordResults(
            proposed.properties(), summary, ResultsTable.Outcome.COMMITTED, snapshotId));
  }

  private void commitToDelegate(TableMetadata base, TableMetadata metadata) {
    isCommitAttempted = true;
    delegate.commit(base, metadata);
  }

  /** Excludes a branch that is set to one of its ancestors, since a rollback is not gated. */
  private static List<String> findUpdatedBranches(TableMetadata base, TableMetadata proposed) {
    return proposed.refs().entrySet().stream()
        .filter(ref -> ref.getValue().isBranch())
        .filter(ref -> {
          SnapshotRef previousRef = base.ref(ref.getKey());
          return previousRef == null
              || !SnapshotUtil.isAncestorOf(
                  previousRef.snapshotId(), ref.getValue().snapshotId(), base::snapshot);
        })
        .map(Map.Entry::getKey)
        .toList();
  }

  /** A new branch is compared with main. */
  private static @Nullable Snapshot getPreviousHead(TableMetadata base, String branch) {
    SnapshotRef previousRef = base.ref(branch);
    return previousRef == null ? base.currentSnapshot() : base.snapshot(previousRef.snapshotId());
  }

  private AuditSummary validateBranchUpdate(
      WritePolicy policy, TableMetadata base, TableMetadata proposed, String branch) {
    Snapshot baseSnapshot = getPreviousHead(base, branch);
    Snapshot headSnapshot = proposed.snapshot(proposed.ref(branch).snapshotId());
    // A cherry-pick's new snapshot adds the same files, whichever its parent is.
    boolean isNewSnapshot = base.snapshot(headSnapshot.snapshotId()) == null;
    Long baseSnapshotId = isNewSnapshot || baseSnapshot == null ? null : baseSnapshot.snapshotId();
    Table table =
        new BaseTable(
            isNewSnapshot
                ? new StaticTableOperations(proposed, io(), locationProvider())
                : delegate,
            validator.tableName().toString());
    return summariesByKey.computeIfAbsent(
        new AuditKey(policy, proposed.currentSchemaId(), baseSnapshotId, headSnapshot.snapshotId()),
        key ->
            validator.validateFiles(
                table, policy, audit -> audit.auditSnapshot(baseSnapshot, headSnapshot)));
  }

  /**
   * Lets Iceberg delete the manifests of a rejected cherry-pick. Publishing commits through a
   * transaction, which calls this method after the failure.
   */
  @Override
  public boolean requireStrictCleanup() {
    return isCommitAttempted && delegate.requireStrictCleanup();
  }

  @Override
  public TableMetadata current() {
    return delegate.current();
  }

  @Override
  public TableMetadata refresh() {
    return delegate.refresh();
  }

  @Override
  public FileIO io() {
    return delegate.io();
  }

  @Override
  public EncryptionManager encryption() {
    return delegate.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return delegate.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return delegate.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return delegate.temp(uncommitted);
  }

  @Override
  public long newSnapshotId() {
    return delegate.newSnapshotId();
  }
}
