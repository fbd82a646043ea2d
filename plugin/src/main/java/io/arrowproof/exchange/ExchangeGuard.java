package io.arrowproof.exchange;

import io.arrowproof.exchange.compat.ArrowHooks;
import io.arrowproof.exchange.compat.SparkArrow;
import io.arrowproof.sql.compat.ScalaInterop;
import java.lang.instrument.UnmodifiableClassException;
import org.apache.arrow.vector.ValueVector;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Validates every Arrow batch that enters or leaves Spark in this JVM. */
public final class ExchangeGuard {
  /** In local mode the driver and the executor share a JVM. */
  private static int referenceCount;

  private ExchangeGuard() {}

  /**
   * Enables the guard until a matching call of {@link #disableGuard}.
   *
   * @throws IllegalStateException if the hooks cannot be installed; the message states the fix
   */
  public static synchronized void enableGuard() {
    if (referenceCount == 0) {
      requireSameArrowAsSpark();
      try {
        ArrowHooks.installHooks(BatchRouter::onBeforeLoad, BatchRouter::onAfterUnload);
      } catch (ReflectiveOperationException
          | UnmodifiableClassException
          | RuntimeException
          | LinkageError cause) {
        throw new IllegalStateException(
            "Arrowproof cannot install its guard in Arrow's VectorLoader and VectorUnloader. Start"
                + " the SparkContext before anything in this JVM uses Arrow, or let the guard"
                + " attach: run on a JDK with -XX:+EnableDynamicAgentLoading and without"
                + " -XX:+DisableAttachMechanism. To run unguarded, remove Arrowproof from"
                + " spark.plugins.",
            cause);
      }
    }
    referenceCount++;
  }

  /** An Arrow jar that precedes Spark's on the class path would be instrumented instead. */
  private static void requireSameArrowAsSpark() {
    String resourceName = ValueVector.class.getName().replace('.', '/') + ".class";
    String pluginArrowUrl =
        String.valueOf(ValueVector.class.getClassLoader().getResource(resourceName));
    if (!pluginArrowUrl.equals(String.valueOf(SparkArrow.findResource(resourceName)))) {
      throw new IllegalStateException(
          "Arrowproof cannot guard Spark's Arrow, because another Arrow shadows it: "
              + pluginArrowUrl
              + ". Remove it from the job's jars, or disable userClassPathFirst.");
    }
  }

  public static synchronized void disableGuard() {
    if (referenceCount > 0 && --referenceCount == 0) {
      try {
        ArrowHooks.uninstallHooks();
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Cannot find the guard's hooks in Arrow's class loader", e);
      }
    }
  }

  public static synchronized boolean isEnabled() {
    return referenceCount > 0;
  }

  /** Registers the rules that associate each query's operators with the guard. */
  public static void registerRules(SparkSessionExtensions extensions) {
    extensions.injectResolutionRule(DeferredFailureRule::new);
    extensions.injectColumnar(session -> new InsertGuardsRule());
  }

  /** Runs after physical planning, and for each adaptive query stage. */
  private static final class InsertGuardsRule extends ColumnarRule {
    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return ScalaInterop.toRule(ArrowproofGuardExec::insertGuards);
    }
  }
}
