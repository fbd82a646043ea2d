package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.sql.compat.InterceptingProxy;
import io.arrowproof.sql.compat.TableName;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManageSnapshots;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.CreateOrReplaceBranchExec;
import org.jspecify.annotations.Nullable;

/** Provides Iceberg's commands with tables whose commits are audited. */
final class AuditingTables {
  private AuditingTables() {}

  /** Null for a missing or read-only table, which Iceberg then reports. */
  static @Nullable BaseTable loadBaseTable(TableCatalog catalog, Identifier identifier) {
    try {
      return catalog.loadTable(identifier) instanceof SparkTable sparkTable
              && sparkTable.table() instanceof BaseTable table
          ? table
          : null;
    } catch (NoSuchTableException e) {
      return null;
    }
  }

  /** Returns a view of {@code table} that audits the files added by each branch update. */
  static BaseTable wrapForPublishing(CommitFileValidator validator, BaseTable table) {
    return new BaseTable(
        new AuditingTableOperations(validator, table.operations()), table.name(), table.reporter());
  }

  /** Returns a proxy of {@code catalog} that loads {@code table} for every identifier. */
  static TableCatalog createSingleTableCatalog(TableCatalog catalog, Table table) {
    return InterceptingProxy.createProxy(
        TableCatalog.class,
        catalog,
        Map.of("loadTable", (delegateCall, arguments) -> IcebergInternals.createSparkTable(table)));
  }

  /**
   * Creating a branch other than main is not gated: it is how a user inspects a staged snapshot.
   */
  static SparkPlan gateBranchCommand(SparkSession spark, SparkPlan node) {
    CreateOrReplaceBranchExec command = (CreateOrReplaceBranchExec) node;
    boolean isPublishing = command.replace() || command.branch().equals(SnapshotRef.MAIN_BRANCH);
    BaseTable table = isPublishing ? loadBaseTable(command.catalog(), command.ident()) : null;
    if (table == null) {
      return node;
    }
    CommitFileValidator validator =
        new CommitFileValidator(
            spark, TableName.of(command.catalog(), command.ident()), "REPLACE BRANCH", false);
    return new CreateOrReplaceBranchExec(
        createSingleTableCatalog(command.catalog(), wrapForPublishing(validator, table)),
        command.ident(),
        command.branch(),
        command.branchOptions(),
        command.create(),
        command.replace(),
        command.ifNotExists());
  }

  static void cherryPickSnapshot(SparkSession spark, ResolvedTable target, long snapshotId) {
    manageSnapshots(spark, target, "cherry-pick").cherrypick(snapshotId).commit();
  }

  static void setCurrentSnapshot(SparkSession spark, ResolvedTable target, long snapshotId) {
    manageSnapshots(spark, target, "set current snapshot").setCurrentSnapshot(snapshotId).commit();
  }

  private static ManageSnapshots manageSnapshots(
      SparkSession spark, ResolvedTable target, String command) {
    TableName tableName = TableName.of(target.catalog(), target.identifier());
    BaseTable table = Objects.requireNonNull(loadBaseTable(target.catalog(), target.identifier()));
    return wrapForPublishing(new CommitFileValidator(spark, tableName, command, false), table)
        .manageSnapshots();
  }
}
