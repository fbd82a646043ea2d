package io.arrowproof.exchange;

import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.exchange.compat.ArrowCaller;
import io.arrowproof.sql.SparkInvalidDataException;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Defers a rejection in createDataFrame until the DataFrame is used. PySpark's fallback catches any
 * error of createDataFrame and converts the same data again without Arrow, and therefore without
 * validation.
 *
 * <p>Spark analyzes the loaded rows next, on the same thread. This rule then replaces them with a
 * plan that throws the rejection.
 */
final class DeferredFailureRule extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(DeferredFailureRule.class);
  private static final ThreadLocal<PendingFailure> PENDING_FAILURE = new ThreadLocal<>();

  private record PendingFailure(InvalidDataException rejection, Runnable releaseMemory) {}

  private final SparkSession session;

  DeferredFailureRule(SparkSession session) {
    this.session = session;
  }

  /** Whether this thread is in a createDataFrame call that has a deferred rejection. */
  static boolean hasPendingFailure() {
    return PENDING_FAILURE.get() != null;
  }

  /**
   * Defers {@code rejection}, or returns false if the caller must throw it.
   *
   * @param releaseMemory releases the exchange's buffers after Spark has finished with them
   */
  static boolean deferFailure(InvalidDataException rejection, Runnable releaseMemory) {
    SQLConf conf = SQLConf.get();
    if (!conf.arrowPySparkEnabled()
        || !conf.arrowPySparkFallbackEnabled()
        || !ArrowCaller.isInCreateDataFrame()
        || !isRuleActive(rejection)) {
      return false;
    }
    LOG.error("{} Any use of this DataFrame will fail.", rejection.getMessage());
    PENDING_FAILURE.set(new PendingFailure(rejection, releaseMemory));
    return true;
  }

  /** Detects Spark's single-pass analyzer, which skips this rule and would return partial data. */
  private static boolean isRuleActive(InvalidDataException rejection) {
    PENDING_FAILURE.set(new PendingFailure(rejection, () -> {}));
    try {
      SparkSession.active().createDataFrame(List.<Row>of(), new StructType());
      return !hasPendingFailure();
    } finally {
      PENDING_FAILURE.remove();
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    PendingFailure pendingFailure = PENDING_FAILURE.get();
    if (pendingFailure == null || !(plan instanceof LocalRelation)) {
      return plan;
    }
    PENDING_FAILURE.remove();
    pendingFailure.releaseMemory().run();
    var findings = pendingFailure.rejection().findings();
    String message = String.valueOf(pendingFailure.rejection().getMessage());
    var failingRdd =
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .parallelize(List.of(0), 1)
            .<Row>map(element -> {
              throw new SparkInvalidDataException(findings, message);
            });
    return session.createDataFrame(failingRdd, plan.schema()).queryExecution().analyzed();
  }
}
