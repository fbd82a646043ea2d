package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ValueConstraint;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An Arrow type without its children: a layout, a width and a {@link ColumnType}. An invalid type
 * can be created, because its message can still be parsed; {@link ArrowTypeValidator} reports it.
 */
public final class PhysicalType {
  public static final PhysicalType NULL = of(Layout.NULL, 0, ColumnType.NULL);
  public static final PhysicalType BOOLEAN = of(Layout.BITS, 0, ColumnType.BOOLEAN);
  public static final PhysicalType BINARY = of(Layout.BINARY, 4, ColumnType.BINARY);
  public static final PhysicalType LARGE_BINARY = of(Layout.BINARY, 8, ColumnType.BINARY);
  public static final PhysicalType BINARY_VIEW = of(Layout.VIEW, 16, ColumnType.BINARY);
  public static final PhysicalType STRING = of(Layout.BINARY, 4, ColumnType.STRING);
  public static final PhysicalType LARGE_STRING = of(Layout.BINARY, 8, ColumnType.STRING);
  public static final PhysicalType STRING_VIEW = of(Layout.VIEW, 16, ColumnType.STRING);
  public static final PhysicalType LIST = of(Layout.LIST, 4, ColumnType.LIST);
  public static final PhysicalType LARGE_LIST = of(Layout.LIST, 8, ColumnType.LIST);
  public static final PhysicalType LIST_VIEW = of(Layout.LIST_VIEW, 4, ColumnType.LIST);
  public static final PhysicalType LARGE_LIST_VIEW = of(Layout.LIST_VIEW, 8, ColumnType.LIST);
  public static final PhysicalType MAP = of(Layout.MAP, 4, ColumnType.MAP);
  public static final PhysicalType STRUCT = of(Layout.STRUCT, 0, ColumnType.STRUCT);
  public static final PhysicalType VARIANT = of(Layout.STRUCT, 0, ColumnType.VARIANT);
  public static final PhysicalType RUN_END = of(Layout.RUN_END, 0, ColumnType.OTHER);

  private static final ColumnType DATE64 =
      new ColumnType(ColumnType.Kind.DATE, 0, 0, TimeUnit.MILLISECONDS);
  private static final Map<Integer, Integer> MAX_PRECISION_BY_BIT_WIDTH =
      Map.of(32, 9, 64, 18, 128, 38, 256, 76);

  /** Indexed by the format's {@code TimeUnit} id. */
  private static final List<TimeUnit> TIME_UNITS =
      List.of(TimeUnit.SECONDS, TimeUnit.MILLISECONDS, TimeUnit.MICROSECONDS, TimeUnit.NANOSECONDS);

  private final Layout layout;
  private final int width;
  private final ColumnType columnType;
  private final List<Integer> unionTypeIds;
  private final @Nullable String errorMessage;

  private final Map<Level, List<ValueConstraint>> constraintsByLevel = new ConcurrentHashMap<>(2);

  private PhysicalType(
      Layout layout,
      int width,
      ColumnType columnType,
      List<Integer> unionTypeIds,
      @Nullable String errorMessage) {
    this.layout = layout;
    this.width = width;
    this.columnType = columnType;
    this.unionTypeIds = unionTypeIds;
    this.errorMessage = errorMessage;
  }

  private static PhysicalType of(Layout layout, int width, ColumnType columnType) {
    return new PhysicalType(layout, width, columnType, List.of(), null);
  }

  private static PhysicalType ofFixedWidth(int bitWidth, ColumnType columnType) {
    return of(Layout.FIXED, bitWidth / Byte.SIZE, columnType);
  }

  private static PhysicalType ofInvalid(Layout layout, String expected, Object actual) {
    String message = "expected " + expected + " but found " + actual;
    return new PhysicalType(layout, 0, ColumnType.OTHER, List.of(), message);
  }

  public static PhysicalType ofFixedSizeBinary(int byteWidth) {
    return byteWidth < 0
        ? ofInvalid(Layout.FIXED, "a width of 0 or more", byteWidth)
        : of(Layout.FIXED, byteWidth, ColumnType.ofFixedBinary(byteWidth));
  }

  /** {@code precision} is the format's id: 0 is half, 1 single and 2 double. */
  public static PhysicalType ofFloatingPoint(int precision) {
    return precision < 0 || precision > 2
        ? ofInvalid(Layout.FIXED, "a half, single or double float", "precision " + precision)
        : ofFixedWidth(16 << precision, ColumnType.ofFloat(16 << precision));
  }

  /** {@code unitId} is the format's id: 0 is days and 1 milliseconds. */
  public static PhysicalType ofDate(int unitId) {
    return switch (unitId) {
      case 0 -> ofFixedWidth(Integer.SIZE, ColumnType.DATE);
      case 1 -> ofFixedWidth(Long.SIZE, DATE64);
      default -> ofUnknownUnit(unitId);
    };
  }

  /** {@code unitId} is the format's id: 0 is year-month, 1 day-time and 2 month-day-nano. */
  public static PhysicalType ofInterval(int unitId) {
    return unitId < 0 || unitId > 2
        ? ofUnknownUnit(unitId)
        : of(Layout.FIXED, 4 << unitId, ColumnType.OTHER);
  }

  public static PhysicalType ofDuration(int unitId) {
    return isTimeUnit(unitId) ? ofFixedWidth(Long.SIZE, ColumnType.OTHER) : ofUnknownUnit(unitId);
  }

