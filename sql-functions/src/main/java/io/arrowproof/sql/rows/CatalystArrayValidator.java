package io.arrowproof.sql.rows;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Validates each element of an array. */
final class CatalystArrayValidator extends CatalystValueValidator {
  private final FieldValidator elementValidator;

  CatalystArrayValidator(FieldValidator elementValidator) {
    this.elementValidator = elementValidator;
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    return elementValidator.testElements((ArrayData) value, collector);
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return elementValidator.testElements(container.getArray(ordinal), collector);
  }

  @Override
  boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    return vector instanceof WritableColumnVector arrayVector
        ? elementValidator.areElementsAllValid(
            arrayVector, startRow, endRow, arrayVector.arrayData())
        : super.isAllValid(vector, startRow, endRow);
  }
}
