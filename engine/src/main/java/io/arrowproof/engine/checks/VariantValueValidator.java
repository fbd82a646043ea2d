package io.arrowproof.engine.checks;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Validates one encoded variant value. It is iterative, so nesting depth is unlimited. */
final class VariantValueValidator {
  // The basic type is in the low two bits of a value's first byte.
  private static final int PRIMITIVE = 0;
  private static final int SHORT_STRING = 1;
  private static final int OBJECT = 2;

  // Primitive type ids.
  private static final int DECIMAL4 = 8;
  private static final int DECIMAL8 = 9;
  private static final int DECIMAL16 = 10;
  private static final int BINARY = 15;
  private static final int STRING = 16;
  private static final int TIME = 17;

  /** The size of each primitive type's data; for a binary or string, the size of its length. */
  private static final int[] PRIMITIVE_SIZES = {
    0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4, 8, 8, 8, 16
  };

  private static final int MAX_DECIMAL_SCALE = 38;
  private static final DecimalRange DECIMAL4_RANGE = DecimalRange.of(9);
  private static final DecimalRange DECIMAL8_RANGE = DecimalRange.of(18);
  private static final DecimalRange DECIMAL16_RANGE = DecimalRange.of(38);
  private static final LongRange TIME_OF_DAY =
      TemporalRanges.getTimeOfDayRange(TimeUnit.MICROSECONDS);

  /** An object or array whose members from {@code nextIndex} on are not validated yet. */
  private static final class Container {
    boolean isObject;
    int memberCount;
    int offsetsStart;
    int offsetWidth;
    int dataStart;
    int dataEnd;
    int nextIndex;
  }

  private final VariantDictionary dictionary;
  private final VariantBytes bytes;
  private final VariantFindings findings;
  private final Deque<Container> containers = new ArrayDeque<>(2);

  /** Values cannot overlap, so their total size is at most the length. This bounds the run time. */
  private long consumedBytes;

  /** The names that the top-level object must not contain. */
  private Set<ByteBuffer> shreddedNames = Set.of();

  VariantValueValidator(VariantDictionary dictionary, ByteBuffer value, VariantFindings findings) {
    this.dictionary = dictionary;
    this.bytes = VariantBytes.of("value", value);
    this.findings = findings;
  }

  /** Validates the value as an object that contains none of {@code names}. */
  void validateUnshreddedFields(Set<ByteBuffer> names) {
    long basicType = bytes.readInteger(0, 1) & 3;
    if (basicType != OBJECT) {
      throw bytes.createError(0, "an object beside the shredded fields", "basic type " + basicType);
    }
    shreddedNames = names;
    validateRootValue();
  }

  void validateRootValue() {
    int end = validateValue(0, bytes.length());
    shreddedNames = Set.of();
    while (!containers.isEmpty()) {
      Container container = containers.getFirst();
      int index = container.nextIndex++;
      if (container.nextIndex == container.memberCount) {
        containers.removeFirst();
      }
      // An array's elements are in order. An object's values can be in any order.
      int limit = container.isObject ? container.dataEnd : getMemberStart(container, index + 1);
      validateValue(getMemberStart(container, index), limit);
    }
    if (end != bytes.length()) {
      throw bytes.createError(end, "no more bytes", bytes.length() - end);
    }
  }

  private int getMemberStart(Container container, int index) {
    long position = container.offsetsStart + (long) index * container.offsetWidth;
    return bytes.checkRange(
        container.dataStart, bytes.readInteger(position, container.offsetWidth), container.dataEnd);
  }

  /** Validates the value at {@code start}, queues its members, and returns its end. */
  private int validateValue(int start, int limit) {
    int dataStart = bytes.checkRange(start, 1, limit);
    int firstByte = (int) bytes.readInteger(start, 1);
    int basicType = firstByte & 3;
    int header = firstByte >> 2;
    if (basicType == PRIMITIVE) {
      return validatePrimitive(start, header, limit);
    }
    if (basicType == SHORT_STRING) {
      int end = consumeBytes(start, 1L + header, limit);
      findings.checkString(bytes, dataStart, header);
      return end;
    }
    return validateContainer(start, basicType == OBJECT, header, limit);
  }

