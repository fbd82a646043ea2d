package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.checks.ColumnType;

/** The array of a {@link ValueBatch} that stores a column's values, and their sort order. */
public enum ValueRepresentation {
  LONG,
  UNSIGNED_LONG,
  DOUBLE,
  /** Bytes, compared as unsigned. */
  BYTES,
  /** The bytes of a big-endian two's-complement integer. */
  BIG_INTEGER;

  /** Returns the representation that can store any value of {@code type}. */
  public static ValueRepresentation of(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN, INTEGER, DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ -> LONG;
      case UNSIGNED -> UNSIGNED_LONG;
      case FLOAT -> DOUBLE;
      case DECIMAL -> BIG_INTEGER;
      default -> BYTES;
    };
  }
}
