package io.arrowproof.exchange;

import io.arrowproof.exchange.compat.PythonOperator;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;

/**
 * Wraps an operator's RDD without changing its results. {@code mapPartitions} cannot be used: it
 * runs after the operator has started its worker and possibly exchanged a batch.
 */
final class GuardedRdd<T> extends RDD<T> {
  private final PythonOperator operator;
  private final ExchangeMetrics toPythonMetrics;
  private final ExchangeMetrics fromPythonMetrics;

  GuardedRdd(
      RDD<T> results,
      PythonOperator operator,
      ExchangeMetrics toPythonMetrics,
      ExchangeMetrics fromPythonMetrics) {
    super(results, results.elementClassTag());
    this.operator = operator;
    this.toPythonMetrics = toPythonMetrics;
    this.fromPythonMetrics = fromPythonMetrics;
  }

  @Override
  public Partition[] getPartitions() {
    return firstParent(elementClassTag()).partitions();
  }

  @Override
  public Iterator<T> compute(Partition split, TaskContext task) {
    return new OperatorExecution(operator, toPythonMetrics, fromPythonMetrics)
        .startOperator(task, () -> firstParent(elementClassTag()).iterator(split, task));
  }
}
