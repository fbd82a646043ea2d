package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.List;

/** Validates a bitmap against the declared null count and the field's nullability. O(rows / 64). */
final class ValidityBitmapValidator {
  private ValidityBitmapValidator() {}

  static void validateBitmap(ArrowArray array, Code nullCode, List<ArrayViolation> violations) {
    Long declaredNullCount = array.declaredNullCount();
    boolean isRequired = !array.field().nullable() || nullCode == Code.RUN_ENDS_NULL;
    if (declaredNullCount == null && !isRequired) {
      return;
    }
    long nullCount = countNulls(array);
    if (declaredNullCount != null && declaredNullCount != nullCount) {
      violations.add(
          ArrayViolation.of(
              Code.NULL_COUNT_MISMATCH,
              "expected "
                  + declaredNullCount
                  + " nulls, as declared, but found "
                  + nullCount
                  + " in the bitmap"));
    }
    if (isRequired && nullCount > 0) {
      ArrayViolation violation =
          ArrayViolation.ofSlots(
              nullCode, findNullSlots(array), slot -> "expected a value but found null");
      violations.add(
          nullCode == Code.NULL_IN_REQUIRED ? violation.withReferenceRequired() : violation);
    }
  }

  /**
   * Adds to {@code childViolations} the nulls that arrow-rs rejects even if no row references them.
   */
  static void addUnreferencedNulls(ArrowArray parent, List<ArrayViolation> childViolations) {
    for (ArrayViolation violation : List.copyOf(childViolations)) {
      IndexRangeSet nullSlots = violation.slots();
      if (violation.code() == Code.NULL_IN_REQUIRED
          && violation.path().isRoot()
          && nullSlots != null
          && !isMaskedByParent(parent, nullSlots)) {
        childViolations.add(
            ArrayViolation.ofUnreferenced(
                Code.HIDDEN_NULL_IN_REQUIRED,
                "expected no null in a required field but found an unreferenced null"));
      }
    }
  }

  private static boolean isMaskedByParent(ArrowArray parent, IndexRangeSet nullSlots) {
    if (parent.getLayout() != Layout.STRUCT && parent.getLayout() != Layout.FIXED_LIST) {
      return parent.getLayout() != Layout.LIST;
    }
    ChildToParentMapping mapping = ArrayContentValidator.createMapping(parent, 0);
    return mapping.findParentSlots(nullSlots).isEmpty()
        && nullSlots.findNext(mapping.getChildStart(parent.length())) == IndexRangeSet.NOT_FOUND;
  }

  private static long countNulls(ArrowArray array) {
    if (array.validity().isEmpty()) {
      return array.getLayout() == Layout.NULL ? array.length() : 0;
    }
    return array.length() - Kernels.ACTIVE.countSetBits(array.validity().address(), array.length());
  }

  private static IndexRangeSet findNullSlots(ArrowArray array) {
    if (array.getLayout() == Layout.NULL) {
      return IndexRangeSet.ofRange(0, array.length());
    }
    IndexRangeSet nullSlots = new IndexRangeSet();
    for (long firstSlot = 0; firstSlot < array.length(); firstSlot += Byte.SIZE) {
      int unsetBits = ~Memory.getByte(array.validity().address() + firstSlot / Byte.SIZE) & 0xFF;
      for (; unsetBits != 0; unsetBits &= unsetBits - 1) {
        long slot = firstSlot + Integer.numberOfTrailingZeros(unsetBits);
        if (slot < array.length()) {
          nullSlots.add(slot);
        }
      }
    }
    return nullSlots;
  }
}
