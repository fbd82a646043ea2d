package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Defines which value checks apply to which type at which level, for every entry point. */
public final class CheckTable {
  private static final Set<Code> STRICT_CODES =
      EnumSet.of(
          Code.NULL_SLOT_CONTENT,
          Code.HIDDEN_NULL_IN_REQUIRED,
          Code.RUN_ENDS_EXTRA_VALUES,
          Code.RUN_ENDS_NULLABLE,
          Code.DUPLICATE_MAP_KEY,
          Code.NULLABLE_MAP_KEY,
          Code.REPLACEMENT_CHARACTER,
          Code.NUL_CHARACTER,
          Code.DOUBLE_ENCODED_UTF8,
          Code.TIMESTAMP_RANGE,
          Code.AMBIGUOUS_CALENDAR,
          Code.DELETE_TARGET_MOVED,
          Code.DUPLICATE_FILE,
          Code.SCHEMA_DRIFT);

  private CheckTable() {}

  /** Whether {@code level} reports {@code code} for a value, null or map key. */
  public static boolean isEnabled(Code code, Level level) {
    return level.includes(STRICT_CODES.contains(code) ? Level.STRICT : Level.FULL);
  }

  /**
   * Returns the constraints that {@code level} applies to each non-null value of {@code type}, at
   * most one per code. Nulls, map keys and child fields are validated by the caller.
   */
  public static List<ValueConstraint> getConstraints(ColumnType type, Level level) {
    return getAllConstraints(type)
        .filter(constraint -> isEnabled(constraint.code(), level))
        .toList();
  }

  /** Returns the constraints on a string at {@code level}, including a string in a variant. */
  public static List<StringConstraint> getStringConstraints(Level level) {
    return Arrays.stream(StringConstraint.values())
        .filter(constraint -> isEnabled(constraint.code(), level))
        .toList();
  }

  private static Stream<ValueConstraint> getAllConstraints(ColumnType type) {
    TimeUnit unit = type.unit();
    return switch (type.kind()) {
      case STRING -> Stream.of(StringConstraint.values());
      case DECIMAL -> Stream.of(DecimalRange.of(type.size()));
      case TIME -> Stream.of(TemporalRanges.createTimeOfDayConstraint(unit));
      case DATE ->
          unit == TimeUnit.MILLISECONDS
              ? Stream.of(new ValueConstraint.MultipleOfDay())
              : Stream.empty();
      case TIMESTAMP, TIMESTAMP_NTZ -> Stream.of(TemporalRanges.createTimestampConstraint(unit));
      case VARIANT -> Stream.of(new ValueConstraint.VariantEncoding());
      default -> Stream.empty();
    };
  }
}
