package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.GatedProcedure;
import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedProcedure;
import org.apache.spark.sql.catalyst.analysis.UnresolvedProcedure;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/**
 * Replaces Iceberg's procedure in a CALL with an {@link AuditingProcedure}. Spark 4 executes a CALL
 * before custom resolution rules run, so this is a hint rule. It does not link to Iceberg.
 */
final class GateProceduresRule extends Rule<LogicalPlan> {
  private final SparkSession spark;

  private GateProceduresRule(SparkSession spark) {
    this.spark = spark;
  }

  static void registerRule(SparkSessionExtensions extensions) {
    extensions.injectHintResolutionRule(GateProceduresRule::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsUp(
        ScalaInterop.toPartialFunction(node ->
            node instanceof Call call && call.procedure() instanceof UnresolvedProcedure name
                ? call.withNewChildren(ScalaInterop.toSeq(List.of(resolveProcedure(name))))
                : node));
  }

  private LogicalPlan resolveProcedure(UnresolvedProcedure unresolved) {
    List<String> parts = ScalaInterop.toList(unresolved.nameParts());
    String name = parts.get(parts.size() - 1);
    if (Arrays.stream(GatedProcedure.values())
        .noneMatch(candidate -> candidate.name().equalsIgnoreCase(name))) {
      return unresolved;
    }
    // Uses the analyzer's lookup, so that every form of the name resolves as it does in Spark.
    var catalogAndIdentifier =
        spark.sessionState().analyzer().CatalogAndIdentifier().unapply(unresolved.nameParts());
    if (catalogAndIdentifier.isEmpty()
        || !(catalogAndIdentifier.get()._1() instanceof ProcedureCatalog catalog)) {
      return unresolved;
    }
    Identifier identifier = catalogAndIdentifier.get()._2();
    UnboundProcedure icebergProcedure;
    try {
      icebergProcedure = catalog.loadProcedure(identifier);
    } catch (RuntimeException e) {
      // The analyzer repeats the lookup and reports the error.
      return unresolved;
    }
    GatedProcedure gatedProcedure = GatedProcedure.of(icebergProcedure).orElse(null);
    if (gatedProcedure == null) {
      return unresolved;
    }
    IcebergClasses.requireLinkedIceberg(icebergProcedure, "in CALL " + String.join(".", parts));
    return new ResolvedProcedure(
        catalog, identifier, AuditingProcedure.of(spark, gatedProcedure, icebergProcedure));
  }
}
