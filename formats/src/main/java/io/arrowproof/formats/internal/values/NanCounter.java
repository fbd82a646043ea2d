package io.arrowproof.formats.internal.values;

/** Counts the NaNs of a floating-point column. Counting is disabled initially. */
final class NanCounter {
  private boolean enabled;
  private long nanCount;

  void enableCounting() {
    enabled = true;
  }

  long getNanCount() {
    if (!enabled) {
      throw new IllegalStateException("NaN counting was not enabled");
    }
    return nanCount;
  }

  void addValues(ValueBatch values) {
    for (int i = 0; enabled && i < values.valueCount; i++) {
      nanCount += Double.isNaN(values.doubles[i]) ? 1 : 0;
    }
  }

  /**
   * Counts the dictionary entries at the first {@code indexCount} indices, except negative ones.
   */
  void addIndices(ValueBatch entries, int[] indices, int indexCount) {
    for (int i = 0; enabled && i < indexCount; i++) {
      nanCount += indices[i] >= 0 && Double.isNaN(entries.doubles[indices[i]]) ? 1 : 0;
    }
  }
}
