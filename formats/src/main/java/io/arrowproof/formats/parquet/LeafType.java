package io.arrowproof.formats.parquet;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;

/**
 * The physical and logical type of a leaf column.
 *
 * @param byteWidth the size of one value; 0 for BOOLEAN and BYTE_ARRAY
 * @param annotation a value other than {@code STANDARD} makes the schema unreadable for Spark
 */
record LeafType(Type physicalType, int byteWidth, ColumnType logicalType, Annotation annotation) {
  /** How the logical type relates to the physical type. */
  enum Annotation {
    STANDARD,
    /** A 96-bit timestamp in FIXED_LEN_BYTE_ARRAY(12), decoded in the logical type's unit. */
    WIDE_TIMESTAMP,
    /** A 96-bit nanosecond timestamp, decoded as microseconds to cover the years 1 to 9999. */
    WIDE_NANOSECOND_TIMESTAMP,
    /** The annotation is undefined for the physical type, so the specification ignores it. */
    IGNORED
  }

  private static final int WIDE_TIMESTAMP_BYTES = 12;

  /** The field id in the LogicalType union. Spark 3.5's parquet-java has no constant for it. */
  private static final short FLOAT16_FIELD_ID = 15;

  private static final double DIGITS_PER_BIT = Math.log10(2);

  static LeafType of(SchemaElement element) {
    int byteWidth =
        switch (element.type) {
          case BOOLEAN, BYTE_ARRAY -> 0;
          case INT32, FLOAT -> Integer.BYTES;
          case INT64, DOUBLE -> Long.BYTES;
          case INT96 -> Long.BYTES + Integer.BYTES;
          case FIXED_LEN_BYTE_ARRAY -> element.type_length;
        };
    if (element.type == Type.FIXED_LEN_BYTE_ARRAY && byteWidth <= 0) {
      throw FormatErrors.createFooterError(
          "FIXED_LEN_BYTE_ARRAY type_length " + byteWidth + " is not positive");
    }
    ColumnType logicalType = resolveLogicalType(element, byteWidth);
    if (logicalType.isTimestamp()
        && element.type == Type.FIXED_LEN_BYTE_ARRAY
        && byteWidth == WIDE_TIMESTAMP_BYTES) {
      boolean isNanoseconds = logicalType.unit() == NANOSECONDS;
      ColumnType decodedType =
          isNanoseconds ? new ColumnType(logicalType.kind(), 0, 0, MICROSECONDS) : logicalType;
      return new LeafType(
          element.type,
          byteWidth,
          decodedType,
          isNanoseconds ? Annotation.WIDE_NANOSECOND_TIMESTAMP : Annotation.WIDE_TIMESTAMP);
    }
    LeafType type = new LeafType(element.type, byteWidth, logicalType, Annotation.STANDARD);
    if (!type.isKnownCombination()) {
      return new LeafType(
          element.type,
          byteWidth,
          convertPhysicalType(element.type, byteWidth),
          Annotation.IGNORED);
    }
    if (!type.hasValidParameters()) {
      throw FormatErrors.createFooterError(
          "logical type " + logicalType + " is invalid for physical type " + element.type);
    }
    return type;
  }

  boolean isWideTimestamp() {
    return annotation == Annotation.WIDE_TIMESTAMP
        || annotation == Annotation.WIDE_NANOSECOND_TIMESTAMP;
  }

  /** Returns the in-memory representation of decoded values. */
  ValueRepresentation getRepresentation() {
    return switch (physicalType) {
      case BOOLEAN, INT96 -> ValueRepresentation.LONG;
      case INT32, INT64 ->
          logicalType.kind() == Kind.UNSIGNED
              ? ValueRepresentation.UNSIGNED_LONG
              : ValueRepresentation.LONG;
      case FLOAT, DOUBLE -> ValueRepresentation.DOUBLE;
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY ->
          logicalType.kind() == Kind.DECIMAL && byteWidth > 0 && byteWidth <= Long.BYTES
              ? ValueRepresentation.LONG
              : ValueRepresentation.of(logicalType);
    };
  }

  /** Whether the specification defines a sort order for the type. */
  boolean isOrdered() {
    return physicalType != Type.INT96
        && annotation != Annotation.IGNORED
        && logicalType.kind() != Kind.OTHER
        && logicalType.kind() != Kind.NULL;
  }

  /** Returns the smallest PLAIN size of a value, or of eight booleans. */
  int getMinEncodedSize() {
    return physicalType == Type.BYTE_ARRAY ? Integer.BYTES : Math.max(1, byteWidth);
  }

  boolean isBinary() {
    return physicalType == Type.BYTE_ARRAY || physicalType == Type.FIXED_LEN_BYTE_ARRAY;
  }

