package io.arrowproof.sql.compat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Spark 3.5 has one {@code Dataset} class. */
public final class Datasets {
  private Datasets() {}

  public static Dataset<Row> ofPlan(SparkSession spark, LogicalPlan plan) {
    return Dataset.ofRows(spark, plan);
  }
}
