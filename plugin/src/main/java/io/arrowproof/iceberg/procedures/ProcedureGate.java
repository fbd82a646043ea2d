package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Gates the data that enters a table without a write: imports, and the publishing of staged
 * snapshots. This class does not link to Iceberg.
 */
public final class ProcedureGate {
  private static final String CHERRY_PICK_PROPERTY = "cherry-pick-snapshot-id";
  private static final String CURRENT_SNAPSHOT_PROPERTY = "current-snapshot-id";

  private ProcedureGate() {}

  public static void registerRules(SparkSessionExtensions extensions) {
    GateProceduresRule.registerRule(extensions);
    // Iceberg's planner strategy has precedence, so its command is replaced after planning.
    extensions.injectColumnar(spark ->
        new ColumnarRule() {
          @Override
          public Rule<SparkPlan> preColumnarTransitions() {
            return new Rule<>() {
              @Override
              public SparkPlan apply(SparkPlan plan) {
                return plan.transformUp(
                    ScalaInterop.toPartialFunction(node -> gateBranchCommand(spark, node)));
              }
            };
          }
        });
  }

  private static SparkPlan gateBranchCommand(SparkSession spark, SparkPlan node) {
    if (!IcebergClasses.isInstance(node, IcebergClasses.BRANCH_COMMAND)) {
      return node;
    }
    IcebergClasses.requireLinkedIceberg(node, String.valueOf(node.productElement(1)));
    return AuditingTables.gateBranchCommand(spark, node);
  }

  /**
   * Audits and applies the snapshot change that an ALTER TABLE requests through a reserved
   * property. As in Iceberg, it is committed before the other changes.
   *
   * @return the remaining changes
   */
  public static List<TableChange> applySnapshotProperty(
      SparkSession spark, ResolvedTable target, List<TableChange> changes) {
    List<TableChange> snapshotChanges =
        changes.stream()
            .filter(change ->
                setsProperty(change, CHERRY_PICK_PROPERTY)
                    || setsProperty(change, CURRENT_SNAPSHOT_PROPERTY))
            .toList();
    if (snapshotChanges.isEmpty()) {
      return changes;
    }
    if (snapshotChanges.size() > 1) {
      throw new IllegalArgumentException(
          "Cannot set more than one of %s and %s in a statement"
              .formatted(CHERRY_PICK_PROPERTY, CURRENT_SNAPSHOT_PROPERTY));
    }
    TableChange change = snapshotChanges.get(0);
    long snapshotId = Long.parseLong(((TableChange.SetProperty) change).value());
    IcebergClasses.requireLinkedIceberg(target.table(), target.name());
    if (setsProperty(change, CHERRY_PICK_PROPERTY)) {
      AuditingTables.cherryPickSnapshot(spark, target, snapshotId);
    } else {
      AuditingTables.setCurrentSnapshot(spark, target, snapshotId);
    }
    return changes.stream().filter(candidate -> !candidate.equals(change)).toList();
  }

  private static boolean setsProperty(TableChange change, String property) {
    return change instanceof TableChange.SetProperty setProperty
        && setProperty.property().equalsIgnoreCase(property);
  }
}
