package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.internal.kernel.Memory;
import io.arrowproof.formats.internal.io.ByteArrays;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tests binary values against two bounds. A value between the bounds starts with their common
 * prefix, and the next eight bytes usually determine the result.
 */
final class BinaryBounds {
  /** For each byte count up to 8, a mask that retains that many leading bytes of a word. */
  private static final long[] PREFIX_MASKS =
      IntStream.range(0, 16)
          .mapToLong(byteCount -> byteCount < Long.BYTES ? (1L << (8 * byteCount)) - 1 : -1L)
          .toArray();

  private final byte[] min;
  private final byte @Nullable [] max;
  private final int commonPrefixLength;
  private final byte[] paddedMin;
  private final long minWord;
  private final long maxWord;
  private long slowPathCount;

  BinaryBounds(byte[] min, byte @Nullable [] max) {
    this.min = min;
    this.max = max;
    int mismatchIndex = max == null ? 0 : Arrays.mismatch(min, max);
    this.commonPrefixLength = mismatchIndex < 0 ? min.length : mismatchIndex;
    this.paddedMin = copyWithPadding(min);
    this.minWord =
        toComparableWord(
            readPrefixWord(paddedMin, commonPrefixLength, min.length - commonPrefixLength));
    this.maxWord =
        max == null
            ? Long.MAX_VALUE
            : toComparableWord(
                readPrefixWord(
                    copyWithPadding(max), commonPrefixLength, max.length - commonPrefixLength));
  }

  /** Returns the number of values that took the slow path, including all that equal a bound. */
  long getSlowPathCount() {
    return slowPathCount;
  }

  int findFirstOutOfBounds(ValueBatch values, int from, int to) {
    if (from < to) {
      // Values are stored in order, so this bounds-checks every word read that starts within one.
      Objects.checkFromToIndex(
          values.starts[from], values.getEndOffset(to - 1) + Long.BYTES, values.bytes.length);
    }
    for (int i = findFirstSlowPathIndex(values, from, to);
        i < to;
        i = findFirstSlowPathIndex(values, i + 1, to)) {
      slowPathCount++;
      int offset = values.starts[i];
      int end = values.getEndOffset(i);
      if (Arrays.compareUnsigned(values.bytes, offset, end, min, 0, min.length) < 0
          || (max != null
              && Arrays.compareUnsigned(values.bytes, offset, end, max, 0, max.length) > 0)) {
        return i;
      }
    }
    return to;
  }

  /**
   * Fast path. With a short prefix it has no call or inner loop, so its state stays in registers.
   */
  private int findFirstSlowPathIndex(ValueBatch values, int from, int to) {
    byte[] bytes = values.bytes;
    int[] starts = values.starts;
    int[] lengths = values.lengths;
    int prefixLength = commonPrefixLength;
    long prefixMask = PREFIX_MASKS[Math.min(prefixLength, Long.BYTES)];
    long prefix = readPrefixWord(paddedMin, 0, prefixLength);
    long low = minWord;
    long high = maxWord;
    for (int i = from; i < to; i++) {
      int offset = starts[i];
      int suffixLength = lengths[i] - prefixLength;
      if (suffixLength < 0
          || (Memory.getLong(bytes, Memory.BYTE_ARRAY_OFFSET + offset) & prefixMask) != prefix
          || (prefixLength > Long.BYTES && !hasLongPrefix(bytes, offset))) {
        return i;
      }
      long word = toComparableWord(readPrefixWord(bytes, offset + prefixLength, suffixLength));
      if (word <= low || word >= high) {
        return i;
      }
    }
    return to;
  }

  private boolean hasLongPrefix(byte[] bytes, int offset) {
    int lastWordOffset = commonPrefixLength - Long.BYTES;
    long difference =
        ByteArrays.getLong(bytes, offset + lastWordOffset)
            ^ ByteArrays.getLong(paddedMin, lastWordOffset);
    for (int wordOffset = Long.BYTES; wordOffset < lastWordOffset; wordOffset += Long.BYTES) {
      difference |=
          ByteArrays.getLong(bytes, offset + wordOffset)
              ^ ByteArrays.getLong(paddedMin, wordOffset);
    }
    return difference == 0;
  }

  /** Reads up to eight bytes, padded with zeros. */
  private static long readPrefixWord(byte[] bytes, int offset, int length) {
    // The mask of 15 lets the JIT compiler eliminate the bounds check.
    return Memory.getLong(bytes, Memory.BYTE_ARRAY_OFFSET + offset)
        & PREFIX_MASKS[Math.min(length, Long.BYTES) & 15];
  }

  /** Returns a long whose signed order equals the unsigned order of the word's bytes. */
  private static long toComparableWord(long word) {
    return Long.reverseBytes(word) ^ Long.MIN_VALUE;
  }

  private static byte[] copyWithPadding(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length + ByteArrays.PADDING);
  }
}
