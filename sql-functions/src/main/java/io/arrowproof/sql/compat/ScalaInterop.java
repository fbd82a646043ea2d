package io.arrowproof.sql.compat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.immutable.$colon$colon;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Nil$;
import scala.runtime.AbstractPartialFunction;

/** Conversions between Java and Scala types that compile on both Scala 2.12 and 2.13. */
public final class ScalaInterop {
  private ScalaInterop() {}

  /** Returns an immutable Scala list, which both Scala versions accept as a {@code Seq}. */
  @SuppressWarnings("unchecked")
  public static <T> scala.collection.immutable.List<T> toSeq(List<? extends T> elements) {
    var list = (scala.collection.immutable.List<T>) (Object) Nil$.MODULE$;
    for (var iterator = elements.listIterator(elements.size()); iterator.hasPrevious(); ) {
      list = new $colon$colon<>(iterator.previous(), list);
    }
    return list;
  }

  /** Returns a mutable Java copy of a Scala collection. */
  public static <T> List<T> toList(scala.collection.Iterable<? extends T> elements) {
    List<T> copy = new ArrayList<>();
    for (var iterator = elements.iterator(); iterator.hasNext(); ) {
      copy.add(iterator.next());
    }
    return copy;
  }

  /** Returns an immutable Scala copy of {@code entries}. */
  @SuppressWarnings("unchecked")
  public static <K, V> scala.collection.immutable.Map<K, V> toMap(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> map = Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      map = map.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return map;
  }

  /** Wraps a plan transformation as the rule that a session extension requires. */
  public static <T extends TreeNode<?>> Rule<T> toRule(UnaryOperator<T> transformation) {
    return new Rule<>() {
      @Override
      public T apply(T plan) {
        return transformation.apply(plan);
      }
    };
  }

  /**
   * Wraps {@code transformation} for Catalyst's {@code transform} methods. It must return its
   * argument for a node that it does not change.
   */
  public static <T> PartialFunction<T, T> toPartialFunction(UnaryOperator<T> transformation) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(T node) {
        return true;
      }

      @Override
      public T apply(T node) {
        return transformation.apply(node);
      }
    };
  }
}
