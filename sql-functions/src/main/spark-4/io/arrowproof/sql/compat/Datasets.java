package io.arrowproof.sql.compat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Spark 4 has the Catalyst-based {@code Dataset} in the package {@code classic}. */
public final class Datasets {
  private Datasets() {}

  public static Dataset<Row> ofPlan(SparkSession spark, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) spark, plan);
  }
}
