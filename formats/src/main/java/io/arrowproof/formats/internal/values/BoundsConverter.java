package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.Literal;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/**
 * Converts bounds from the scale and time unit of {@code tableType} to those of {@code fileType}.
 */
record BoundsConverter(ColumnType tableType, ColumnType fileType) {
  /** Returns the range of stored values that the table reads as {@code min} to {@code max}. */
  LiteralRange toFileRange(@Nullable Literal min, @Nullable Literal max) {
    if (fileType.kind() == ColumnType.Kind.OTHER) {
      return LiteralRange.NONE;
    }
    Literal fileMin =
        min instanceof Literal.DecimalLiteral decimal
            ? Literal.of(toFileValue(decimal.number()))
            : min;
    Literal fileMax = max;
    if (max instanceof Literal.DecimalLiteral decimal) {
      // A reader rounds a finer unit down, so the upper bound extends to the end of its unit.
      BigDecimal successor = decimal.number().add(BigDecimal.ONE.movePointLeft(tableType.scale()));
      fileMax = Literal.of(toFileValue(successor).subtract(BigDecimal.ONE));
    }
    return new LiteralRange(fileMin, fileMax);
  }

  /** Returns the smallest stored integer that the table reads as at least {@code value}. */
  private BigDecimal toFileValue(BigDecimal value) {
    return value
        .movePointRight(fileType.scale())
        .multiply(BigDecimal.valueOf(tableType.unit().toNanos(1)))
        .divide(BigDecimal.valueOf(fileType.unit().toNanos(1)), 0, RoundingMode.CEILING);
  }
}
