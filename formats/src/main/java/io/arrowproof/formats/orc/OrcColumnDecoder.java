package io.arrowproof.formats.orc;

import java.util.function.IntToLongFunction;

/** Decodes and validates the values of one column in one stripe. */
@FunctionalInterface
interface OrcColumnDecoder {
  /** The maximum {@code valueCount} per call, so that a batch's arrays fit in the L1 cache. */
  int BATCH_SIZE = 1024;

  /**
   * Decodes and validates the next {@code valueCount} values.
   *
   * @param rowMapping maps a value index to its row index
   * @param digests receives each value's digest; empty unless the column is part of a map key
   */
  void readValues(int valueCount, IntToLongFunction rowMapping, long[] digests);
}
