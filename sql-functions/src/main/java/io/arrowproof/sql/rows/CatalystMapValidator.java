package io.arrowproof.sql.rows;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.KeyHashSet;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Validates a map's keys and values and, with a {@link MapKeyComparator}, key uniqueness. */
final class CatalystMapValidator extends CatalystValueValidator {
  private final ColumnPath keyPath;
  private final @Nullable FieldValidator keyValidator;
  private final @Nullable FieldValidator valueValidator;
  private final @Nullable MapKeyComparator keyComparator;

  CatalystMapValidator(
      ColumnPath keyPath,
      @Nullable FieldValidator keyValidator,
      @Nullable FieldValidator valueValidator,
      @Nullable MapKeyComparator keyComparator) {
    this.keyPath = keyPath;
    this.keyValidator = keyValidator;
    this.valueValidator = valueValidator;
    this.keyComparator = keyComparator;
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    MapData map = (MapData) value;
    boolean valid = keyValidator == null || keyValidator.testElements(map.keyArray(), collector);
    valid &= valueValidator == null || valueValidator.testElements(map.valueArray(), collector);
    return testUniqueKeys(map, collector) && valid;
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    return testValue(container.getMap(ordinal), collector);
  }

  @Override
  boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    if (keyComparator != null || !(vector instanceof WritableColumnVector mapVector)) {
      return super.isAllValid(vector, startRow, endRow);
    }
    return (keyValidator == null
            || keyValidator.areElementsAllValid(mapVector, startRow, endRow, mapVector.getChild(0)))
        && (valueValidator == null
            || valueValidator.areElementsAllValid(
                mapVector, startRow, endRow, mapVector.getChild(1)));
  }

  private boolean testUniqueKeys(MapData map, @Nullable RowFindingCollector collector) {
    if (keyComparator == null) {
      return true;
    }
    ArrayData keyArray = map.keyArray();
    int duplicateCount = keyComparator.countDuplicates(keyArray);
    if (duplicateCount > 0 && collector != null) {
      collector.add(Code.DUPLICATE_MAP_KEY, keyPath, () -> KeyHashSet.DUPLICATE_KEY_MESSAGE);
    }
    return duplicateCount == 0;
  }
}
