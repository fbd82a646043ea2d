package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.GatedProcedure;
import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Replaces Iceberg's procedure in a CALL with an {@link AuditingProcedure}. On Spark 3.5 the CALL
 * node is an Iceberg class, so it is matched by name: this class does not link to Iceberg.
 */
final class GateProceduresRule extends Rule<LogicalPlan> {
  private final SparkSession spark;

  private GateProceduresRule(SparkSession spark) {
    this.spark = spark;
  }

  static void registerRule(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(GateProceduresRule::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(ScalaInterop.toPartialFunction(this::gateCall));
  }

  private LogicalPlan gateCall(LogicalPlan node) {
    GatedProcedure gatedProcedure =
        IcebergClasses.isInstance(node, IcebergClasses.CALL_COMMAND)
            ? GatedProcedure.of(node.productElement(0)).orElse(null)
            : null;
    if (gatedProcedure == null) {
      return node;
    }
    IcebergClasses.requireLinkedIceberg(node, "in CALL " + gatedProcedure);
    return AuditingProcedure.replaceProcedure(node, spark, gatedProcedure);
  }
}
