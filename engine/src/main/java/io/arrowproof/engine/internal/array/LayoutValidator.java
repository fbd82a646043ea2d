package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first invalid length, count or buffer size in an array tree. Takes constant time per
 * array and reads no buffer. The types must be valid.
 */
final class LayoutValidator {
  private LayoutValidator() {}

  static @Nullable ArrayViolation validateLayout(ArrowArray array) {
    if (array.length() < 0) {
      return createViolation(Code.NEGATIVE_LENGTH, "a length of 0 or more", array.length());
    }
    ArrayViolation violation = checkBufferSizes(array);
    violation = violation != null ? violation : checkNullCount(array);
    if (violation != null) {
      return violation;
    }
    for (ArrowArray child : array.children()) {
      ArrayViolation childViolation = validateLayout(child);
      childViolation = childViolation != null ? childViolation : checkChildLength(array, child);
      if (childViolation != null) {
        return childViolation.mapToParent(child.field().path(), null);
      }
    }
    return array.getLayout() == Layout.RUN_END ? checkRunEndLayout(array) : null;
  }

  private static @Nullable ArrayViolation checkNullCount(ArrowArray array) {
    Long nullCount = array.declaredNullCount();
    long length = array.length();
    if (nullCount != null) {
      if (nullCount < 0 || nullCount > length) {
        return createViolation(
            Code.NULL_COUNT_RANGE, "a null count from 0 to " + length, nullCount);
      }
      if (array.getLayout() == Layout.NULL) {
        return nullCount == length
            ? null
            : createViolation(
                Code.NULL_COUNT_RANGE,
                "a null count of " + length + " for the null type",
                nullCount);
      }
      if (nullCount > 0 && !array.getLayout().hasValidityBitmap()) {
        return createViolation(
            Code.UNEXPECTED_VALIDITY, "a null count of 0 for this layout", nullCount);
      }
      if (array.validity().isEmpty()) {
        return nullCount == 0
            ? null
            : createViolation(
                Code.VALIDITY_MISSING, "a bitmap for " + nullCount + " nulls", "none");
      }
    }
    return array.getLayout().hasValidityBitmap()
        ? checkBufferSize(array.validity(), "bitmap", toByteCount(length), 1)
        : null;
  }

  private static @Nullable ArrayViolation checkBufferSizes(ArrowArray array) {
    if (array.buffers().isEmpty()) {
      return null;
    }
    long length = array.length();
    int width = array.getWidth();
    MemoryRange firstBuffer = array.buffers().get(0);
    return switch (array.getLayout()) {
      case BITS -> checkBufferSize(firstBuffer, "values", toByteCount(length), 1);
      case BINARY, LIST, MAP ->
          length == 0 && firstBuffer.isEmpty()
              ? null
              : checkBufferSize(firstBuffer, "offsets", length + 1, width);
      case LIST_VIEW -> {
        ArrayViolation offsetsViolation = checkBufferSize(firstBuffer, "offsets", length, width);
        yield offsetsViolation != null
            ? offsetsViolation
            : checkBufferSize(array.buffers().get(1), "sizes", length, width);
      }
      case SPARSE_UNION -> checkBufferSize(firstBuffer, "type ids", length, 1);
      case DENSE_UNION -> {
        ArrayViolation typeIdsViolation = checkBufferSize(firstBuffer, "type ids", length, 1);
        yield typeIdsViolation != null
            ? typeIdsViolation
            : checkBufferSize(array.buffers().get(1), "offsets", length, width);
      }
      default -> checkBufferSize(firstBuffer, "values", length, width);
    };
  }

  private static @Nullable ArrayViolation checkBufferSize(
      MemoryRange buffer, String bufferName, long elementCount, int width) {
    if (isSizeOverflow(elementCount, width)) {
      return createViolation(
          Code.LENGTH_OVERFLOW,
          bufferName + " of less than 2^63 bytes",
          Long.toUnsignedString(elementCount) + " elements of width " + width);
    }
    return buffer.size() >= elementCount * width
        ? null
        : createViolation(
            Code.BUFFER_TOO_SMALL, elementCount * width + " bytes of " + bufferName, buffer.size());
  }

  private static @Nullable ArrayViolation checkChildLength(ArrowArray parent, ArrowArray child) {
    int slotsPerRow =
        switch (parent.getLayout()) {
          case STRUCT, SPARSE_UNION -> 1;
          case FIXED_LIST -> parent.getWidth();
          default -> 0;
        };
    if (isSizeOverflow(parent.length(), slotsPerRow)) {
      return createViolation(
          Code.LENGTH_OVERFLOW,
          "fewer than 2^63 child slots",
          parent.length() + " lists of size " + slotsPerRow);
    }
    long requiredLength = parent.length() * slotsPerRow;
    return child.length() >= requiredLength
        ? null
        : createViolation(
            Code.CHILD_TOO_SHORT, "at least " + requiredLength + " slots", child.length());
  }

  private static @Nullable ArrayViolation checkRunEndLayout(ArrowArray array) {
    ArrowArray runEnds = array.getChild(0);
    long runCount = runEnds.length();
    long valueCount = array.getChild(1).length();
    long maxRowCount = Long.MAX_VALUE >>> (Long.SIZE - runEnds.getWidth() * Byte.SIZE);
    Long runEndNullCount = runEnds.declaredNullCount();
    if (array.length() > maxRowCount) {
      return createViolation(
          Code.RUN_ENDS_OVERFLOW, "at most " + maxRowCount + " rows", array.length());
    }
    if (runEndNullCount != null && runEndNullCount > 0) {
      return createViolation(Code.RUN_ENDS_NULL, "no null run end", runEndNullCount);
    }
    if (valueCount < runCount) {
      return createViolation(
          Code.RUN_ENDS_LENGTH, "a value for each of " + runCount + " runs", valueCount);
    }
    if (runCount == 0 && (array.length() > 0 || valueCount > 0)) {
      return createViolation(Code.RUN_ENDS_LENGTH, "runs for an array with rows or values", "none");
    }
    return null;
  }

  private static boolean isSizeOverflow(long elementCount, int width) {
    return elementCount < 0
        || Math.multiplyHigh(elementCount, width) != 0
        || elementCount * width < 0;
  }

  private static long toByteCount(long bitCount) {
    return (bitCount + 7) >>> 3;
  }

  private static ArrayViolation createViolation(Code code, String expected, Object actual) {
    return ArrayViolation.of(code, "expected " + expected + " but found " + actual);
  }
}
