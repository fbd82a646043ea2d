package io.arrowproof.engine.checks;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The metadata of a variant: a header, then the dictionary of field names. */
final class VariantDictionary {
  /** A result of {@link #compareNames}: the names ascend by UTF-8 bytes, as the format requires. */
  static final int UTF8_ORDER = 1;

  /**
   * A result of {@link #compareNames}: the names ascend by UTF-16 units, as Spark 4.0 sorts them.
   */
  static final int UTF16_ORDER = 2;

  private static final int VERSION = 1;
  private static final int SORTED_FLAG = 0x10;

  /** Longer names are compared once per pair, since any number of objects can use them. */
  private static final int MAX_UNCACHED_NAME_BYTES = 256;

  private final VariantBytes bytes;
  private final boolean isSorted;
  private final int offsetWidth;
  private final int nameCount;
  private final int namesStart;
  private final Map<Long, Integer> comparisonCache = new HashMap<>(0);

  /** Reads the header in constant time. */
  VariantDictionary(ByteBuffer metadata) {
    bytes = VariantBytes.of("metadata", metadata);
    int header = (int) bytes.readInteger(0, 1);
    if ((header & 0xF) != VERSION) {
      throw bytes.createError(0, "version " + VERSION, header & 0xF);
    }
    isSorted = (header & SORTED_FLAG) != 0;
    offsetWidth = (header >> 6) + 1;
    long declaredNameCount = bytes.readInteger(1, offsetWidth);
    namesStart =
        bytes.checkRange(1L + offsetWidth, (declaredNameCount + 1) * offsetWidth, bytes.length());
    nameCount = (int) declaredNameCount;
  }

  int getNameCount() {
    return nameCount;
  }

  void validateNames(VariantFindings findings) {
    if (getNameStart(0) != namesStart) {
      throw bytes.createError(
          getOffsetPosition(0), "a first offset of 0", getNameStart(0) - namesStart);
    }
    int commonOrders = UTF8_ORDER | UTF16_ORDER;
    for (int id = 0; id < nameCount; id++) {
      findings.checkString(bytes, getNameStart(id), getNameEnd(id) - getNameStart(id));
      if (isSorted && id > 0) {
        commonOrders &= compareNameBytes(id - 1, id);
        if (commonOrders == 0) {
          throw bytes.createError(
              getNameStart(id), "sorted and unique names", "name " + id + " out of order");
        }
      }
    }
    int end = getNameStart(nameCount);
    if (end != bytes.length()) {
      throw bytes.createError(end, "no more bytes", bytes.length() - end);
    }
  }

  /** Returns the orders in which name {@code leftId} is strictly less than name {@code rightId}. */
  int compareNames(int leftId, int rightId) {
    return getNameEnd(leftId) - getNameStart(leftId) <= MAX_UNCACHED_NAME_BYTES
        ? compareNameBytes(leftId, rightId)
        : comparisonCache.computeIfAbsent(
            (long) leftId * nameCount + rightId, pair -> compareNameBytes(leftId, rightId));
  }

  boolean isNameIn(int id, Set<ByteBuffer> names) {
    return names.contains(getName(id));
  }

  ByteBuffer getName(int id) {
    int start = getNameStart(id);
    return ByteBuffer.wrap(bytes.array(), bytes.arrayOffset() + start, getNameEnd(id) - start);
  }

  private int compareNameBytes(int leftId, int rightId) {
    byte[] array = bytes.array();
    int leftStart = bytes.arrayOffset() + getNameStart(leftId);
    int leftEnd = bytes.arrayOffset() + getNameEnd(leftId);
    int rightStart = bytes.arrayOffset() + getNameStart(rightId);
    int rightEnd = bytes.arrayOffset() + getNameEnd(rightId);
    int index = Arrays.mismatch(array, leftStart, leftEnd, array, rightStart, rightEnd);
    if (index < 0 || rightStart + index == rightEnd) {
      return 0;
    }
    if (leftStart + index == leftEnd) {
      return UTF8_ORDER | UTF16_ORDER;
    }
    int leftByte = array[leftStart + index] & 0xFF;
    int rightByte = array[rightStart + index] & 0xFF;
    return (leftByte < rightByte ? UTF8_ORDER : 0)
        | (toUtf16Rank(leftByte) < toUtf16Rank(rightByte) ? UTF16_ORDER : 0);
  }

  /** In UTF-16, U+E000 to U+FFFF (lead bytes EE and EF) sort after all surrogate pairs. */
  private static int toUtf16Rank(int utf8Byte) {
    return utf8Byte == 0xEE || utf8Byte == 0xEF ? utf8Byte + 0x100 : utf8Byte;
  }

  private int getNameStart(int id) {
    long offset = bytes.readInteger(getOffsetPosition(id), offsetWidth);
    return bytes.checkRange(namesStart, offset, bytes.length());
  }

  private int getNameEnd(int id) {
    int start = getNameStart(id);
    int end = getNameStart(id + 1);
    if (end < start) {
      throw bytes.createError(
          getOffsetPosition(id + 1),
          "an offset of at least " + (start - namesStart),
          end - namesStart);
    }
    return end;
  }

  private long getOffsetPosition(int id) {
    return 1 + (id + 1L) * offsetWidth;
  }
}
