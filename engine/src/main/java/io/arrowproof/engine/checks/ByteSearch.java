package io.arrowproof.engine.checks;

import io.arrowproof.engine.internal.kernel.Memory;
import org.jspecify.annotations.Nullable;

/** Searches memory for a byte, eight bytes per iteration. */
final class ByteSearch {
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteSearch() {}

  /** Returns the first index in [start, end) whose byte is {@code target}, or Utf8.NOT_FOUND. */
  static long indexOf(@Nullable Object base, long offset, long start, long end, byte target) {
    long pattern = (target & 0xFF) * LOW_BITS;
    long index = start;
    for (; index + Long.BYTES <= end; index += Long.BYTES) {
      long difference = Memory.getLong(base, offset + index) ^ pattern;
      // A borrow can set the bit of a later byte too, but the lowest set bit is exact.
      long zeroBytes = (difference - LOW_BITS) & ~difference & HIGH_BITS;
      if (zeroBytes != 0) {
        return index + Long.numberOfTrailingZeros(zeroBytes) / Byte.SIZE;
      }
    }
    for (; index < end; index++) {
      if (Memory.getByte(base, offset + index) == target) {
        return index;
      }
    }
    return Utf8.NOT_FOUND;
  }
}
