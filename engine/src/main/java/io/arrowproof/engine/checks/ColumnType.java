package io.arrowproof.engine.checks;

import java.io.Serializable;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/**
 * The logical type of a column, in any format. Use the constants and factory methods.
 *
 * @param size the bit width of a number, the precision of a decimal, the byte width of a fixed-size
 *     binary, or the maximum character count of a string; otherwise 0
 * @param scale the scale of a decimal; otherwise 0
 * @param unit the unit of a date, time or timestamp; otherwise days
 */
public record ColumnType(Kind kind, int size, int scale, TimeUnit unit) implements Serializable {
  /** A type without its parameters. */
  public enum Kind {
    /** Contains only nulls. */
    NULL,
    BOOLEAN,
    INTEGER,
    UNSIGNED,
    FLOAT,
    DECIMAL,
    STRING,
    BINARY,
    UUID,
    DATE,
    TIME,
    /** An instant. */
    TIMESTAMP,
    /** A date and time without a zone. */
    TIMESTAMP_NTZ,
    STRUCT,
    /** Has one child, {@code element}. */
    LIST,
    /** Has the children {@code key} and {@code value}. */
    MAP,
    VARIANT,
    /** Intervals, unions, geometry and other types. Compatible with every type. */
    OTHER
  }

  public static final ColumnType NULL = of(Kind.NULL, 0);
  public static final ColumnType BOOLEAN = of(Kind.BOOLEAN, 0);
  public static final ColumnType STRING = of(Kind.STRING, 0);
  public static final ColumnType BINARY = of(Kind.BINARY, 0);
  public static final ColumnType UUID = of(Kind.UUID, 0);
  public static final ColumnType DATE = of(Kind.DATE, 0);
  public static final ColumnType STRUCT = of(Kind.STRUCT, 0);
  public static final ColumnType LIST = of(Kind.LIST, 0);
  public static final ColumnType MAP = of(Kind.MAP, 0);
  public static final ColumnType VARIANT = of(Kind.VARIANT, 0);
  public static final ColumnType OTHER = of(Kind.OTHER, 0);

  public static ColumnType ofInteger(int bitWidth) {
    return of(Kind.INTEGER, bitWidth);
  }

  public static ColumnType ofUnsigned(int bitWidth) {
    return of(Kind.UNSIGNED, bitWidth);
  }

  public static ColumnType ofFloat(int bitWidth) {
    return of(Kind.FLOAT, bitWidth);
  }

  public static ColumnType ofDecimal(int precision, int scale) {
    return new ColumnType(Kind.DECIMAL, precision, scale, TimeUnit.DAYS);
  }

  public static ColumnType ofVarchar(int maxCharacterCount) {
    return of(Kind.STRING, maxCharacterCount);
  }

  public static ColumnType ofFixedBinary(int byteWidth) {
    return of(Kind.BINARY, byteWidth);
  }

  public static ColumnType ofTime(TimeUnit unit) {
    return new ColumnType(Kind.TIME, 0, 0, unit);
  }

  public static ColumnType ofTimestamp(TimeUnit unit) {
    return new ColumnType(Kind.TIMESTAMP, 0, 0, unit);
  }

  public static ColumnType ofTimestampNtz(TimeUnit unit) {
    return new ColumnType(Kind.TIMESTAMP_NTZ, 0, 0, unit);
  }

  private static ColumnType of(Kind kind, int size) {
    return new ColumnType(kind, size, 0, TimeUnit.DAYS);
  }

  /** Whether this is a timestamp, with or without a zone. */
  public boolean isTimestamp() {
    return kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMP_NTZ;
  }

  @Override
  public String toString() {
    String kindName = kind.name().toLowerCase(Locale.ROOT);
    return switch (kind) {
      case INTEGER -> "int" + size;
      case UNSIGNED -> "uint" + size;
      case FLOAT -> kindName + size;
      case DECIMAL -> kindName + "(" + size + "," + scale + ")";
      case TIME, TIMESTAMP, TIMESTAMP_NTZ ->
          kindName + "(" + unit.name().toLowerCase(Locale.ROOT) + ")";
      default -> size == 0 ? kindName : kindName + "(" + size + ")";
    };
  }
}
