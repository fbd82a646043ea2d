package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates each string separately as UTF-8. O(rows + bytes); the offsets must be valid. */
final class StringArrayValidator {
  /** Small enough that a block of short strings is still cached during its second pass. */
  private static final int ROWS_PER_BLOCK = 1024;

  private StringArrayValidator() {}

  static void validateStrings(ArrowArray array, Level level, List<ArrayViolation> violations) {
    InvalidSlotCollector invalidSlots = new InvalidSlotCollector();
    boolean hasInvalidNullSlot = false;
    for (long startSlot = 0; startSlot < array.length(); startSlot += ROWS_PER_BLOCK) {
      long endSlot = Math.min(array.length(), startSlot + ROWS_PER_BLOCK);
      if (isBlockValid(array, startSlot, endSlot)) {
        continue;
      }
      for (long slot = startSlot; slot < endSlot; slot++) {
        if (!array.isNull(slot)) {
          invalidSlots.add(
              slot, checkValue(getValueAddress(array, slot), array.getValueLength(slot)));
        } else if (CheckTable.isEnabled(Code.NULL_SLOT_CONTENT, level)) {
          hasInvalidNullSlot |=
              checkValue(getValueAddress(array, slot), array.getValueLength(slot)) != null;
        }
      }
    }
    invalidSlots.reportViolations(
        violations,
        (code, slot) -> formatMessage(getValueAddress(array, slot), array.getValueLength(slot)));
    if (hasInvalidNullSlot) {
      violations.add(createNullSlotViolation());
    }
  }

  /**
   * If a range is valid UTF-8, so is each value in it that starts and ends on a character boundary.
   */
  private static boolean isBlockValid(ArrowArray array, long startSlot, long endSlot) {
    long start = getValueAddress(array, startSlot);
    long end = getValueAddress(array, endSlot);
    long asciiEnd = start + Kernels.ACTIVE.findAsciiPrefixLength(start, end - start);
    if (asciiEnd == end) {
      return true;
    }
    long lastNonEmptySlot = endSlot - 1;
    while (getValueAddress(array, lastNonEmptySlot) == end) {
      lastNonEmptySlot--;
    }
    return checkValue(asciiEnd, end - asciiEnd) == null
        && areOffsetsOnCharacterBoundaries(
            array, startSlot, (int) (lastNonEmptySlot + 1 - startSlot));
  }

  private static boolean areOffsetsOnCharacterBoundaries(
      ArrowArray array, long startSlot, int slotCount) {
    long dataAddress = array.getBufferAddress(1);
    long offsetsAddress = array.getBufferAddress(0) + startSlot * array.getWidth();
    if (array.getWidth() == Integer.BYTES) {
      for (int byteOffset = 0;
          byteOffset < slotCount * Integer.BYTES;
          byteOffset += Integer.BYTES) {
        if (Utf8.isContinuation(
            Memory.getByte(dataAddress + Memory.getInt(offsetsAddress + byteOffset)))) {
          return false;
        }
      }
    } else {
      for (int byteOffset = 0; byteOffset < slotCount * Long.BYTES; byteOffset += Long.BYTES) {
        if (Utf8.isContinuation(
            Memory.getByte(dataAddress + Memory.getLong(offsetsAddress + byteOffset)))) {
          return false;
        }
      }
    }
    return true;
  }

  /** Returns the code that the value violates, or null. */
  static @Nullable Code checkValue(long address, long size) {
    return Utf8.isValidAt(null, address, size) ? null : Code.INVALID_UTF8;
  }

  static String formatMessage(long address, long size) {
    return StringConstraint.VALID_UTF8.formatMessage(Utf8.findFirstInvalidAt(null, address, size));
  }

  static ArrayViolation createNullSlotViolation() {
    return ArrayViolation.ofUnreferenced(
        Code.NULL_SLOT_CONTENT,
        "expected valid contents in null slots but found an invalid string or view");
  }

  private static long getValueAddress(ArrowArray array, long slot) {
    return array.getBufferAddress(1) + array.getInteger(0, slot);
  }
}
