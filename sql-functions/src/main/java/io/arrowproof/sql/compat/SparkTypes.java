package io.arrowproof.sql.compat;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.checks.ColumnType;
import java.util.Map;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VarcharType;

/** Identifies Spark's leaf types, whose classes differ between the supported Spark versions. */
public final class SparkTypes {
  private static final String TIME_CLASS_NAME = "org.apache.spark.sql.types.TimeType";

  private static final Map<String, ColumnType> TYPES_BY_NAME =
      Map.ofEntries(
          Map.entry("boolean", ColumnType.BOOLEAN),
          Map.entry("byte", ColumnType.ofInteger(8)),
          Map.entry("short", ColumnType.ofInteger(16)),
          Map.entry("integer", ColumnType.ofInteger(32)),
          Map.entry("long", ColumnType.ofInteger(64)),
          Map.entry("float", ColumnType.ofFloat(32)),
          Map.entry("double", ColumnType.ofFloat(64)),
          Map.entry("binary", ColumnType.BINARY),
          Map.entry("date", ColumnType.DATE),
          Map.entry("timestamp", ColumnType.ofTimestamp(MICROSECONDS)),
          Map.entry("timestamp_ntz", ColumnType.ofTimestampNtz(MICROSECONDS)),
          Map.entry("variant", ColumnType.VARIANT));

  private SparkTypes() {}

  /** Converts a type that has no children to the engine's type model. */
  public static ColumnType toColumnType(DataType type) {
    if (type instanceof DecimalType decimal) {
      return ColumnType.ofDecimal(decimal.precision(), decimal.scale());
    }
    if (type instanceof VarcharType varchar) {
      return ColumnType.ofVarchar(varchar.length());
    }
    if (type instanceof CharType charType) {
      return ColumnType.ofVarchar(charType.length());
    }
    if (type instanceof StringType) {
      return ColumnType.STRING;
    }
    // Catalyst stores a TIME of any precision as nanoseconds.
    return type.getClass().getName().equals(TIME_CLASS_NAME)
        ? ColumnType.ofTime(NANOSECONDS)
        : TYPES_BY_NAME.getOrDefault(type.typeName(), ColumnType.OTHER);
  }

  /** Whether values are UTF8Strings. Char and varchar extend StringType only in Spark 4. */
  public static boolean isString(DataType type) {
    return toColumnType(type).kind() == ColumnType.Kind.STRING;
  }

  /** Whether {@code type} is VARIANT, added in Spark 4.0. */
  public static boolean isVariant(DataType type) {
    return toColumnType(type).kind() == ColumnType.Kind.VARIANT;
  }
}
