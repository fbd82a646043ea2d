package io.arrowproof.iceberg.quarantine;

import io.arrowproof.iceberg.compat.IcebergClasses;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.FunctionDescriptor;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The table function that commits pending quarantine batches. Like a CALL, it runs during analysis.
 * This class does not link to Iceberg.
 */
public final class ReconcileFunction {
  private static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "arrowproof_reconcile",
          "arrowproof_reconcile(table) - Appends the rows that interrupted writes have staged"
              + " to the table's quarantine table. Returns a row for each staged batch.",
          "> SELECT * FROM arrowproof_reconcile('lake.db.orders');");

  private static final StructType OUTPUT_SCHEMA =
      new StructType()
          .add("batch", DataTypes.StringType)
          .add("status", DataTypes.StringType)
          .add("source_snapshot_id", DataTypes.LongType)
          .add("row_count", DataTypes.LongType);

  private ReconcileFunction() {}

  public static void registerFunction(SparkSessionExtensions extensions) {
    DESCRIPTOR.injectTableFunction(extensions, ReconcileFunction::reconcileTable);
  }

  private static LogicalPlan reconcileTable(List<Expression> arguments) {
    if (arguments.size() != 1
        || !arguments.get(0).foldable()
        || !(arguments.get(0).eval(null) instanceof UTF8String tableName)) {
      throw AnalysisErrors.throwError(
          DESCRIPTOR.name() + " requires one argument: a table name as a constant string");
    }
    SparkSession spark = SparkSession.active();
    Table table = loadTable(spark, tableName.toString());
    IcebergClasses.requireLinkedIceberg(table, tableName.toString());
    List<Row> rows =
        Reconciler.reconcileAllBatches(spark, table).stream()
            .map(ReconcileFunction::toRow)
            .toList();
    return spark.createDataFrame(rows, OUTPUT_SCHEMA).queryExecution().analyzed();
  }

  private static Table loadTable(SparkSession spark, String tableName) {
    List<LogicalPlan> leaves =
        ScalaInterop.toList(spark.table(tableName).queryExecution().analyzed().collectLeaves());
    if (leaves.size() == 1
        && leaves.get(0) instanceof DataSourceV2Relation relation
        && IcebergClasses.isIcebergTable(relation.table())) {
      return relation.table();
    }
    throw AnalysisErrors.throwError(
        DESCRIPTOR.name() + ": " + tableName + " is not an Iceberg table");
  }

  private static Row toRow(Reconciler.BatchResult result) {
    String status = result.status().name().toLowerCase(Locale.ROOT);
    return RowFactory.create(result.batchId(), status, result.snapshotId(), result.rowCount());
  }
}
