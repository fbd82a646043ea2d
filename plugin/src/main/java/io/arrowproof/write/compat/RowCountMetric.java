package io.arrowproof.write.compat;

import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** A row count on the write's node in the Spark UI. */
public final class RowCountMetric extends CustomSumMetric {
  private final String name;
  private final String description;

  /** The UI listener instantiates the class by name, only to sum the task values. */
  public RowCountMetric() {
    this("", "");
  }

  public RowCountMetric(String name, String description) {
    this.name = name;
    this.description = description;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String description() {
    return description;
  }

  /** Returns one task's contribution to this metric. */
  public CustomTaskMetric withValue(long rowCount) {
    return new TaskValue(name, rowCount);
  }

  private record TaskValue(String name, long value) implements CustomTaskMetric {}
}
