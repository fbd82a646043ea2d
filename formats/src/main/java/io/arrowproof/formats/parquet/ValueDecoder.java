package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.values.ValueBatch;

/** Decodes the values of one page in batches. */
interface ValueDecoder {
  /** Decodes 1 to {@code maxValueCount} values into {@code output}, which has that capacity. */
  void readValues(ValueBatch output, int maxValueCount);

  /** Whether the page encodes more values than were read. */
  boolean hasRemainingValues();
}
