package io.arrowproof.sql.compat;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Base class of an expression written in Java. */
@SuppressWarnings("MissingOverride") // Each Scala version overrides one withNewChildrenInternal.
public abstract class JavaExpression extends Expression implements CaseClass, Serializable {
  /** Returns a copy with {@code children}, which are in the order of {@code children()}. */
  protected abstract Expression withChildren(List<Expression> children);

  public final Expression withNewChildrenInternal(
      scala.collection.IndexedSeq<Expression> children) {
    return withChildren(ScalaInterop.toList(children));
  }

  public final Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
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
