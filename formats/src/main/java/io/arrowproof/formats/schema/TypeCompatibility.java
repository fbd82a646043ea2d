package io.arrowproof.formats.schema;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;

/**
 * Decides which file types can be read as which table types. Value ranges are validated separately.
 */
public final class TypeCompatibility {
  private static final int UINT64_DIGIT_COUNT = 20;

  private TypeCompatibility() {}

  public static boolean isCompatible(ColumnType fileType, ColumnType tableType, ReadMode readMode) {
    Kind tableKind = tableType.kind();
    if (tableKind == Kind.OTHER) {
      return true;
    }
    boolean isLoaded = readMode == ReadMode.LOADED;
    return switch (fileType.kind()) {
      case NULL, OTHER -> true;
      case INTEGER, UNSIGNED -> isIntegerCompatible(fileType, tableType, isLoaded);
      case FLOAT -> tableKind == Kind.FLOAT && fileType.size() <= tableType.size();
      case DECIMAL ->
          tableKind == Kind.DECIMAL
              && (isLoaded
                  ? fileType.scale() <= tableType.scale()
                  : fileType.scale() == tableType.scale() && fileType.size() <= tableType.size());
      case STRING ->
          tableKind == Kind.STRING
              || tableKind == Kind.BINARY
              || (isLoaded && tableKind == Kind.UUID);
      case BINARY ->
          tableKind == Kind.STRING
              || (tableKind == Kind.BINARY && hasCompatibleLength(fileType, tableType.size()))
              || (tableKind == Kind.UUID && hasCompatibleLength(fileType, 16));
      case UUID ->
          tableKind == Kind.UUID
              || tableKind == Kind.BINARY
              || (isLoaded && tableKind == Kind.STRING);
      case DATE ->
          tableKind == Kind.DATE
              || tableKind == Kind.TIMESTAMP_NTZ
              || (isLoaded && tableType.isTimestamp());
      case TIMESTAMP, TIMESTAMP_NTZ -> tableType.isTimestamp();
      // Some writers omit the variant annotation from its struct.
      case STRUCT, VARIANT -> tableKind == fileType.kind() || tableKind == Kind.VARIANT;
      case BOOLEAN, TIME, LIST, MAP -> tableKind == fileType.kind();
    };
  }

  /** Whether compatible types need a conversion that none of Iceberg's readers performs. */
  public static boolean requiresUnsupportedIcebergConversion(
      ColumnType fileType, ColumnType tableType) {
    return switch (fileType.kind()) {
      case STRING -> tableType.kind() == Kind.BINARY;
      case BINARY -> tableType.kind() == Kind.STRING;
      case DATE -> tableType.isTimestamp();
      default -> false;
    };
  }

  private static boolean isIntegerCompatible(
      ColumnType fileType, ColumnType tableType, boolean isLoaded) {
    boolean isUnsigned = fileType.kind() == Kind.UNSIGNED;
    return switch (tableType.kind()) {
      // Avro and older Parquet writers store every narrow integer in 32 bits.
      case INTEGER, UNSIGNED ->
          isLoaded
              || (fileType.size() <= Math.max(tableType.size(), Integer.SIZE)
                  && !(isUnsigned && fileType.size() == Long.SIZE));
      case DECIMAL ->
          isLoaded
              || (isUnsigned && tableType.scale() == 0 && tableType.size() >= UINT64_DIGIT_COUNT);
      case FLOAT -> isLoaded;
      default -> false;
    };
  }

  private static boolean hasCompatibleLength(ColumnType fileType, int expectedLength) {
    return expectedLength == 0 || fileType.size() == 0 || fileType.size() == expectedLength;
  }
}
