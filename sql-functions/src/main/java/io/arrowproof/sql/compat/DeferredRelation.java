package io.arrowproof.sql.compat;

import java.util.List;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import scala.Option;
import scala.math.BigInt;

/** The logical plan of a {@link DeferredJob}. Public only so that Catalyst can copy it. */
public final class DeferredRelation extends JavaLogicalPlan
    implements LeafNode, MultiInstanceRelation {
  private final DeferredJob job;
  private final scala.collection.immutable.List<Attribute> output;

  public DeferredRelation(DeferredJob job, scala.collection.immutable.List<Attribute> output) {
    this.job = job;
    this.output = output;
  }

  DeferredJob getJob() {
    return job;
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
  public scala.collection.immutable.List<LogicalPlan> children() {
    return ScalaInterop.toSeq(List.of());
  }

  @Override
  protected LogicalPlan withChildren(List<LogicalPlan> children) {
    return this;
  }

  /** The size is unknown until the job runs. */
  @Override
  public Statistics computeStats() {
    BigInt size = BigInt.apply(conf().defaultSizeInBytes());
    return new Statistics(size, Option.empty(), AttributeMap$.MODULE$.empty(), false);
  }

  @Override
  public LogicalPlan newInstance() {
    return job.toPlan();
  }
}
