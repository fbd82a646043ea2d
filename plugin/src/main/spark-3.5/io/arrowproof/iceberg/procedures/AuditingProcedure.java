package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.GatedProcedure;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.spark.procedures.SparkProcedures;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Call;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.iceberg.catalog.Procedure;
import org.apache.spark.sql.connector.iceberg.catalog.ProcedureParameter;
import org.apache.spark.sql.types.StructType;

/** Adapts {@link GatedProcedureCall} to the procedure API that Iceberg defines for Spark 3.5. */
record AuditingProcedure(SparkSession spark, GatedProcedure procedure, Procedure delegate)
    implements Procedure {

  static LogicalPlan replaceProcedure(
      LogicalPlan node, SparkSession spark, GatedProcedure procedure) {
    Call call = (Call) node;
    return new Call(new AuditingProcedure(spark, procedure, call.procedure()), call.args());
  }

  @Override
  public InternalRow[] call(InternalRow arguments) {
    List<String> names = Arrays.stream(parameters()).map(ProcedureParameter::name).toList();
    return new GatedProcedureCall(
            procedure, delegate, new ProcedureArguments(spark, names, arguments))
        .runProcedure(
            (catalog, callArguments) ->
                SparkProcedures.newBuilder(procedure.toString())
                    .withTableCatalog(catalog)
                    .build()
                    .call(callArguments),
            (column, count) -> new InternalRow[] {new GenericInternalRow(new Object[] {count})});
  }

  @Override
  public ProcedureParameter[] parameters() {
    return delegate.parameters();
  }

  @Override
  public StructType outputType() {
    return delegate.outputType();
  }

  @Override
  public String description() {
    return delegate.description();
  }
}
