package io.arrowproof.formats.internal.records;

import static io.arrowproof.formats.internal.records.ByteScanner.skipDigits;

import io.arrowproof.formats.internal.io.ByteArrays;
import java.util.Arrays;

/**
 * Recognizes the canonical literal format of each type in a padded buffer, without allocating. A
 * false result is inconclusive: {@link ValueSyntax} then validates the value.
 */
final class CanonicalValues {
  // Little-endian words of "0000-00-" and "00:00:00", and masks of their digits.
  private static final long DATE_TEMPLATE = 0x2D30302D30303030L;
  private static final long DATE_DIGIT_MASK = 0x00FFFF00FFFFFFFFL;
  private static final long TIME_TEMPLATE = 0x30303A30303A3030L;
  private static final long TIME_DIGIT_MASK = 0xFFFF00FFFF00FFFFL;

  private static final int TRUE_BYTES = 0x65757274;
  private static final int FALSE_PREFIX_BYTES = 0x736C6166;
  private static final int LOWER_CASE_BITS = 0x20202020;
  private static final int DATE_LENGTH = 10;
  private static final int TIMESTAMP_LENGTH = 19;
  private static final int[] MIN_DAYS_BY_MONTH = {
    0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31
  };

  private CanonicalValues() {}

  static boolean isBoolean(byte[] bytes, int start, int end) {
    int prefix = ByteArrays.getInt(bytes, start) | LOWER_CASE_BITS;
    return end - start == 4
        ? prefix == TRUE_BYTES
        : end - start == 5 && prefix == FALSE_PREFIX_BYTES && (bytes[start + 4] | 0x20) == 'e';
  }

  /** {@code maxDigits} contains the ASCII digits of the type's maximum. */
  static boolean isInteger(byte[] bytes, int start, int end, byte[] maxDigits) {
    int digitsStart = bytes[start] == '-' ? start + 1 : start;
    int digitCount = end - digitsStart;
    return digitCount > 0
        && skipDigits(bytes, digitsStart) == end
        && (digitCount < maxDigits.length
            || (digitCount == maxDigits.length
                && Arrays.compare(bytes, digitsStart, end, maxDigits, 0, digitCount) <= 0));
  }

  static boolean isDecimal(
      byte[] bytes, int start, int end, int maxIntegerDigitCount, int scale, byte separator) {
    int digitsStart = bytes[start] == '-' ? start + 1 : start;
    int integerEnd = skipDigits(bytes, digitsStart);
    int integerDigitCount = integerEnd - digitsStart;
    if (integerDigitCount == 0
        || (integerDigitCount > maxIntegerDigitCount
            && (integerDigitCount > 1 || bytes[digitsStart] != '0'))) {
      return false;
    }
    return integerEnd == end
        || (bytes[integerEnd] == separator
            && end - integerEnd > 1
            && end - integerEnd - 1 <= scale
            && skipDigits(bytes, integerEnd + 1) == end);
  }

  /** Accepts only magnitudes below 10^38, which fit a float. */
  static boolean isFloatingPoint(byte[] bytes, int start, int end) {
    int digitsStart = bytes[start] == '-' ? start + 1 : start;
    int index = skipDigits(bytes, digitsStart);
    if (index == digitsStart || index - digitsStart > 18) {
      return false;
    }
    if (index < end && bytes[index] == '.') {
      index = skipDigits(bytes, index + 1);
    }
    if (index >= end || (bytes[index] | 0x20) != 'e') {
      return index == end;
    }
    boolean isNegative = bytes[index + 1] == '-';
    int exponentStart = isNegative || bytes[index + 1] == '+' ? index + 2 : index + 1;
    int exponentDigitCount = end - exponentStart;
    return skipDigits(bytes, exponentStart) == end
        && (exponentDigitCount == 1
            || (exponentDigitCount == 2 && (isNegative || bytes[exponentStart] < '2')));
  }

  static boolean isDate(byte[] bytes, int start, int end) {
    return end - start == DATE_LENGTH && startsWithDate(bytes, start);
  }

  /** Accepts {@code yyyy-MM-dd HH:mm:ss} or its ISO form, with a fraction and an offset. */
  static boolean isTimestamp(byte[] bytes, int start, int end, boolean allowsZone) {
    int timeStart = start + DATE_LENGTH + 1;
    if (end - start < TIMESTAMP_LENGTH
        || !startsWithDate(bytes, start)
        || (bytes[timeStart - 1] != ' ' && bytes[timeStart - 1] != 'T')
        || !ByteScanner.matchesTemplate(
            ByteArrays.getLong(bytes, timeStart), TIME_TEMPLATE, TIME_DIGIT_MASK)
        || readTwoDigits(bytes, timeStart) > 23
        || bytes[timeStart + 3] > '5'
        || bytes[timeStart + 6] > '5') {
      return false;
    }
    int index = start + TIMESTAMP_LENGTH;
    if (index < end && bytes[index] == '.') {
      index = skipDigits(bytes, index + 1);
    }
    return index == end || (allowsZone && isOffset(bytes, index, end));
  }

  private static boolean isOffset(byte[] bytes, int start, int end) {
    if (end - start == 1) {
      return bytes[start] == 'Z';
    }
    boolean hasMinutes =
        end - start == 6 && bytes[start + 3] == ':' && readTwoDigits(bytes, start + 4) < 60;
    return (hasMinutes || end - start == 3)
        && (bytes[start] == '+' || bytes[start] == '-')
        && readTwoDigits(bytes, start + 1) < 18;
  }

  private static boolean startsWithDate(byte[] bytes, int start) {
    long word = ByteArrays.getLong(bytes, start);
    if (!ByteScanner.matchesTemplate(word, DATE_TEMPLATE, DATE_DIGIT_MASK)
        || (int) word == (int) DATE_TEMPLATE) {
      return false;
    }
    int month = readTwoDigits(bytes, start + 5);
    int day = readTwoDigits(bytes, start + 8);
    return month <= 12 && day > 0 && day <= MIN_DAYS_BY_MONTH[month];
  }

  /** Returns 100 if either byte is not a digit. */
  private static int readTwoDigits(byte[] bytes, int start) {
    int tens = bytes[start] - '0';
    int units = bytes[start + 1] - '0';
    return (tens | units | (9 - tens) | (9 - units)) < 0 ? 100 : 10 * tens + units;
  }
}
