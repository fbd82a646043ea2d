package io.arrowproof.iceberg.scan;

import static java.util.stream.Collectors.partitioningBy;

import io.arrowproof.iceberg.audit.AuditableIcebergTable;
import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.SparkScanPlans;
import io.arrowproof.iceberg.scan.ScanGuard.Mode;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.tables.iceberg.Manifests;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.ExpressionUtil;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.spark.SparkV2Filters;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/**
 * Verifies a metadata-only DELETE or an overwrite by filter. Both delete each file whose metrics
 * imply that all of its rows match, and read none.
 */
public final class DeleteFilterVerifier {
  private static final String BRANCH_OPTION = "branch";

  /** On the target of a verified statement. */
  private static final TreeNodeTag<CommitInterceptor.Hook> COMMIT_HOOK =
      new TreeNodeTag<>("arrowproof.deleteCommitHook");

  private final DataSourceV2Relation target;
  private final SparkTable sparkTable;
  private final List<Attribute> targetColumns;
  private final Table table;
  private final SnapshotEntries entries;
  private final boolean caseSensitive;

  DeleteFilterVerifier(SparkSession spark, DataSourceV2Relation target, Mode mode) {
    this.target = target;
    this.sparkTable = (SparkTable) target.table();
    this.targetColumns = ScalaInterop.toList(target.output());
    this.table = sparkTable.table();
    this.entries = new SnapshotEntries(spark, table, mode);
    this.caseSensitive = spark.sessionState().conf().caseSensitiveAnalysis();
  }

  /**
   * Returns the hook that verifies the files which other writers commit after the statement on
   * {@code target} was planned; null if the statement does not depend on metrics.
   */
  public static CommitInterceptor.@Nullable Hook findCommitHook(LogicalPlan target) {
    var hook = target.getTagValue(COMMIT_HOOK);
    return hook.isDefined() ? hook.get() : null;
  }

  /**
   * Whether deleting by metrics removes exactly the rows that match {@code condition}. Throws if a
   * row-level delete would also be incorrect.
   */
  boolean isExactDelete(Expression condition) {
    if (condition.references().isEmpty()) {
      return true;
    }
    Snapshot snapshot = loadBranchHead(null);
    List<FileCheck> checks = planChecks(condition, snapshot);
    registerCommitHook(condition, snapshot, checks);
    Map<Boolean, List<FileCheck>> checksByIsDeleted =
        checks.stream().collect(partitioningBy(DeletedFileCheck.class::isInstance));
    entries.requirePassingChecks(checksByIsDeleted.getOrDefault(false, List.of()));
    return entries.findFailure(checksByIsDeleted.getOrDefault(true, List.of())) == null;
  }

  /** An overwrite has no row-level alternative, so this throws unless it is exact. */
  void requireExactOverwrite(OverwriteByExpression overwrite) {
    Expression condition = overwrite.deleteExpr();
    if (condition.references().isEmpty()) {
      return;
    }
    var branchOption = overwrite.writeOptions().get(BRANCH_OPTION);
    Snapshot snapshot = loadBranchHead(branchOption.isDefined() ? branchOption.get() : null);
    List<FileCheck> checks = planChecks(condition, snapshot);
    entries.requirePassingChecks(checks);
    registerCommitHook(condition, snapshot, checks);
  }

  /** Each commit attempt applies the filter to the branch head of that moment. */
  private void registerCommitHook(
      Expression condition, @Nullable Snapshot verifiedSnapshot, List<FileCheck> checks) {
    Long verifiedId = verifiedSnapshot == null ? null : verifiedSnapshot.snapshotId();
    Set<String> matchingLocations =
        checks.stream()
            .filter(DeletedFileCheck.class::isInstance)
            .map(check -> check.file().location())
            .collect(Collectors.toSet());
    target.setTagValue(
        COMMIT_HOOK,
        (base, proposed) -> {
          Snapshot snapshot = CommitInterceptor.findNewSnapshot(base, proposed);
          Long parentId = snapshot == null ? null : snapshot.parentId();
          if (parentId != null && !parentId.equals(verifiedId)) {
            entries.requirePassingChecks(
                planChecks(condition, base.snapshot(parentId)).stream()
                    .filter(check ->
                        !(check instanceof DeletedFileCheck
                            && matchingLocations.contains(check.file().location())))
                    .toList());
          }
          return proposed;
        });
  }

  /** The commit applies the filter to the latest snapshot, not to the one that Spark resolved. */
  private @Nullable Snapshot loadBranchHead(@Nullable String branchOption) {
    table.refresh();
    return branchOption != null && table.refs().containsKey(branchOption)
        ? table.snapshot(branchOption)
        : AuditableIcebergTable.getBranchHead(sparkTable);
  }

  private List<FileCheck> planChecks(Expression condition, @Nullable Snapshot snapshot) {
    var icebergFilter =
        SparkScanPlans.translateConjuncts(condition).stream()
            .map(SparkV2Filters::convert)
            .filter(Objects::nonNull)
            .reduce(Expressions.alwaysTrue(), Expressions::and);
    if (ExpressionUtil.selectsPartitions(icebergFilter, table, caseSensitive)) {
      return List.of();
    }
    ScanFilter filter = new ScanFilter(table.schema(), icebergFilter, caseSensitive);
    // A reference in the condition can differ in case from its column's name.
    List<Attribute> columns =
        targetColumns.stream().filter(condition.references()::contains).toList();
    List<ExprId> columnIds = columns.stream().map(Attribute::exprId).toList();
    Schema projection =
        new Schema(
            columns.stream()
                .map(column -> table.schema().asStruct().field(column.name()))
                .toList());
    Expression boundCondition =
        condition.transformUp(
            ScalaInterop.toPartialFunction(node ->
                node instanceof Attribute column
                    ? new BoundReference(
                        columnIds.indexOf(column.exprId()), column.dataType(), true)
                    : node));
    return entries.planChecks(
        snapshot,
        filter,
        file ->
            file instanceof DataFile dataFile
                    && !filter.mustMatchPartition(file, Manifests.getSpec(table, file))
                    && filter.mustMatchMetrics(file)
                ? new DeletedFileCheck(dataFile.copyWithoutStats(), projection, boundCondition)
                : null);
  }
}
