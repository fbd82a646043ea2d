package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.internal.kernel.Kernels;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates that each list view, null or not, is within the child array. O(rows). */
final class ListViewValidator {
  private ListViewValidator() {}

  static boolean validateRanges(ArrowArray array, List<ArrayViolation> violations) {
    long childLength = array.getChild(0).length();
    if (Kernels.ACTIVE.areRangesInBounds(
        array.getBufferAddress(0),
        array.getBufferAddress(1),
        array.length(),
        array.getWidth(),
        childLength)) {
      return true;
    }
    InvalidSlotCollector invalidSlots = new InvalidSlotCollector();
    for (long slot = 0; slot < array.length(); slot++) {
      invalidSlots.add(
          slot, checkRange(array.getInteger(0, slot), array.getInteger(1, slot), childLength));
    }
    return invalidSlots.reportViolations(
        violations,
        (code, slot) ->
            "expected a range within "
                + childLength
                + " elements but found offset "
                + array.getInteger(0, slot)
                + " and size "
                + array.getInteger(1, slot));
  }

  private static @Nullable Code checkRange(long offset, long size, long childLength) {
    if (offset < 0) {
      return Code.LIST_VIEW_NEGATIVE_OFFSET;
    }
    if (size < 0) {
      return Code.LIST_VIEW_NEGATIVE_SIZE;
    }
    return size > childLength - offset ? Code.LIST_VIEW_OUT_OF_BOUNDS : null;
  }
}
