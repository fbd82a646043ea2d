package io.arrowproof.sql.compat;

import java.io.Serializable;
import java.util.Iterator;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Computes the rows of a table function when the query executes, so that analysis and {@code
 * EXPLAIN} read no data. Spark may serialize a plan and compare it on an executor, so equality uses
 * an id and not the transient function.
 */
public final class DeferredJob implements Serializable {
  private final UUID id = UUID.randomUUID();
  private final String description;
  private final StructType schema;
  private final transient Function<SparkSession, JavaRDD<InternalRow>> function;

  /** {@code description} appears in query plans; {@code function} is called on the driver. */
  public DeferredJob(
      String description,
      StructType schema,
      Function<SparkSession, JavaRDD<InternalRow>> function) {
    this.description = description;
    this.schema = schema;
    this.function = function;
  }

  /** Registers the strategy that plans the result of {@link #toPlan()}. */
  public static void registerStrategy(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(spark -> new DeferredScanExec.Strategy());
  }

  /** Returns a leaf node with new attributes. */
  public LogicalPlan toPlan() {
    return new DeferredRelation(
        this, ScalaInterop.toSeq(ScalaInterop.toList(DataTypeUtils.toAttributes(schema))));
  }

  RDD<InternalRow> executeJob(SparkSession spark) {
    StructType rowSchema = schema;
    return function.apply(spark).mapPartitions(rows -> toUnsafeRows(rows, rowSchema)).rdd();
  }

  private static Iterator<InternalRow> toUnsafeRows(Iterator<InternalRow> rows, StructType schema) {
    UnsafeProjection projection = UnsafeProjection.create(schema);
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public InternalRow next() {
        return projection.apply(rows.next());
      }
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeferredJob job && id.equals(job.id);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return description;
  }
}
