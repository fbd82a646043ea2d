package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.DecimalRange;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.engine.checks.RangeConstraint;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.ValueConstraint;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.NumericPredicates.InPrecision;
import io.arrowproof.formats.internal.values.NumericPredicates.InRange;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a column's predicates from {@link CheckTable}, and adds those for the width of its
 * physical type and of the table's type.
 */
final class ColumnPredicates {

  private static final int MAX_LONG_DIGIT_COUNT = 19;

  private ColumnPredicates() {}

  /** Returns the predicates that {@code level} enables, at most one per code. */
  static List<BatchPredicate> of(
      ColumnType fileType, ColumnType tableType, ValueRepresentation representation, Level level) {
    List<BatchPredicate> predicates = new ArrayList<>();
    ColumnType effectiveType = getEffectiveType(fileType, tableType);
    for (ValueConstraint constraint : CheckTable.getConstraints(effectiveType, level)) {
      // Variants are validated with their group, and only Arrow has dates in milliseconds.
      if (constraint instanceof StringConstraint stringConstraint) {
        predicates.add(TextPredicates.of(stringConstraint));
      } else if (constraint instanceof RangeConstraint range) {
        predicates.add(new InRange(range.code(), range.range(), range.message()));
      } else if (constraint instanceof DecimalRange precision) {
        predicates.add(createPrecisionPredicate(precision, representation));
      }
    }
    if (fileType.kind() == Kind.INTEGER || fileType.kind() == Kind.UNSIGNED) {
      predicates.addAll(createIntegerPredicates(fileType, tableType));
    } else if (effectiveType.kind() == Kind.STRING
        && tableType.kind() == Kind.STRING
        && tableType.size() > 0) {
      predicates.add(new TextPredicates.MaxLength(tableType.size()));
    }
    predicates.removeIf(predicate -> !CheckTable.isEnabled(predicate.code(), level));
    return predicates;
  }

  /** Returns the file's type, restricted by {@code tableType}. */
  private static ColumnType getEffectiveType(ColumnType fileType, ColumnType tableType) {
    return switch (fileType.kind()) {
      case DECIMAL -> ColumnType.ofDecimal(getMaxDigitCount(fileType, tableType), fileType.scale());
      case BINARY -> tableType.kind() == Kind.STRING ? ColumnType.STRING : fileType;
      default -> fileType;
    };
  }

  /** Returns the maximum number of digits of an unscaled value in the file. */
  private static int getMaxDigitCount(ColumnType fileType, ColumnType tableType) {
    int filePrecision =
        FileLimits.checkLimit(
            fileType.size(), FileLimits.MAX_DECIMAL_DIGITS, "digits in a decimal type");
    return tableType.kind() == Kind.DECIMAL
        ? Math.max(
            0, Math.min(filePrecision, tableType.size() - tableType.scale() + fileType.scale()))
        : filePrecision;
  }

  private static BatchPredicate createPrecisionPredicate(
      DecimalRange range, ValueRepresentation representation) {
    return representation == ValueRepresentation.BIG_INTEGER
        ? new InPrecision(range)
        : new InRange(Code.DECIMAL_PRECISION, range.toLongRange(), range.formatMessage());
  }

  private static List<BatchPredicate> createIntegerPredicates(
      ColumnType fileType, ColumnType tableType) {
    List<BatchPredicate> predicates = new ArrayList<>();
    // An unsigned value of 2^63 or more is a negative long, and exceeds every narrower type.
    long minValue = fileType.kind() == Kind.UNSIGNED ? 0 : Long.MIN_VALUE;
    boolean isNarrowed =
        (tableType.kind() == Kind.INTEGER || tableType.kind() == Kind.UNSIGNED)
            && !tableType.equals(fileType);
    LongRange fileRange = getIntegerRange(fileType);
    if (isNarrowed || fileType.size() < Long.SIZE) {
      LongRange tableRange = isNarrowed ? getIntegerRange(tableType) : fileRange;
      long min = Math.max(fileRange.min(), tableRange.min());
      long max = Math.min(fileRange.max(), tableRange.max());
      LongRange commonRange = new LongRange(min, max);
      String expectedText = "an integer from " + commonRange.min() + " to " + commonRange.max();
      predicates.add(
          new InRange(
              Code.INTEGER_OUT_OF_RANGE,
              commonRange,
              FormatErrors.formatMismatch(expectedText, "a value outside that range")));
    }
    if (tableType.kind() == Kind.DECIMAL
        && tableType.size() - tableType.scale() <= MAX_LONG_DIGIT_COUNT) {
      DecimalRange decimalRange = DecimalRange.of(tableType.size() - tableType.scale());
      LongRange precisionRange = decimalRange.toLongRange();
      predicates.add(
          new InRange(
              Code.DECIMAL_PRECISION,
              new LongRange(Math.max(minValue, precisionRange.min()), precisionRange.max()),
              decimalRange.formatMessage()));
    }
    return predicates;
  }

  private static LongRange getIntegerRange(ColumnType integerType) {
    long max = Long.MAX_VALUE >> (Long.SIZE - integerType.size());
    return integerType.kind() == Kind.UNSIGNED
        ? new LongRange(0, integerType.size() == Long.SIZE ? max : 2 * max + 1)
        : new LongRange(-max - 1, max);
  }
}
