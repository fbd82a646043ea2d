package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.SupportsDeleteV2;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.DeleteFromTableExec;
import org.apache.spark.sql.execution.datasources.v2.TruncateTableExec;

/**
 * Validates the commit of TRUNCATE and of a DELETE that only removes entire files. Neither has a
 * write for the gate to wrap. This class does not link to Iceberg.
 */
public final class MetadataDeleteGate extends ColumnarRule {
  private final SparkSession spark;

  private MetadataDeleteGate(SparkSession spark) {
    this.spark = spark;
  }

  public static void registerRule(SparkSessionExtensions extensions) {
    extensions.injectColumnar(MetadataDeleteGate::new);
  }

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return ScalaInterop.toRule(
        plan -> plan.transformUp(ScalaInterop.toPartialFunction(this::gateDelete)));
  }

  private SparkPlan gateDelete(SparkPlan node) {
    if (!(node instanceof DeleteFromTableExec || node instanceof TruncateTableExec)
        || !(node.productElement(0) instanceof SupportsDeleteV2 table)
        || !IcebergClasses.isIcebergTable(table)) {
      return node;
    }
    try {
      IcebergClasses.requireLinkedIceberg(table, table.name());
    } catch (IllegalStateException e) {
      if (CheckProperties.getDefinitions(table.properties()).isEmpty()) {
        return node;
      }
      throw e;
    }
    return CaseClasses.replaceArgument(node, 0, MetadataDelete.wrapTable(spark, table, node));
  }
}
