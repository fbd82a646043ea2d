package io.arrowproof.iceberg;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.VariantVal;
import org.apache.spark.util.TaskCompletionListener;

/** Invalid values and task failures that SQL cannot produce. */
public final class InvalidValues {
  private static final CyclicBarrier BARRIER = new CyclicBarrier(2);

  private InvalidValues() {}

  /** Registers {@code await_barrier}, which blocks at a multiple of 10 until a second task does. */
  public static void registerBarrierFunction() {
    UDF1<Long, Long> awaitBarrier =
        id -> {
          if (id % 10 == 0) {
            BARRIER.await(1, TimeUnit.MINUTES);
          }
          return id;
        };
    IcebergFixture.getSpark().udf().register("await_barrier", awaitBarrier, DataTypes.LongType);
  }

  /**
   * Registers two functions that return their argument. {@code fail_midway} fails a task's first
   * attempt at a value that ends in 7. {@code fail_at_end} lets a first attempt finish its files
   * and then fails it, like a speculative attempt whose output is discarded.
   */
  public static void registerFlakyFunctions() {
    UDF1<Long, Long> failMidway =
        id -> {
          if (id % 10 == 7 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("first attempt");
          }
          return id;
        };
    UDF1<Long, Long> failAtEnd =
        id -> {
          if (id % 10 == 7 && TaskContext.get().attemptNumber() == 0) {
            TaskCompletionListener failingListener =
                context -> {
                  throw new IllegalStateException("first attempt");
                };
            TaskContext.get().addTaskCompletionListener(failingListener);
          }
          return id;
        };
    IcebergFixture.getSpark().udf().register("fail_midway", failMidway, DataTypes.LongType);
    IcebergFixture.getSpark().udf().register("fail_at_end", failAtEnd, DataTypes.LongType);
  }

  /** Creates a view whose column {@code amount DECIMAL(5,2)} contains 1.50 and 12345678.90. */
  public static String createOversizedDecimalView() {
    return createView(
        "amount DECIMAL(5,2)",
        isInvalid -> Decimal.createUnsafe(isInvalid ? 1234567890 : 150, 5, 2));
  }

  /** Creates a view with a valid row, and one whose {@code v ARRAY<DECIMAL(38,0)>} has 10^38. */
  public static String create39DigitDecimalView() {
    return createView(
        "v ARRAY<DECIMAL(38,0)>",
        isInvalid -> {
          // A decimal of more than 18 digits has the layout of a binary value.
          Object[] digits = {BigInteger.TEN.pow(isInvalid ? 38 : 0).toByteArray()};
          return toUnsafeRow("v ARRAY<BINARY>", new GenericArrayData(digits)).getArray(0);
        });
  }

  /** Creates a view with a valid row, and one whose {@code v MAP<INT, INT>} has a null key. */
  public static String createNullMapKeyView() {
    return createView(
        "v MAP<INT, INT>",
        isInvalid -> {
          ArrayData singletonArray = new GenericArrayData(new Object[] {1});
          MapData map =
              toUnsafeRow("v MAP<INT, INT>", new ArrayBasedMapData(singletonArray, singletonArray))
                  .getMap(0);
          if (isInvalid) {
            map.keyArray().setNullAt(0);
          }
          return map;
        });
  }

  /** Creates a view with a valid row, and one whose {@code v VARIANT} has these value bytes. */
  public static String createVariantView(String invalidValueHex) {
    return createView(
        "v VARIANT",
        isInvalid ->
            new VariantVal(
                HexFormat.of().parseHex(isInvalid ? invalidValueHex : "00"), new byte[] {1, 0, 0}));
  }

  /** Spark copies an unsafe array or map without validating its values. */
  private static InternalRow toUnsafeRow(String column, Object value) {
    return UnsafeProjection.create(StructType.fromDDL(column))
        .apply(new GenericInternalRow(new Object[] {value}));
  }

  private static String createView(String column, Function<Boolean, Object> valueFactory) {
    JavaRDD<InternalRow> rows =
        JavaSparkContext.fromSparkContext(IcebergFixture.getSpark().sparkContext())
            .parallelize(List.of(false, true), 1)
            .map(isInvalid -> new GenericInternalRow(new Object[] {valueFactory.call(isInvalid)}));
    ((SparkSession) IcebergFixture.getSpark())
        .internalCreateDataFrame(rows.rdd(), StructType.fromDDL(column), false)
        .createOrReplaceTempView("invalid_values");
    return "invalid_values";
  }
}
