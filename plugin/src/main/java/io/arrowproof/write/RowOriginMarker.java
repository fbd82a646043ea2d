package io.arrowproof.write;

import io.arrowproof.sql.compat.JavaLogicalPlan;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A pass-through node that carries the {@link RowOrigin} of its rows from analysis to planning. It
 * also prevents the optimizer from evaluating or merging its parent projection.
 */
public final class RowOriginMarker extends JavaLogicalPlan {
  private final Expression origin;
  private final LogicalPlan child;

  public RowOriginMarker(Expression origin, LogicalPlan child) {
    this.origin = origin;
    this.child = child;
  }

  Expression getOrigin() {
    return origin;
  }

  LogicalPlan getChild() {
    return child;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return child.output().toList();
  }

  @Override
  public scala.collection.immutable.List<LogicalPlan> children() {
    return ScalaInterop.toSeq(List.of(child));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(origin, child);
  }

  @Override
  protected LogicalPlan withChildren(List<LogicalPlan> children) {
    return new RowOriginMarker(origin, children.get(0));
  }
}
