package io.arrowproof.iceberg.scan;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Level;
import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.iceberg.compat.SparkScanPlans;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.write.StreamSinkTag;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTableWithFilters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.WriteToDataSourceV2;

/**
 * Verifies the Iceberg metadata on which a gated statement depends: the entries of the files that
 * it reads, skips or deletes. It is a planner strategy that plans nothing, because only the
 * optimized plan has the final scans. This class does not link to Iceberg.
 */
@SuppressWarnings("deprecation") // Spark still plans each micro-batch as a WriteToDataSourceV2.
public final class ScanGuard extends SparkStrategy {
  /** On the target of a DELETE: its row-level plan, which a metadata-only delete discards. */
  private static final TreeNodeTag<LogicalPlan> ROW_LEVEL_PLAN =
      new TreeNodeTag<>("arrowproof.rowLevelDelete");

  private final SparkSession spark;

  private ScanGuard(SparkSession spark) {
    this.spark = spark;
  }

  public static void registerRules(SparkSessionExtensions extensions) {
    // Spark's OptimizeMetadataOnlyDeleteFromTable runs between these two rules.
    extensions.injectOptimizerRule(spark -> ScalaInterop.toRule(ScanGuard::tagRowLevelDelete));
    extensions.injectPreCBORule(
        spark -> ScalaInterop.toRule(new ScanGuard(spark)::verifyMetadataDelete));
    extensions.injectPlannerStrategy(ScanGuard::new);
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation target) {
      verifyWrite(write, target);
    } else if (plan instanceof WriteToDataSourceV2 microBatch) {
      StreamSinkTag.findSinkTable(plan)
          .flatMap(this::resolveMode)
          .ifPresent(mode -> verifySources(microBatch.query(), mode));
    }
    return ScalaInterop.toSeq(List.of());
  }

  private void verifyWrite(V2WriteCommand write, DataSourceV2Relation target) {
    Mode mode = resolveMode(SparkScanPlans.getTable(target)).orElse(null);
    if (mode == null) {
      return;
    }
    if (write instanceof OverwriteByExpression overwrite) {
      new DeleteFilterVerifier(spark, target, mode).requireExactOverwrite(overwrite);
    }
    verifySources(write.query(), mode);
  }

  private void verifySources(LogicalPlan query, Mode mode) {
    for (DataSourceV2ScanRelation scan : SparkScanPlans.listIcebergScans(query)) {
      SourceScanVerifier.verifyScan(spark, scan, mode);
    }
    if (query.isStreaming()) {
      SourceScanVerifier.verifyMicroBatches(spark, query, mode);
    }
  }

  private static LogicalPlan tagRowLevelDelete(LogicalPlan plan) {
    if (plan instanceof RowLevelWrite write
        && write.operation().command() == Command.DELETE
        && write.originalTable() instanceof DataSourceV2Relation target
        && IcebergClasses.isIcebergTable(target.table())) {
      target.setTagValue(ROW_LEVEL_PLAN, plan);
    }
    return plan;
  }

  /** Restores the row-level plan if a file that the metrics select has a row that must remain. */
  private LogicalPlan verifyMetadataDelete(LogicalPlan plan) {
    if (!(plan instanceof DeleteFromTableWithFilters delete
        && delete.table() instanceof DataSourceV2Relation target
        && target.getTagValue(ROW_LEVEL_PLAN).isDefined())) {
      return plan;
    }
    LogicalPlan rowLevelPlan = target.getTagValue(ROW_LEVEL_PLAN).get();
    target.unsetTagValue(ROW_LEVEL_PLAN);
    Mode mode = resolveMode(SparkScanPlans.getTable(target)).orElse(null);
    boolean isExact =
        mode == null
            || new DeleteFilterVerifier(spark, target, mode)
                .isExactDelete(((RowLevelWrite) rowLevelPlan).condition());
    return isExact ? plan : rowLevelPlan;
  }

  /** Empty unless {@code table} is an Iceberg table whose writes are validated. */
  private Optional<Mode> resolveMode(Table table) {
    var conf = spark.sessionState().conf();
    if (!IcebergClasses.isIcebergTable(table)
        || Settings.WRITE_LEVEL.getValue(conf, table.properties()) == Level.NONE) {
      return Optional.empty();
    }
    IcebergClasses.requireLinkedIceberg(table, table.name());
    boolean readsFiles = Settings.VERIFY_METADATA.getValue(conf, table.properties());
    return Optional.of(readsFiles ? Mode.FILES : Mode.MANIFESTS);
  }

  /** What is read to verify manifest entries. */
  enum Mode {
    /** Only the manifests, which show inverted bounds. */
    MANIFESTS,
    /** Also the footers and, where they are not conclusive, the values of the files. */
    FILES
  }
}
