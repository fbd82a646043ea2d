package io.arrowproof.exchange.compat;

import io.arrowproof.sql.compat.SparkTypes;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;

/** The Arrow types that Spark's {@code ArrowColumnVector} reads correctly as a declared type. */
public final class ReadableTypes {
  private static final ArrowType INT32 = new ArrowType.Int(Integer.SIZE, true);
  private static final ArrowType INT64 = new ArrowType.Int(Long.SIZE, true);

  private ReadableTypes() {}

  /** Compares only the top-level types, not their children. */
  public static boolean canReadType(DataType declaredType, ArrowType actualType) {
    if (actualType instanceof ArrowType.Null) {
      return true;
    }
    if (declaredType instanceof StructType || SparkTypes.isVariant(declaredType)) {
      return actualType instanceof ArrowType.Struct;
    }
    if (declaredType instanceof ArrayType) {
      return isList(actualType);
    }
    if (declaredType instanceof MapType) {
      return actualType instanceof ArrowType.Map;
    }
    ArrowType expectedType;
    try {
      expectedType = ArrowUtils.toArrowType(declaredType, "UTC", false);
    } catch (UnsupportedOperationException noSingleArrowType) {
      return true; // Geometry and geography are structs in Arrow.
    }
    return normalizeType(actualType).equals(normalizeType(expectedType))
        || actualType.equals(toIntegerType(expectedType))
        || expectedType.equals(toIntegerType(actualType));
  }

  public static ArrowType getStorageType(ArrowType type) {
    return type instanceof ArrowType.ExtensionType extension ? extension.storageType() : type;
  }

  public static boolean isStruct(Field field) {
    return getStorageType(field.getType()) instanceof ArrowType.Struct;
  }

  public static boolean isBinary(Field field) {
    return field.getDictionary() == null
        && normalizeType(getStorageType(field.getType())) instanceof ArrowType.Binary;
  }

  /** Whether {@code field} has the marker by which Spark identifies a variant. */
  public static boolean isVariant(Field field) {
    return isStruct(field)
        && field.getChildren().stream()
            .anyMatch(child ->
                child.getName().equals("metadata")
                    && "true".equals(child.getMetadata().get("variant")));
  }

  // View types are compared by name, because Spark 3.5's Arrow has no classes for them.

  public static boolean isList(ArrowType type) {
    return type instanceof ArrowType.List || type.getTypeID().name().equals("ListView");
  }

  /** Removes the type parameters that Spark's reader ignores or converts. */
  private static ArrowType normalizeType(ArrowType type) {
    if (type instanceof ArrowType.Timestamp timestamp) {
      return new ArrowType.Timestamp(timestamp.getUnit(), null);
    }
    if (type instanceof ArrowType.Decimal decimal) {
      return new ArrowType.Decimal(1, 0, decimal.getBitWidth());
    }
    return switch (type.getTypeID().name()) {
      case "LargeUtf8", "Utf8View" -> ArrowType.Utf8.INSTANCE;
      case "LargeBinary", "BinaryView" -> ArrowType.Binary.INSTANCE;
      default -> type;
    };
  }

  /** Returns the integer type whose accessor Spark uses for {@code type}, or else {@code type}. */
  private static ArrowType toIntegerType(ArrowType type) {
    if ((type instanceof ArrowType.Date date && date.getUnit() == DateUnit.DAY)
        || (type instanceof ArrowType.Interval interval
            && interval.getUnit() == IntervalUnit.YEAR_MONTH)) {
      return INT32;
    }
    if ((type instanceof ArrowType.Timestamp timestamp
            && timestamp.getUnit() == TimeUnit.MICROSECOND)
        || (type instanceof ArrowType.Duration duration
            && duration.getUnit() == TimeUnit.MICROSECOND)
        || (type instanceof ArrowType.Time time && time.getUnit() == TimeUnit.NANOSECOND)) {
      return INT64;
    }
    return type;
  }
}
