package io.arrowproof.write.ddl;

import io.arrowproof.sql.compat.JavaSparkPlan;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;

/** Runs an {@link ValidatingAlterTable} at execution time, so that EXPLAIN reads no rows. */
public final class ValidatingAlterTableExec extends JavaSparkPlan {
  private final ValidatingAlterTable command;

  public ValidatingAlterTableExec(ValidatingAlterTable command) {
    this.command = command;
  }

  @Override
  public InternalRow[] executeCollect() {
    command.executeCommand();
    return new InternalRow[0];
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return JavaSparkContext.fromSparkContext(sparkContext())
        .parallelize(List.of(executeCollect()))
        .rdd();
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(command);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return ScalaInterop.toSeq(List.of());
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return ScalaInterop.toSeq(List.of());
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return this;
  }
}
