package io.arrowproof.write;

import io.arrowproof.write.compat.RowCountMetric;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** The metrics that the gate adds to a write's node in the Spark UI. */
final class WriteMetrics {
  private static final RowCountMetric CHECKED_ROW_COUNT =
      new RowCountMetric("arrowproofCheckedRows", "number of checked rows");
  private static final RowCountMetric FAILED_ROW_COUNT =
      new RowCountMetric("arrowproofFailedRows", "number of failed rows");
  private static final RowCountMetric QUARANTINED_ROW_COUNT =
      new RowCountMetric("arrowproofQuarantinedRows", "number of quarantined rows");

  private WriteMetrics() {}

  /** Returns {@code connectorMetrics} followed by the gate's. */
  static List<CustomMetric> appendGateMetrics(List<CustomMetric> connectorMetrics) {
    return Stream.concat(
            connectorMetrics.stream(),
            Stream.of(CHECKED_ROW_COUNT, FAILED_ROW_COUNT, QUARANTINED_ROW_COUNT))
        .toList();
  }

  static CustomTaskMetric[] getTaskValues(WriteValidationResult result) {
    return new CustomTaskMetric[] {
      CHECKED_ROW_COUNT.withValue(result.getRowCount()),
      FAILED_ROW_COUNT.withValue(result.getInvalidRowCount()),
      QUARANTINED_ROW_COUNT.withValue(result.getQuarantinedRowCount())
    };
  }
}
