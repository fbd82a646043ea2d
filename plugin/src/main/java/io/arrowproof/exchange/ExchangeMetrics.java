package io.arrowproof.exchange;

import io.arrowproof.engine.Report;
import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** The SQL metrics of one direction. Spark 3.5 runs each direction on a separate thread. */
record ExchangeMetrics(
    SQLMetric batchCount, SQLMetric rowCount, SQLMetric invalidRowCount, SQLMetric validationTime)
    implements Serializable {

  static ExchangeMetrics createMetrics(SparkContext sparkContext, String direction) {
    return new ExchangeMetrics(
        SQLMetrics.createMetric(sparkContext, "batches " + direction),
        SQLMetrics.createMetric(sparkContext, "rows " + direction),
        SQLMetrics.createMetric(sparkContext, "bad rows " + direction),
        SQLMetrics.createNanoTimingMetric(sparkContext, "time to check batches " + direction, -1));
  }

  void recordBatch(Report report, long nanoseconds) {
    batchCount.add(1);
    rowCount.add(report.rowCount());
    invalidRowCount.add(report.badRows());
    validationTime.add(nanoseconds);
  }

  Map<String, SQLMetric> toMap(String suffix) {
    return Map.of(
        "batches" + suffix, batchCount,
        "rows" + suffix, rowCount,
        "badRows" + suffix, invalidRowCount,
        "time" + suffix, validationTime);
  }
}
