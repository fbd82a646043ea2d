package io.arrowproof.sql.compat;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** Base class of a logical plan node written in Java. A leaf also implements {@code LeafNode}. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public abstract class JavaLogicalPlan extends LogicalPlan implements CaseClass, Serializable {
  /** Returns a copy with {@code children}, which are in the order of {@code children()}. */
  protected abstract LogicalPlan withChildren(List<LogicalPlan> children);

  public final LogicalPlan withNewChildrenInternal(
      scala.collection.IndexedSeq<LogicalPlan> children) {
    return withChildren(ScalaInterop.toList(children));
  }

  public final LogicalPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<LogicalPlan> children) {
    return withChildren(ScalaInterop.toList(children));
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return hasSameArguments(other);
  }

  @Override
  public final int hashCode() {
    return getConstructorArguments().hashCode();
  }
}