  public static PhysicalType ofSignedInteger(int bitWidth) {
    return ofInteger(ColumnType.ofInteger(bitWidth));
  }

  public static PhysicalType ofUnsignedInteger(int bitWidth) {
    return ofInteger(ColumnType.ofUnsigned(bitWidth));
  }

  private static PhysicalType ofInteger(ColumnType columnType) {
    int bitWidth = columnType.size();
    return bitWidth == 8 || bitWidth == 16 || bitWidth == 32 || bitWidth == 64
        ? ofFixedWidth(bitWidth, columnType)
        : ofInvalid(Layout.FIXED, "an integer of 8, 16, 32 or 64 bits", bitWidth);
  }

  public static PhysicalType ofDecimal(int bitWidth, int precision, int scale) {
    Integer maxPrecision = MAX_PRECISION_BY_BIT_WIDTH.get(bitWidth);
    if (maxPrecision == null) {
      return ofInvalid(Layout.FIXED, "a decimal of 32, 64, 128 or 256 bits", bitWidth);
    }
    if (precision < 1 || precision > maxPrecision) {
      return ofInvalid(Layout.FIXED, "a precision from 1 to " + maxPrecision, precision);
    }
    return ofFixedWidth(bitWidth, ColumnType.ofDecimal(precision, scale));
  }

  /** {@code unitId} is the format's id, from 0 for seconds to 3 for nanoseconds. */
  public static PhysicalType ofTime(int unitId, int bitWidth) {
    if (!isTimeUnit(unitId)) {
      return ofUnknownUnit(unitId);
    }
    int expectedBitWidth = unitId < 2 ? Integer.SIZE : Long.SIZE;
    return bitWidth == expectedBitWidth
        ? ofFixedWidth(bitWidth, ColumnType.ofTime(TIME_UNITS.get(unitId)))
        : ofInvalid(
            Layout.FIXED, "a time of " + expectedBitWidth + " bits for unit " + unitId, bitWidth);
  }

  public static PhysicalType ofTimestamp(int unitId, @Nullable String zone) {
    if (!isTimeUnit(unitId)) {
      return ofUnknownUnit(unitId);
    }
    TimeUnit timeUnit = TIME_UNITS.get(unitId);
    return ofFixedWidth(
        Long.SIZE,
        zone == null || zone.isEmpty()
            ? ColumnType.ofTimestampNtz(timeUnit)
            : ColumnType.ofTimestamp(timeUnit));
  }

  public static PhysicalType ofFixedSizeList(int listSize) {
    return listSize < 0
        ? ofInvalid(Layout.FIXED_LIST, "a list size of 0 or more", listSize)
        : of(Layout.FIXED_LIST, listSize, ColumnType.LIST);
  }

  /**
   * Creates a union type.
   *
   * @param mode the format's id: 0 is sparse and 1 dense
   * @param typeIds the type id of each child; empty if each is the child's index
   */
  public static PhysicalType ofUnion(int mode, List<Integer> typeIds) {
    if (mode != 0 && mode != 1) {
      return ofInvalid(Layout.DENSE_UNION, "a sparse or dense union", "mode " + mode);
    }
    Layout layout = mode == 0 ? Layout.SPARSE_UNION : Layout.DENSE_UNION;
    return new PhysicalType(layout, Integer.BYTES, ColumnType.OTHER, typeIds, null);
  }

  /** Returns this integer type as the index type of a dictionary-encoded field. */
  PhysicalType toDictionaryIndexType() {
    return new PhysicalType(Layout.DICTIONARY, width, columnType, List.of(), errorMessage);
  }

  /** Returns the logical type, which is the same for date32 and date64. */
  public ColumnType getColumnType() {
    return columnType.kind() == ColumnType.Kind.DATE ? ColumnType.DATE : columnType;
  }

  ColumnType.Kind getKind() {
    return columnType.kind();
  }

  List<ValueConstraint> getConstraints(Level level) {
    return constraintsByLevel.computeIfAbsent(
        level, unused -> CheckTable.getConstraints(columnType, level));
  }

  public Layout getLayout() {
    return layout;
  }

  /** Returns the size in bytes of a value, offset, index or view, or a fixed-size list's length. */
  public int getWidth() {
    return width;
  }

  /** Whether an array of type {@code other} has the buffers that this type requires. */
  public boolean hasSameStorage(PhysicalType other) {
    return getStorageLayout() == other.getStorageLayout()
        && width == other.width
        && isString() == other.isString();
  }

  private Layout getStorageLayout() {
    return layout == Layout.DICTIONARY ? Layout.FIXED : layout;
  }

  /** Returns why the type violates the format, or null if it is valid. */
  @Nullable String getErrorMessage() {
    return errorMessage;
  }

  List<Integer> getUnionTypeIds() {
    return unionTypeIds;
  }

  int getUnionTypeId(int childIndex) {
    return unionTypeIds.isEmpty() ? childIndex : unionTypeIds.get(childIndex);
  }

  boolean isString() {
    return columnType.kind() == ColumnType.Kind.STRING;
  }

  private static boolean isTimeUnit(int unitId) {
    return unitId >= 0 && unitId < TIME_UNITS.size();
  }

  private static PhysicalType ofUnknownUnit(int unitId) {
    return ofInvalid(Layout.FIXED, "a unit that the format defines", "unit " + unitId);
  }
}
