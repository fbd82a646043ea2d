package io.arrowproof.engine.checks;

import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import io.arrowproof.engine.internal.kernel.Utf8Automaton;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * UTF-8 validation by RFC 3629. Methods that take an array range check its bounds. Methods named
 * {@code ...At} take a {@link Memory} base and offset, and do not.
 */
public final class Utf8 {
  /** The result of a search with no match. */
  public static final int NOT_FOUND = -1;

  private static final long HIGH_BITS = 0x8080808080808080L;

  /**
   * Up to this length, testing for ASCII first is faster than the kernel's copy to scratch memory.
   */
  private static final int MAX_ASCII_PROBE_BYTES = 512;

  private Utf8() {}

  /** Whether the {@code length} bytes at {@code start} are valid UTF-8. */
  public static boolean isValid(byte[] bytes, int start, int length) {
    return isValidAt(bytes, toMemoryOffset(bytes, start, length), length);
  }

  /** Whether the bytes are valid UTF-8. Efficient for both a short value and a page. */
  public static boolean isValidAt(@Nullable Object base, long offset, long length) {
    if (base != null
        && length > 0
        && length <= 2 * Long.BYTES
        && offset + length >= Memory.BYTE_ARRAY_OFFSET + Long.BYTES) {
      return Utf8Automaton.isShortValid(base, offset, (int) length);
    }
    return (length <= MAX_ASCII_PROBE_BYTES && isAsciiAt(base, offset, length))
        || Kernels.ACTIVE.isUtf8(base, offset, length);
  }

  /** Whether all bytes are ASCII, which implies that every subrange is valid UTF-8. */
  public static boolean isAscii(byte[] bytes, int start, int length) {
    return isAsciiAt(bytes, toMemoryOffset(bytes, start, length), length);
  }

  /** Whether all bytes are ASCII. Returns at the first non-ASCII word. */
  public static boolean isAsciiAt(@Nullable Object base, long offset, long length) {
    if (length >= Long.BYTES) {
      long lastWordOffset = offset + length - Long.BYTES;
      for (long position = offset; position < lastWordOffset; position += Long.BYTES) {
        if ((Memory.getLong(base, position) & HIGH_BITS) != 0) {
          return false;
        }
      }
      return (Memory.getLong(base, lastWordOffset) & HIGH_BITS) == 0;
    }
    int combinedBits = 0;
    for (int i = 0; i < length; i++) {
      combinedBits |= Memory.getByte(base, offset + i);
    }
    return combinedBits >= 0;
  }

  /** Returns the index of the first invalid sequence, relative to {@code start}, or NOT_FOUND. */
  public static long findFirstInvalid(byte[] bytes, int start, int length) {
    return findFirstInvalidAt(bytes, toMemoryOffset(bytes, start, length), length);
  }

  /**
   * Returns the index of the first invalid sequence, or NOT_FOUND. Reads one byte per step, so call
   * it only after validation has failed.
   */
  public static long findFirstInvalidAt(@Nullable Object base, long offset, long length) {
    return Utf8Automaton.findFirstInvalid(base, offset, length);
  }

  /** Returns the index of the first U+FFFD, or NOT_FOUND. */
  static long findFirstReplacementAt(@Nullable Object base, long offset, long length) {

    long index = ByteSearch.indexOf(base, offset, 0, length - 2, (byte) 0xEF);
    while (index != NOT_FOUND
        && (Memory.getByte(base, offset + index + 1) != (byte) 0xBF
            || Memory.getByte(base, offset + index + 2) != (byte) 0xBD)) {
      index = ByteSearch.indexOf(base, offset, index + 1, length - 2, (byte) 0xEF);
    }
    return index;
  }

  /** Whether {@code value} is a continuation byte, with which no valid string starts. */
  public static boolean isContinuation(byte value) {
    return value < (byte) 0xC0;
  }

  /** Returns a negative number if and only if {@code value} is a continuation byte. Branch-free. */
  public static int getContinuationSign(byte value) {
    return value - (byte) 0xC0;
  }

  private static long toMemoryOffset(byte[] bytes, int start, int length) {
    return Memory.BYTE_ARRAY_OFFSET + Objects.checkFromIndexSize(start, length, bytes.length);
  }
}
