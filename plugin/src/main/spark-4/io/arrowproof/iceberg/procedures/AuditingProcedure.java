package io.arrowproof.iceberg.procedures;

import io.arrowproof.iceberg.compat.GatedProcedure;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.spark.procedures.SparkProcedures;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Adapts {@link GatedProcedureCall} to Spark 4's procedure API. Iceberg's procedures are both
 * unbound and bound.
 */
record AuditingProcedure(SparkSession spark, GatedProcedure procedure, BoundProcedure delegate)
    implements UnboundProcedure, BoundProcedure {

  static UnboundProcedure of(
      SparkSession spark, GatedProcedure procedure, UnboundProcedure delegate) {
    return new AuditingProcedure(spark, procedure, (BoundProcedure) delegate);
  }

  @Override
  public Iterator<Scan> call(InternalRow arguments) {
    List<String> names = Arrays.stream(parameters()).map(ProcedureParameter::name).toList();
    return new GatedProcedureCall(
            procedure, delegate, new ProcedureArguments(spark, names, arguments))
        .runProcedure(
            (catalog, callArguments) ->
                ((BoundProcedure)
                        SparkProcedures.newBuilder(procedure.toString())
                            .withTableCatalog(catalog)
                            .build())
                    .call(callArguments),
            (columnName, count) -> List.<Scan>of(new CountScan(columnName, count)).iterator());
  }

  @Override
  public BoundProcedure bind(StructType inputType) {
    return this;
  }

  @Override
  public ProcedureParameter[] parameters() {
    return delegate.parameters();
  }

  @Override
  public boolean isDeterministic() {
    return delegate.isDeterministic();
  }

  @Override
  public String name() {
    return delegate.name();
  }

  @Override
  public String description() {
    return delegate.description();
  }

  private record CountScan(String columnName, long count) implements LocalScan {
    @Override
    public StructType readSchema() {
      return new StructType().add(columnName, DataTypes.LongType, false);
    }

    @Override
    public InternalRow[] rows() {
      return new InternalRow[] {new GenericInternalRow(new Object[] {count})};
    }
  }
}
