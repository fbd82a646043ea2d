package io.arrowproof.sql.compat;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** Base class of a physical plan node written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public abstract class JavaSparkPlan extends SparkPlan implements CaseClass, Serializable {
  /** Returns a copy with {@code children}, which are in the order of {@code children()}. */
  protected abstract SparkPlan withChildren(List<SparkPlan> children);

  public final SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> children) {
    return withChildren(ScalaInterop.toList(children));
  }

  public final SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children) {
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
