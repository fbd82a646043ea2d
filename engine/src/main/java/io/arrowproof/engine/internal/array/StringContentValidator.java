package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.engine.internal.kernel.InlineViews;
import java.util.List;

/**
 * Applies a string constraint other than UTF-8 validity to an array that is safe to read. O(rows +
 * bytes). Fast path: if a range of the data satisfies the constraint, so does each value in it.
 */
final class StringContentValidator {
  private static final int ROWS_PER_BLOCK = 1024;

  private final ArrowArray array;
  private final StringConstraint constraint;
  private final IndexRangeSet invalidSlots = new IndexRangeSet();

  StringContentValidator(ArrowArray array, StringConstraint constraint) {
    this.array = array;
    this.constraint = constraint;
  }

  void validateStrings(List<ArrayViolation> violations) {
    if (array.getLayout() == Layout.BINARY) {
      validateOffsetLayout();
    } else if (!validateViews()) {
      violations.add(ViewUtf8Validator.createReadLimitViolation());
    }
    if (!invalidSlots.isEmpty()) {
      Code code = constraint.code();
      violations.add(
          ArrayViolation.ofSlots(
              code,
              invalidSlots,
              slot -> constraint.formatMessage(findViolation(array.getValueBytes(slot)))));
    }
  }

  private void validateOffsetLayout() {
    for (long startSlot = 0; startSlot < array.length(); startSlot += ROWS_PER_BLOCK) {
      long endSlot = Math.min(array.length(), startSlot + ROWS_PER_BLOCK);
      long start = array.getInteger(0, startSlot);
      MemoryRange block = array.buffers().get(1).slice(start, array.getInteger(0, endSlot) - start);
      if (findViolation(block) == Utf8.NOT_FOUND) {
        continue;
      }
      for (long slot = startSlot; slot < endSlot; slot++) {
        if (!array.isNull(slot) && findViolation(array.getValueBytes(slot)) != Utf8.NOT_FOUND) {
          invalidSlots.add(slot);
        }
      }
    }
  }

  /** Returns false if overlapping views exceed the read limit. */
  private boolean validateViews() {
    ViewReader views = new ViewReader(array);
    boolean[] validBuffers = new boolean[views.dataSizes.length];
    for (int i = 0; i < validBuffers.length; i++) {
      validBuffers[i] = findViolation(array.buffers().get(i + 1)) == Utf8.NOT_FOUND;
    }
    long remainingBytes = ViewUtf8Validator.getReadLimitBytes(array.sumBufferSizes());
    for (long slot = 0; slot < array.length() && remainingBytes >= 0; slot++) {
      long viewAddress = views.getViewAddress(slot);
      int size = ViewReader.getSize(viewAddress);
      if (array.isNull(slot)
          || (size > InlineViews.MAX_SIZE
              && validBuffers[ViewReader.getBufferIndex(viewAddress)])) {
        continue;
      }
      long violationIndex =
          constraint.findViolationAt(null, views.getValueAddress(viewAddress), size);
      remainingBytes -= violationIndex == Utf8.NOT_FOUND ? size : violationIndex;
      if (violationIndex != Utf8.NOT_FOUND) {
        invalidSlots.add(slot);
      }
    }
    return remainingBytes >= 0;
  }

  private long findViolation(MemoryRange bytes) {
    return constraint.findViolationAt(null, bytes.address(), bytes.size());
  }
}
