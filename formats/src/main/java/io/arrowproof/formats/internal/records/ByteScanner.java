package io.arrowproof.formats.internal.records;

import io.arrowproof.formats.internal.io.ByteArrays;

/**
 * Word-at-a-time searches in a {@link LineBuffer}. In each returned mask, the lowest set bit marks
 * the first matching byte; higher bits can be false positives.
 */
public final class ByteScanner {
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ByteScanner() {}

  /** Returns a word with {@code value} in each byte. */
  public static long broadcastByte(int value) {
    return (value & 0xFF) * LOW_BITS;
  }

  /**
   * Marks the bytes of {@code word} that equal the {@link #broadcastByte} byte of {@code pattern}.
   */
  public static long matchEqualBytes(long word, long pattern) {
    return matchBytesLessThan(word ^ pattern, LOW_BITS);
  }

  /** Marks the bytes of {@code word} that are less than the ASCII byte of {@code pattern}. */
  public static long matchBytesLessThan(long word, long pattern) {
    return (word - pattern) & ~word & HIGH_BITS;
  }

  /** Returns the index of the first marked byte, or 8 if there is none. */
  public static int getFirstMatchIndex(long mask) {
    return Long.numberOfTrailingZeros(mask) >>> 3;
  }

  /** Returns the index of the first byte at or after {@code start} that is not an ASCII digit. */
  public static int skipDigits(byte[] bytes, int start) {
    int index = start;
    while (true) {
      long digits = ByteArrays.getLong(bytes, index) ^ ('0' * LOW_BITS);
      long nonDigitMask = ((digits + 0x76 * LOW_BITS) | digits) & HIGH_BITS;
      if (nonDigitMask != 0) {
        return index + getFirstMatchIndex(nonDigitMask);
      }
      index += Long.BYTES;
    }
  }

  /** Whether each byte of {@code word} is a digit where {@code template} has '0', else equal. */
  static boolean matchesTemplate(long word, long template, long digitMask) {
    long difference = word ^ template;
    long nonDigitMask = ((difference + 0x76 * LOW_BITS) | difference) & HIGH_BITS;
    return (nonDigitMask | (difference & ~digitMask)) == 0;
  }
}
