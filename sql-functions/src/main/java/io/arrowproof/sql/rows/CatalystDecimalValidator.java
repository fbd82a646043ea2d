package io.arrowproof.sql.rows;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.DecimalRange;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * Validates the digit count of decimals. {@code Decimal.precision()} cannot be used, because a
 * reader sets it from the schema.
 */
final class CatalystDecimalValidator extends CatalystValueValidator {
  private final ColumnPath path;
  private final DecimalRange range;
  private final int scale;
  private final boolean isCompact;

  CatalystDecimalValidator(ColumnPath path, DecimalRange range, int scale) {
    this.path = path;
    this.range = range;
    this.scale = scale;
    this.isCompact = range.getPrecision() <= Decimal.MAX_LONG_DIGITS();
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    return recordResult(isInRange((Decimal) value), collector);
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return recordResult(isInRangeAt(container, ordinal), collector);
  }

  private boolean isInRangeAt(SpecializedGetters container, int ordinal) {
    if (container instanceof UnsafeRow || container instanceof UnsafeArrayData) {
      if (isCompact) {
        return range.contains(container.getLong(ordinal));
      }
      byte[] unscaled = container.getBinary(ordinal);
      return range.containsBigEndian(unscaled, 0, unscaled.length);
    }
    try {
      return isInRange(container.getDecimal(ordinal, range.getPrecision(), scale));
    } catch (ArithmeticException precisionOverflow) {
      // Column vectors throw on a value that exceeds the precision.
      return false;
    }
  }

  private boolean isInRange(Decimal value) {
    if (value.scale() == scale && value.precision() <= Decimal.MAX_LONG_DIGITS()) {
      return range.contains(value.toUnscaledLong());
    }
    BigDecimal rescaled = value.toJavaBigDecimal().setScale(scale, RoundingMode.HALF_UP);
    return range.contains(rescaled.unscaledValue());
  }

  private boolean recordResult(boolean valid, @Nullable RowFindingCollector collector) {
    if (!valid && collector != null) {
      collector.add(range.code(), path, range::formatMessage);
    }
    return valid;
  }
}
