package io.arrowproof.sql.rows;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/**
 * Validates the non-null values at one column path. Stateless.
 *
 * <p>Each method returns whether the value is valid. If {@code collector} is null, it stops at the
 * first violation and formats no message. Otherwise it adds every violation to {@code collector}.
 */
public abstract class CatalystValueValidator implements Serializable {
  CatalystValueValidator() {}

  /** Validates a value in Catalyst's internal representation, such as UTF8String or ArrayData. */
  public abstract boolean testValue(Object value, @Nullable RowFindingCollector collector);

  /** Validates the field or element at {@code ordinal}, without copying it where possible. */
  abstract boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector);

  /**
   * Fast path: returns true only if rows [startRow, endRow) of {@code vector} are valid. It may
   * return false for valid rows, because it can read values that no row references.
   */
  boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    ColumnarArray values = new ColumnarArray(vector, 0, endRow);
    for (int row = startRow; row < endRow; row++) {
      if (!vector.isNullAt(row) && !testValueAt(values, row, null)) {
        return false;
      }
    }
    return true;
  }
}