  private boolean isKnownCombination() {
    int bitWidth = logicalType.size();
    return switch (logicalType.kind()) {
      case STRING -> isBinary();
      case UUID -> isBinary() && byteWidth == 16;
      case DATE -> physicalType == Type.INT32;
      case TIME -> physicalType == (logicalType.unit() == MILLISECONDS ? Type.INT32 : Type.INT64);
      case TIMESTAMP, TIMESTAMP_NTZ -> physicalType == Type.INT64 || physicalType == Type.INT96;
      case INTEGER, UNSIGNED ->
          bitWidth == Long.SIZE
              ? physicalType == Type.INT64
              : physicalType == Type.INT32 && (bitWidth == 8 || bitWidth == 16 || bitWidth == 32);
      case FLOAT -> bitWidth != Short.SIZE || (isBinary() && byteWidth == Short.BYTES);
      case DECIMAL -> isBinary() || physicalType == Type.INT32 || physicalType == Type.INT64;
      default -> true;
    };
  }

  private boolean hasValidParameters() {
    int precision = logicalType.size();
    return switch (logicalType.kind()) {
      case DECIMAL ->
          precision > 0
              && logicalType.scale() >= 0
              && logicalType.scale() <= precision
              && (byteWidth == 0 || precision <= (byteWidth * 8.0 - 1) * DIGITS_PER_BIT);
      case LIST, MAP -> false;
      default -> true;
    };
  }

  private static ColumnType resolveLogicalType(SchemaElement element, int byteWidth) {
    if (element.type == Type.INT96) {
      return ColumnType.ofTimestamp(MICROSECONDS);
    }
    if (element.isSetLogicalType() && element.logicalType.isSet()) {
      return convertLogicalType(element.logicalType);
    }
    if (element.isSetConverted_type()) {
      return convertLegacyType(element);
    }
    if (element.isSetLogicalType()) {
      return ColumnType.OTHER;
    }
    return convertPhysicalType(element.type, byteWidth);
  }

  private static ColumnType convertPhysicalType(Type physicalType, int byteWidth) {
    return switch (physicalType) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case INT32, INT64, INT96 -> ColumnType.ofInteger(byteWidth * Byte.SIZE);
      case FLOAT, DOUBLE -> ColumnType.ofFloat(byteWidth * Byte.SIZE);
      case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> ColumnType.ofFixedBinary(byteWidth);
    };
  }

  private static ColumnType convertLogicalType(LogicalType type) {
    if (type.getSetField().getThriftFieldId() == FLOAT16_FIELD_ID) {
      return ColumnType.ofFloat(Short.SIZE);
    }
    return switch (type.getSetField()) {
      case STRING, ENUM, JSON -> ColumnType.STRING;
      case BSON -> ColumnType.BINARY;
      case UUID -> ColumnType.UUID;
      case DATE -> ColumnType.DATE;
      case UNKNOWN -> ColumnType.NULL;
      case LIST -> ColumnType.LIST;
      case MAP -> ColumnType.MAP;
      case DECIMAL -> ColumnType.ofDecimal(type.getDECIMAL().precision, type.getDECIMAL().scale);
      case TIME -> ColumnType.ofTime(convertTimeUnit(type.getTIME().unit));
      case TIMESTAMP -> {
        TimestampType timestampType = type.getTIMESTAMP();
        TimeUnit unit = convertTimeUnit(timestampType.unit);
        yield timestampType.isAdjustedToUTC
            ? ColumnType.ofTimestamp(unit)
            : ColumnType.ofTimestampNtz(unit);
      }
      case INTEGER -> {
        IntType integerType = type.getINTEGER();
        yield integerType.isSigned
            ? ColumnType.ofInteger(integerType.bitWidth)
            : ColumnType.ofUnsigned(integerType.bitWidth);
      }
      default -> ColumnType.OTHER;
    };
  }

  private static TimeUnit convertTimeUnit(org.apache.parquet.format.TimeUnit unit) {
    if (!unit.isSet()) {
      throw FormatErrors.of(Code.UNSUPPORTED, "a time unit is not MILLIS, MICROS or NANOS");
    }
    return unit.isSetMILLIS() ? MILLISECONDS : unit.isSetMICROS() ? MICROSECONDS : NANOSECONDS;
  }

  private static ColumnType convertLegacyType(SchemaElement element) {
    return switch (element.converted_type) {
      case UTF8, ENUM, JSON -> ColumnType.STRING;
      case BSON -> ColumnType.BINARY;
      case DECIMAL -> ColumnType.ofDecimal(element.precision, element.scale);
      case DATE -> ColumnType.DATE;
      case TIME_MILLIS -> ColumnType.ofTime(MILLISECONDS);
      case TIME_MICROS -> ColumnType.ofTime(MICROSECONDS);
      case TIMESTAMP_MILLIS -> ColumnType.ofTimestamp(MILLISECONDS);
      case TIMESTAMP_MICROS -> ColumnType.ofTimestamp(MICROSECONDS);
      case INT_8 -> ColumnType.ofInteger(8);
      case INT_16 -> ColumnType.ofInteger(16);
      case INT_32 -> ColumnType.ofInteger(32);
      case INT_64 -> ColumnType.ofInteger(64);
      case UINT_8 -> ColumnType.ofUnsigned(8);
      case UINT_16 -> ColumnType.ofUnsigned(16);
      case UINT_32 -> ColumnType.ofUnsigned(32);
      case UINT_64 -> ColumnType.ofUnsigned(64);
      case LIST -> ColumnType.LIST;
      case MAP, MAP_KEY_VALUE -> ColumnType.MAP;
      case INTERVAL -> ColumnType.OTHER;
    };
  }
}
