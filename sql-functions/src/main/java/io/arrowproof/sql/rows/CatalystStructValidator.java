package io.arrowproof.sql.rows;

import java.util.SortedMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Validates the fields of a struct or row. */
final class CatalystStructValidator extends CatalystValueValidator {
  private final int fieldCount;
  private final int[] ordinals;
  private final FieldValidator[] fieldValidators;

  CatalystStructValidator(int fieldCount, SortedMap<Integer, FieldValidator> validatorsByOrdinal) {
    this.fieldCount = fieldCount;
    this.ordinals = validatorsByOrdinal.keySet().stream().mapToInt(Integer::intValue).toArray();
    this.fieldValidators = validatorsByOrdinal.values().toArray(FieldValidator[]::new);
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    InternalRow row = (InternalRow) value;
    boolean valid = true;
    for (int i = 0; i < fieldValidators.length && (valid || collector != null); i++) {
      valid &= fieldValidators[i].testValueAt(row, ordinals[i], collector);
    }
    return valid;
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return testValue(container.getStruct(ordinal, fieldCount), collector);
  }

  @Override
  boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    if (!(vector instanceof WritableColumnVector)) {
      return super.isAllValid(vector, startRow, endRow);
    }
    for (int i = 0; i < fieldValidators.length; i++) {
      if (!fieldValidators[i].isAllValid(vector.getChild(ordinals[i]), startRow, endRow)) {
        return false;
      }
    }
    return true;
  }
}
