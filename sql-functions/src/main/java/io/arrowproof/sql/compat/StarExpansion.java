package io.arrowproof.sql.compat;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import scala.Function2;

/** Expands {@code *} and {@code alias.*} in the arguments of a function call. */
public final class StarExpansion {
  private static final int ARGUMENTS_PARAMETER_INDEX = 1;

  private StarExpansion() {}

  public static boolean hasStar(UnresolvedFunction call) {
    return call.arguments().exists(Star.class::isInstance);
  }

  /** Returns a copy of {@code call} with each star replaced by columns of {@code input}. */
  public static Expression expandStars(UnresolvedFunction call, LogicalPlan input) {
    List<Expression> expanded = new ArrayList<>();
    for (Expression argument : ScalaInterop.<Expression>toList(call.arguments())) {
      expanded.addAll(argument instanceof Star ? expandStar(argument, input) : List.of(argument));
    }
    // The constructor's other parameters differ between Spark versions.
    Object[] constructorArguments = ScalaInterop.toList(call.productIterator().toList()).toArray();
    constructorArguments[ARGUMENTS_PARAMETER_INDEX] = ScalaInterop.toSeq(expanded);
    return call.makeCopy(constructorArguments);
  }

  /** Uses reflection, because Star is a class until Spark 4.0 and an interface since 4.1. */
  @SuppressWarnings("unchecked")
  private static List<Expression> expandStar(Expression star, LogicalPlan input) {
    try {
      return ScalaInterop.toList(
          (scala.collection.Seq<Expression>)
              Star.class
                  .getMethod("expand", LogicalPlan.class, Function2.class)
                  .invoke(star, input, SQLConf.get().resolver()));
    } catch (InvocationTargetException e) {
      throw AnalysisErrors.throwError(String.valueOf(e.getTargetException().getMessage()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Spark version has no Star.expand(LogicalPlan, Resolver)", e);
    }
  }
}