  private int validatePrimitive(int start, int typeId, int limit) {
    if (typeId >= PRIMITIVE_SIZES.length) {
      throw bytes.createError(
          start, "a primitive type id from 0 to " + (PRIMITIVE_SIZES.length - 1), typeId);
    }
    int dataStart = start + 1;
    int end = consumeBytes(start, 1L + PRIMITIVE_SIZES[typeId], limit);
    switch (typeId) {
      case BINARY, STRING -> {
        int contentStart = end;
        end = consumeBytes(contentStart, bytes.readInteger(dataStart, Integer.BYTES), limit);
        if (typeId == STRING) {
          findings.checkString(bytes, contentStart, end - contentStart);
        }
      }
      case DECIMAL4, DECIMAL8, DECIMAL16 -> validateDecimal(dataStart, typeId);
      case TIME -> {
        if (!TIME_OF_DAY.contains(bytes.readInteger(dataStart, Long.BYTES))) {
          throw bytes.createError(start, "a time of day under 24 hours", "a value out of range");
        }
      }
      default -> {}
    }
    return end;
  }

  private void validateDecimal(int start, int typeId) {
    long scale = bytes.readInteger(start, 1);
    if (scale > MAX_DECIMAL_SCALE) {
      throw bytes.createError(start, "a decimal scale of at most " + MAX_DECIMAL_SCALE, scale);
    }
    long unscaledStart = start + 1L;
    DecimalRange range =
        typeId == DECIMAL4 ? DECIMAL4_RANGE : typeId == DECIMAL8 ? DECIMAL8_RANGE : DECIMAL16_RANGE;
    long lowWord =
        typeId == DECIMAL4
            ? (int) bytes.readInteger(unscaledStart, Integer.BYTES)
            : bytes.readInteger(unscaledStart, Long.BYTES);
    long highWord =
        typeId == DECIMAL16
            ? bytes.readInteger(unscaledStart + Long.BYTES, Long.BYTES)
            : lowWord >> 63;
    if (!range.contains(highWord, lowWord)) {
      throw bytes.createError(
          start, "a decimal of at most " + range.getPrecision() + " digits", "more digits");
    }
  }

  private int validateContainer(int start, boolean isObject, int header, int limit) {
    boolean isLarge = (header & (isObject ? 0x10 : 0x04)) != 0;
    int countWidth = isLarge ? Integer.BYTES : 1;
    int idWidth = isObject ? ((header >> 2) & 3) + 1 : 0;
    int idsStart = consumeBytes(start, 1L + countWidth, limit);
    long memberCount = bytes.readInteger(start + 1L, countWidth);

    Container container = new Container();
    container.isObject = isObject;
    container.offsetWidth = (header & 3) + 1;
    container.offsetsStart = consumeBytes(idsStart, memberCount * idWidth, limit);
    container.dataStart =
        consumeBytes(container.offsetsStart, (memberCount + 1) * container.offsetWidth, limit);
    long dataSize =
        bytes.readInteger(
            (long) container.dataStart - container.offsetWidth, container.offsetWidth);
    container.dataEnd = bytes.checkRange(container.dataStart, dataSize, limit);
    container.memberCount = (int) memberCount;
    if (isObject) {
      validateFieldIds(idsStart, container.memberCount, idWidth);
    }
    if (memberCount > 0) {
      containers.addFirst(container);
    }
    return container.dataEnd;
  }

  /** Readers look up a field by binary search, so they miss fields that are not sorted by name. */
  private void validateFieldIds(int idsStart, int fieldCount, int idWidth) {
    int commonOrders = VariantDictionary.UTF8_ORDER | VariantDictionary.UTF16_ORDER;
    int previousId = 0;
    for (int i = 0; i < fieldCount; i++) {
      long position = idsStart + (long) i * idWidth;
      long id = bytes.readInteger(position, idWidth);
      if (id >= dictionary.getNameCount()) {
        throw bytes.createError(position, "a field id less than " + dictionary.getNameCount(), id);
      }
      if (!shreddedNames.isEmpty() && dictionary.isNameIn((int) id, shreddedNames)) {
        throw bytes.createError(position, "only fields that are not shredded", "field id " + id);
      }
      if (i > 0) {
        commonOrders &= dictionary.compareNames(previousId, (int) id);
        if (commonOrders == 0) {
          throw bytes.createError(
              position,
              "fields with sorted and unique names",
              "field id " + id + " after " + previousId);
        }
      }
      previousId = (int) id;
    }
  }

  /** Adds {@code size} to {@code consumedBytes}, and returns {@code start + size}. */
  private int consumeBytes(int start, long size, int limit) {
    int end = bytes.checkRange(start, size, limit);
    consumedBytes += size;
    if (consumedBytes > bytes.length()) {
      throw bytes.createError(start, "a separate byte range for each value", "overlapping values");
    }
    return end;
  }
}
