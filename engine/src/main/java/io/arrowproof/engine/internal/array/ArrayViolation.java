package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A violation in an array or its descendants. It is mapped from child to parent slots up to the
 * top-level rows, and then becomes a {@link Finding}.
 *
 * @param path from the current array to the invalid one
 * @param slots the current array's slots that reference an invalid value; null if unknown
 * @param messageFormatter returns the message for one of {@code slots}; it may read the buffers
 * @param message the message if {@code slots} is null or empty
 * @param requiresReference whether to report it only if a row references the value
 * @param customHint replaces the code's hint
 */
record ArrayViolation(
    Code code,
    ColumnPath path,
    @Nullable IndexRangeSet slots,
    LongFunction<String> messageFormatter,
    String message,
    boolean requiresReference,
    @Nullable String customHint) {

  /** Creates a violation of the array as a whole. */
  static ArrayViolation of(Code code, String message) {
    return of(code, null, message);
  }

  /** Creates a violation with the same message for all {@code slots}. */
  static ArrayViolation of(Code code, @Nullable IndexRangeSet slots, String message) {
    return new ArrayViolation(code, ColumnPath.ROOT, slots, slot -> message, message, false, null);
  }

  /** Creates a violation that no row references. */
  static ArrayViolation ofUnreferenced(Code code, String message) {
    return of(code, new IndexRangeSet(), message);
  }

  /** Creates a violation of the non-empty {@code slots}. */
  static ArrayViolation ofSlots(
      Code code, IndexRangeSet slots, LongFunction<String> messageFormatter) {
    long firstSlot = slots.getFirst();
    String message = messageFormatter.apply(firstSlot) + ", in nested slot " + firstSlot;
    return new ArrayViolation(code, ColumnPath.ROOT, slots, messageFormatter, message, false, null);
  }

  /**
   * Converts this violation of a child to a violation of its parent.
   *
   * @param mapping null if the parent's structure is invalid or unverified
   */
  ArrayViolation mapToParent(ColumnPath childPath, @Nullable ChildToParentMapping mapping) {
    ColumnPath parentPath = childPath.append(path);
    IndexRangeSet childSlots = slots;
    if (mapping == null || childSlots == null) {
      return new ArrayViolation(
          code, parentPath, null, messageFormatter, message, requiresReference, customHint);
    }
    return new ArrayViolation(
        code,
        parentPath,
        childSlots.isEmpty() ? childSlots : mapping.findParentSlots(childSlots),
        slot -> messageFormatter.apply(childSlots.findNext(mapping.getChildStart(slot))),
        message,
        requiresReference,
        customHint);
  }

  ArrayViolation withPath(ColumnPath newPath) {
    return new ArrayViolation(
        code, newPath, slots, messageFormatter, message, requiresReference, customHint);
  }

  ArrayViolation withReferenceRequired() {
    return new ArrayViolation(code, path, slots, messageFormatter, message, true, customHint);
  }

  ArrayViolation withHint(String hint) {
    return new ArrayViolation(
        code, path, slots, messageFormatter, message, requiresReference, hint);
  }

  boolean isReportable() {
    return !requiresReference || (slots != null && !slots.isEmpty());
  }

  Finding toFinding(ColumnPath columnPath) {
    Finding finding = Finding.inColumn(code, columnPath.append(path), message).withHint(customHint);
    if (slots == null) {
      return finding;
    }
    return slots.isEmpty()
        ? finding.withRows(null, 0L)
        : finding
            .withRows(slots.getFirst(), slots.countIndices())
            .withMessage(messageFormatter.apply(slots.getFirst()));
  }
}
