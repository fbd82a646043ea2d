package io.arrowproof.formats.orc;

import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.ValueBatch;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * The consumers of a column's decoded values.
 *
 * @param observer receives each batch that is not dictionary-encoded, after validation
 */
record ValueSink(
    ColumnValueValidator validator,
    OrcBloomFilterValidator bloomFilter,
    Consumer<ValueBatch> observer) {
  void addValues(ValueBatch values, IntToLongFunction rowMapping) {
    validator.validateBatch(values, rowMapping);
    bloomFilter.validateValues(values, null, values.valueCount, rowMapping);
    observer.accept(values);
  }
}
