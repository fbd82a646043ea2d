package io.arrowproof.sql.compat;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistryBase;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple3;

/** A SQL function's name, and the text that {@code DESCRIBE FUNCTION EXTENDED} prints for it. */
public record FunctionDescriptor(String name, String usage, String examples) {

  /** Registers a scalar or aggregate function. {@code builder} receives the resolved arguments. */
  public void injectFunction(
      SparkSessionExtensions extensions, Function<List<Expression>, Expression> builder) {
    if (!registerAsBuiltIn(FunctionRegistry$.MODULE$.builtin(), builder)) {
      extensions.injectFunction(
          new Tuple3<>(
              getIdentifier(),
              toExpressionInfo(),
              arguments -> builder.apply(ScalaInterop.toList(arguments))));
    }
  }

  /** Registers a table function. */
  public void injectTableFunction(
      SparkSessionExtensions extensions, Function<List<Expression>, LogicalPlan> builder) {
    if (!registerAsBuiltIn(TableFunctionRegistry$.MODULE$.builtin(), builder)) {
      extensions.injectTableFunction(
          new Tuple3<>(
              getIdentifier(),
              toExpressionInfo(),
              arguments -> builder.apply(ScalaInterop.toList(arguments))));
    }
  }

  /**
   * Registers the function as built-in on Spark versions whose built-in functions have unqualified
   * names. Those versions treat an injected function as temporary, so a persistent view cannot call
   * it. Returns false on later versions, which treat injected functions as built-in.
   */
  private <T> boolean registerAsBuiltIn(
      FunctionRegistryBase<T> builtInRegistry, Function<List<Expression>, T> builder) {
    synchronized (builtInRegistry) {
      if (builtInRegistry.listFunction().head().database().isDefined()) {
        return false;
      }
      // Spark warns when a function is replaced.
      builtInRegistry.dropFunction(getIdentifier());
      builtInRegistry.registerFunction(
          getIdentifier(),
          toExpressionInfo(),
          arguments -> builder.apply(ScalaInterop.toList(arguments)));
      return true;
    }
  }

  private FunctionIdentifier getIdentifier() {
    return new FunctionIdentifier(name);
  }

  private ExpressionInfo toExpressionInfo() {
    // ExpressionInfo requires this heading and indentation.
    String examplesSection = "\n    Examples:\n" + examples.indent(6);
    return new ExpressionInfo(
        "io.arrowproof.ArrowproofPlugin",
        null,
        name,
        usage,
        "",
        examplesSection,
        "",
        "",
        "",
        "",
        "");
  }
}
