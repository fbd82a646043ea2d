package io.arrowproof.exchange.compat;

import java.net.URL;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;

/** Access to the Arrow allocator, class loader and settings of Spark SQL. */
public final class SparkArrow {
  private static final String SAFE_CONVERSION_KEY =
      "spark.sql.execution.pandas.convertToArrowArraySafely";

  private SparkArrow() {}

  /** Opens a child of Spark's root allocator that {@link ExchangeType} does not recognize. */
  public static BufferAllocator createAllocator() {
    return ArrowUtils.rootAllocator().newChildAllocator("arrowproof", 0, Long.MAX_VALUE);
  }

  /** Resolves {@code resourceName} with the class loader of Spark SQL. */
  public static @Nullable URL findResource(String resourceName) {
    return ArrowUtils.class.getClassLoader().getResource(resourceName);
  }

  /**
   * Makes the conversion from pandas to Arrow fail on overflow, unless {@code conf} has an explicit
   * value. Before Spark 4.1 it overflows silently, and the resulting batch is valid Arrow.
   */
  public static void enableSafeConversionByDefault(SparkConf conf) {
    conf.setIfMissing(SAFE_CONVERSION_KEY, "true");
  }
}
