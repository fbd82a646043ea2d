package io.arrowproof.sql.rows;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * Validates the nullability and the values of a column, field, element, map key or map value.
 *
 * @param nullCode the code reported for a null; null if the field is nullable
 * @param valueValidator validates non-null values; null if no code applies to them
 */
public record FieldValidator(
    ColumnPath path, @Nullable Code nullCode, @Nullable CatalystValueValidator valueValidator)
    implements Serializable {

  /** Returns whether a null is valid in this field. */
  public boolean testNull(@Nullable RowFindingCollector collector) {
    if (nullCode != null && collector != null) {
      collector.add(nullCode, path, () -> "expected a value but found null");
    }
    return nullCode == null;
  }

  /** Validates a value in Catalyst's internal representation. */
  public boolean testValue(@Nullable Object value, @Nullable RowFindingCollector collector) {
    return value == null
        ? testNull(collector)
        : valueValidator == null || valueValidator.testValue(value, collector);
  }

  /** Validates the field or element at {@code ordinal}, ignoring its declared nullability. */
  public boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return container.isNullAt(ordinal)
        ? testNull(collector)
        : valueValidator == null || valueValidator.testValueAt(container, ordinal, collector);
  }

  boolean testElements(ArrayData elements, @Nullable RowFindingCollector collector) {
    boolean valid = true;
    int elementCount = elements.numElements();
    for (int i = 0; i < elementCount && (valid || collector != null); i++) {
      valid &= testValueAt(elements, i, collector);
    }
    return valid;
  }

  /** Fast path over rows [startRow, endRow). False means that each row must be validated. */
  public boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    if (nullCode != null) {
      for (int row = startRow; row < endRow; row++) {
        if (vector.isNullAt(row)) {
          return false;
        }
      }
    }
    return valueValidator == null || valueValidator.isAllValid(vector, startRow, endRow);
  }

  /** Applies {@link #isAllValid} to the elements of rows [startRow, endRow) of {@code parent}. */
  boolean areElementsAllValid(
      WritableColumnVector parent, int startRow, int endRow, ColumnVector elements) {
    int startOffset = Integer.MAX_VALUE;
    int endOffset = 0;
    for (int row = startRow; row < endRow; row++) {
      if (!parent.isNullAt(row) && parent.getArrayLength(row) > 0) {
        startOffset = Math.min(startOffset, parent.getArrayOffset(row));
        endOffset = Math.max(endOffset, parent.getArrayOffset(row) + parent.getArrayLength(row));
      }
    }
    return endOffset == 0 || isAllValid(elements, startOffset, endOffset);
  }
}
