package io.arrowproof.sql.compat;

import java.util.List;
import org.jspecify.annotations.Nullable;
import scala.Product;

/** The methods of a Scala case class that Catalyst requires of a tree node written in Java. */
public interface CaseClass extends Product {
  /**
   * Returns the arguments of the node's only public constructor, in order. Catalyst uses them to
   * compare, print and copy the node. Rules only traverse expressions that are direct arguments or
   * elements of a {@link ScalaInterop#toSeq}.
   */
  List<?> getConstructorArguments();

  @Override
  default int productArity() {
    return getConstructorArguments().size();
  }

  @Override
  default Object productElement(int index) {
    return getConstructorArguments().get(index);
  }

  @Override
  default boolean canEqual(@Nullable Object other) {
    return other != null && other.getClass() == getClass();
  }

  /** Implements {@code equals}. */
  default boolean hasSameArguments(@Nullable Object other) {
    return other instanceof CaseClass otherNode
        && canEqual(otherNode)
        && getConstructorArguments().equals(otherNode.getConstructorArguments());
  }
}
