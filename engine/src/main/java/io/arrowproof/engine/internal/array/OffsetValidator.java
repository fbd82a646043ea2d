package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.internal.kernel.Kernels;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Validates the offsets of strings, binaries, lists and maps: the first and last at {@code
 * default}, all at {@code full}.
 */
record OffsetValidator(ArrowArray array, long limit) {

  /** Returns whether the offsets that {@code level} reads are non-decreasing and in [0, limit]. */
  static boolean validateOffsets(
      ArrowArray array, long limit, Level level, List<ArrayViolation> violations) {
    if (array.buffers().get(0).isEmpty()) {
      return true;
    }
    long firstOffset = array.getInteger(0, 0);
    long lastOffset = array.getInteger(0, array.length());
    if (firstOffset >= 0
        && firstOffset <= lastOffset
        && lastOffset <= limit
        && (!level.includes(Level.FULL)
            || Kernels.ACTIVE.isNonDecreasing(
                array.getBufferAddress(0), array.length() + 1, array.getWidth()))) {
      return true;
    }
    violations.add(new OffsetValidator(array, limit).locateViolation());
    return false;
  }

  /**
   * One invalid offset can invalidate two slots with different codes; the first code is reported.
   */
  private ArrayViolation locateViolation() {
    if (array.length() == 0) {
      long offset = array.getInteger(0, 0);
      return offset < 0
          ? ArrayViolation.of(Code.OFFSET_NEGATIVE, formatNegativeOffset(offset))
          : ArrayViolation.of(Code.OFFSET_OUT_OF_BOUNDS, formatOutOfBounds(offset));
    }
    IndexRangeSet invalidSlots = new IndexRangeSet();
    Code code = null;
    for (long slot = 0; slot < array.length(); slot++) {
      Code slotCode = checkSlot(slot);
      if (slotCode != null) {
        code = code == null ? slotCode : code;
        invalidSlots.add(slot);
      }
    }
    return ArrayViolation.ofSlots(Objects.requireNonNull(code), invalidSlots, this::formatMessage);
  }

  private @Nullable Code checkSlot(long slot) {
    long start = array.getInteger(0, slot);
    long end = array.getInteger(0, slot + 1);
    if (start < 0) {
      return Code.OFFSET_NEGATIVE;
    }
    if (end > limit) {
      return Code.OFFSET_OUT_OF_BOUNDS;
    }
    return end < start ? Code.OFFSETS_NOT_MONOTONIC : null;
  }

  private String formatMessage(long slot) {
    long start = array.getInteger(0, slot);
    long end = array.getInteger(0, slot + 1);
    if (start < 0) {
      return formatNegativeOffset(start);
    }
    return end > limit
        ? formatOutOfBounds(end)
        : "expected an end offset of at least " + start + " but found " + end;
  }

  private static String formatNegativeOffset(long offset) {
    return "expected a start offset of at least 0 but found " + offset;
  }

  private String formatOutOfBounds(long offset) {
    return "expected an end offset of at most " + limit + " but found " + offset;
  }
}
