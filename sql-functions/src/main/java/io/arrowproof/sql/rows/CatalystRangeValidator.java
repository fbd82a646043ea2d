package io.arrowproof.sql.rows;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.RangeConstraint;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.jspecify.annotations.Nullable;

/** Validates the range of timestamps and times of day, which Spark stores as longs. */
final class CatalystRangeValidator extends CatalystValueValidator {
  private final ColumnPath path;
  private final RangeConstraint constraint;

  CatalystRangeValidator(ColumnPath path, RangeConstraint constraint) {
    this.path = path;
    this.constraint = constraint;
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    return testLong((Long) value, collector);
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return testLong(container.getLong(ordinal), collector);
  }

  private boolean testLong(long value, @Nullable RowFindingCollector collector) {
    boolean valid = constraint.range().contains(value);
    if (!valid && collector != null) {
      collector.add(constraint.code(), path, constraint::message);
    }
    return valid;
  }
}
