package io.arrowproof.exchange;

import io.arrowproof.exchange.compat.PythonOperator;
import io.arrowproof.sql.compat.JavaSparkPlan;
import io.arrowproof.sql.compat.ScalaInterop;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Pass-through parent of an operator that exchanges Arrow with Python. It provides the operator's
 * name, declared schema and metrics to the validators that run inside that operator.
 */
public final class ArrowproofGuardExec extends JavaSparkPlan {
  private final SparkPlan child;

  // Created lazily: Catalyst copies plans often, and each metric registers an accumulator.
  private @Nullable MetricsByDirection exchangeMetrics;

  private record MetricsByDirection(ExchangeMetrics toPython, ExchangeMetrics fromPython)
      implements Serializable {}

  public ArrowproofGuardExec(SparkPlan child) {
    this.child = child;
  }

  /** Inserts a guard above each Arrow exchange in {@code plan} that has none. */
  static SparkPlan insertGuards(SparkPlan plan) {
    return plan.transformUp(
        ScalaInterop.toPartialFunction(node -> {
          if (node instanceof ArrowproofGuardExec outerGuard
              && outerGuard.child instanceof ArrowproofGuardExec innerGuard) {
            return innerGuard;
          }
          return PythonOperator.isArrowExchange(node) ? new ArrowproofGuardExec(node) : node;
        }));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return wrapResults(child.execute());
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return wrapResults(child.executeColumnar());
  }

  private <T> RDD<T> wrapResults(RDD<T> results) {
    return new GuardedRdd<>(
        results,
        PythonOperator.of(child),
        getExchangeMetrics().toPython(),
        getExchangeMetrics().fromPython());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    Map<String, SQLMetric> metricsByKey =
        new HashMap<>(getExchangeMetrics().toPython().toMap("ToPython"));
    metricsByKey.putAll(getExchangeMetrics().fromPython().toMap("FromPython"));
    return ScalaInterop.toMap(metricsByKey);
  }

  private synchronized MetricsByDirection getExchangeMetrics() {
    if (exchangeMetrics == null) {
      exchangeMetrics =
          new MetricsByDirection(
              ExchangeMetrics.createMetrics(sparkContext(), "to Python"),
              ExchangeMetrics.createMetrics(sparkContext(), "from Python"));
    }
    return exchangeMetrics;
  }

  @Override
  public boolean supportsColumnar() {
    return child.supportsColumnar();
  }

  @Override
  public boolean supportsRowBased() {
    return child.supportsRowBased();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.List<SortOrder> outputOrdering() {
    return ScalaInterop.toSeq(ScalaInterop.toList(child.outputOrdering()));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return ScalaInterop.toSeq(ScalaInterop.toList(child.output()));
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return ScalaInterop.toSeq(List.of(child));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(child);
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new ArrowproofGuardExec(children.get(0));
  }
}
