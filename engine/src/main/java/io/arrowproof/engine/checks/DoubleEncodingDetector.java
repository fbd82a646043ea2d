package io.arrowproof.engine.checks;

import io.arrowproof.engine.internal.kernel.Memory;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * Finds UTF-8 that was decoded as Windows-1252 or Latin-1 and encoded again, such as {@code Ã¼} for
 * {@code ü}. A candidate is a run of characters whose single-byte codes form a UTF-8 sequence.
 *
 * <p>Correct text has candidates too, typically an accented letter before punctuation, as in {@code
 * NESTLÉ®} or {@code Spaß“}. So a candidate is reported only if its characters do not occur
 * together in correct text, or if its context confirms it. Adding context never removes a match, as
 * {@link StringConstraint} requires.
 */
final class DoubleEncodingDetector {
  /** U+00C2 to U+00F4, the characters of the UTF-8 lead bytes, all start with this byte. */
  private static final byte LEAD_PREFIX = (byte) 0xC3;

  /** Indexed by byte value minus 0x80. Latin-1 differs only by C1 controls in 0x80 to 0x9F. */
  private static final String WINDOWS_1252_CONTINUATIONS = decodeContinuationBytes();

  /** Characters that follow the last letter of a word, or a unit symbol, in correct text. */
  private static final String WORD_SUFFIXES = "’”‘“›‹»«…–—•·®™©°²³¹´\u00A0\u00AD";

  private static final int NONE = -1;

  private final @Nullable Object base;
  private final long offset;
  private final long length;

  /** The index after the last character that was read. */
  private long position;

  /** The second character of the last candidate. */
  private int secondCharacter;

  /** The number of characters after the first in the last candidate that are not word suffixes. */
  private int nonSuffixCount;

  private DoubleEncodingDetector(@Nullable Object base, long offset, long length) {
    this.base = base;
    this.offset = offset;
    this.length = length;
  }

  /** Returns the index of the first double-encoded sequence, or Utf8.NOT_FOUND. */
  static long findFirstSequence(@Nullable Object base, long offset, long length) {
    DoubleEncodingDetector detector = null;
    long index = ByteSearch.indexOf(base, offset, 0, length, LEAD_PREFIX);
    while (index != Utf8.NOT_FOUND && index + 3 < length) {
      if (Memory.getByte(base, offset + index + 2) < 0) {
        detector = detector == null ? new DoubleEncodingDetector(base, offset, length) : detector;
        if (detector.isDoubleEncoded(index)) {
          return index;
        }
      }
      index = ByteSearch.indexOf(base, offset, index + 1, length, LEAD_PREFIX);
    }
    return Utf8.NOT_FOUND;
  }

  private boolean isDoubleEncoded(long start) {
    position = start;
    int originalCodePoint = readCandidate();
    if (originalCodePoint == NONE) {
      return false;
    }
    // Latin-1 symbols (Â), and punctuation, symbols, the byte-order mark and emoji (â, ï, ð).
    if ((originalCodePoint >= 0xA0 && originalCodePoint <= 0xBF)
        || (originalCodePoint >= 0x2000 && originalCodePoint <= 0x2BFF)
        || originalCodePoint == 0xFEFF
        || originalCodePoint == 0xFFFD
        || (originalCodePoint >= 0x1F000 && originalCodePoint <= 0x1FAFF)) {
      return true;
    }
    // Latin letters (Ã, Ä, Å, È): an uppercase letter inside a lowercase word confirms them.
    if ((originalCodePoint >= 0xC0 && originalCodePoint <= 0x17F)
        || (originalCodePoint >= 0x218 && originalCodePoint <= 0x21B)) {
      boolean isLetterPair = originalCodePoint > 0xFF && Character.isLetter(secondCharacter);
      return isLowerCaseAscii(start - 1)
          || (nonSuffixCount > 0 && !isLetterPair)
          || (isLowerCaseAscii(position) && !isWordConnector(secondCharacter));
    }
    // Vietnamese letters (áº, á»).
    if (originalCodePoint >= 0x1EA0 && originalCodePoint <= 0x1EF9 && nonSuffixCount > 0) {
      return true;
    }
    // Other scripts: two adjacent letters.
    return Character.isLetter(originalCodePoint) && Character.isLetter(readCandidate());
  }

  /** Reads a candidate at {@link #position}, and returns the code point it encodes, or NONE. */
  private int readCandidate() {
    int leadByte = readCharacter();
    if (leadByte < 0xC2 || leadByte > 0xF4) {
      return NONE;
    }
    int continuationCount = leadByte < 0xE0 ? 1 : leadByte < 0xF0 ? 2 : 3;
    int codePoint = leadByte & (0x3F >> continuationCount);
    nonSuffixCount = 0;
    for (int i = 0; i < continuationCount; i++) {
      int character = readCharacter();
      int payload =
          character >= 0x80 && character <= 0xBF
              ? character - 0x80
              : character == 0xFFFD ? NONE : WINDOWS_1252_CONTINUATIONS.indexOf(character);
      if (payload == NONE) {
        return NONE;
      }
      secondCharacter = i == 0 ? character : secondCharacter;
      nonSuffixCount += WORD_SUFFIXES.indexOf(character) < 0 ? 1 : 0;
      codePoint = (codePoint << 6) | payload;
    }
    int minCodePoint = continuationCount == 1 ? 0x80 : continuationCount == 2 ? 0x800 : 0x10000;
    return codePoint >= minCodePoint ? codePoint : NONE;
  }

  /** Reads a two-byte or three-byte character at {@link #position}; returns NONE for any other. */
  private int readCharacter() {
    int leadByte = getByte(position);
    int byteCount =
        leadByte >= 0xC2 && leadByte < 0xE0 ? 2 : leadByte >= 0xE0 && leadByte < 0xF0 ? 3 : 0;
    int codePoint = leadByte & (0x7F >> byteCount);
    for (int i = 1; i < byteCount; i++) {
      int continuation = getByte(position + i);
      if ((continuation & 0xC0) != 0x80) {
        return NONE;
      }
      codePoint = (codePoint << 6) | (continuation & 0x3F);
    }
    position += byteCount;
    return byteCount == 0 ? NONE : codePoint;
  }

  /** Whether a lowercase word can directly follow {@code character} in correct text. */
  private static boolean isWordConnector(int character) {
    return "’´—\u00A0\u00AD".indexOf(character) >= 0;
  }

  private boolean isLowerCaseAscii(long index) {
    int value = getByte(index);
    return value >= 'a' && value <= 'z';
  }

  /** Returns 0 for an index that is out of bounds. */
  private int getByte(long index) {
    return index >= 0 && index < length ? Memory.getByte(base, offset + index) & 0xFF : 0;
  }

  private static String decodeContinuationBytes() {
    byte[] bytes = new byte[0x20];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (0x80 + i);
    }
    return new String(bytes, Charset.forName("windows-1252"));
  }
}
