package io.arrowproof.sql.compat;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/** Executes a {@link DeferredJob}. Public only so that Catalyst can copy it. */
public final class DeferredScanExec extends JavaSparkPlan {
  static final class Strategy extends SparkStrategy {
    @Override
    public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
      return ScalaInterop.toSeq(
          plan instanceof DeferredRelation relation
              ? List.of(new DeferredScanExec(relation.getJob(), relation.output()))
              : List.of());
    }
  }

  private final DeferredJob job;
  private final scala.collection.immutable.List<Attribute> output;

  public DeferredScanExec(DeferredJob job, scala.collection.immutable.List<Attribute> output) {
    this.job = job;
    this.output = output;
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(job, output);
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return ScalaInterop.toSeq(List.of());
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return this;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return job.executeJob(session());
  }
}
