package io.arrowproof.formats.internal.values;

import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import java.util.function.IntToLongFunction;

/** A predicate and the counter of the rows that violate it. */
record CountingPredicate(BatchPredicate predicate, InvalidRowCounter rowCounter) {
  void addViolation(ValueBatch values, int index, long rowIndex) {
    rowCounter.addRow(
        rowIndex, rowCounter.isEmpty() ? predicate.describeViolation(values, index) : "");
  }

  void validateBatch(ValueBatch values, IntToLongFunction rowLookup) {
    int valueCount = values.valueCount;
    int index = predicate.findFirstViolation(values, 0, valueCount);
    for (;
        index < valueCount;
        index = predicate.findFirstViolation(values, index + 1, valueCount)) {
      addViolation(values, index, rowLookup.applyAsLong(index));
    }
  }
}
