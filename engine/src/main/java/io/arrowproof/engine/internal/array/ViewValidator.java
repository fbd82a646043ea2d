package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates string and binary views. O(rows + bytes). Fast path: each block is checked while
 * ignoring the validity bitmap. A block that fails is rechecked per slot, skipping nulls.
 */
final class ViewValidator {
  private static final int VIEWS_PER_BLOCK = InlineViews.MAX_VIEW_COUNT;

  private final ArrowArray array;
  private final Level level;
  private final ViewReader views;
  private final @Nullable ViewUtf8Validator utf8Validator;
  private final OutOfLineViewValidator outOfLineValidator;

  ViewValidator(ArrowArray array, Level level) {
    this.array = array;
    this.level = level;
    this.views = new ViewReader(array);
    this.utf8Validator = array.field().type().isString() ? new ViewUtf8Validator(views) : null;
    this.outOfLineValidator = new OutOfLineViewValidator(views, utf8Validator, array.length());
  }

  void validateViews(List<ArrayViolation> violations) {
    InvalidSlotCollector invalidSlots = new InvalidSlotCollector();
    boolean hasInvalidNullSlot = false;
    for (long startSlot = 0; startSlot < array.length(); startSlot += VIEWS_PER_BLOCK) {
      int viewCount = (int) Math.min(VIEWS_PER_BLOCK, array.length() - startSlot);
      if (isBlockValid(views.getViewAddress(startSlot), viewCount)) {
        continue;
      }
      for (long slot = startSlot; slot < startSlot + viewCount; slot++) {
        if (!array.isNull(slot)) {
          invalidSlots.add(slot, checkView(views.getViewAddress(slot)));
        } else if (CheckTable.isEnabled(Code.NULL_SLOT_CONTENT, level)) {
          hasInvalidNullSlot |= checkView(views.getViewAddress(slot)) != null;
        }
      }
    }
    invalidSlots.reportViolations(
        violations, (code, slot) -> formatMessage(code, views.getViewAddress(slot)));
    if (hasInvalidNullSlot) {
      violations.add(StringArrayValidator.createNullSlotViolation());
    }
    if (utf8Validator != null) {
      utf8Validator.reportExceededReadLimit(violations);
    }
  }

  private boolean isBlockValid(long blockAddress, int viewCount) {
    if (outOfLineValidator.areAllOutOfLineAndValid(blockAddress, viewCount)) {
      return true;
    }
    int flags = Kernels.ACTIVE.scanInlineViews(blockAddress, viewCount);
    boolean hasOutOfLine = (flags & InlineViews.OUT_OF_LINE) != 0;
    if ((flags & InlineViews.INVALID) != 0
        || (hasOutOfLine && !outOfLineValidator.areViewsValid(blockAddress, viewCount))) {
      return false;
    }
    if (utf8Validator == null || (flags & InlineViews.NON_ASCII) == 0) {
      return true;
    }
    return hasOutOfLine
        ? utf8Validator.areInlineViewsOfMixedBlockValid(blockAddress, viewCount)
        : utf8Validator.areInlineViewsValid(blockAddress, viewCount);
  }

  private @Nullable Code checkView(long viewAddress) {
    int size = ViewReader.getSize(viewAddress);
    if (size < 0) {
      return Code.VIEW_NEGATIVE_SIZE;
    }
    Code code =
        size > InlineViews.MAX_SIZE
            ? checkOutOfLineView(viewAddress)
            : checkInlineView(viewAddress);
    if (utf8Validator == null || (code != null && code.kind() == Code.Kind.STRUCTURE)) {
      return code;
    }
    // Invalid UTF-8 takes precedence, so that ignoring a view's code cannot suppress it.
    Code stringCode = utf8Validator.checkValue(viewAddress);
    return stringCode != null ? stringCode : code;
  }

  private static @Nullable Code checkInlineView(long viewAddress) {
    return InlineViews.getPaddingBits(Memory.getLong(viewAddress), Memory.getLong(viewAddress + 8))
            == 0
        ? null
        : Code.VIEW_PADDING;
  }

  private @Nullable Code checkOutOfLineView(long viewAddress) {
    int bufferIndex = ViewReader.getBufferIndex(viewAddress);
    if (bufferIndex < 0 || bufferIndex >= views.dataSizes.length) {
      return Code.VIEW_BUFFER_INDEX;
    }
    long offset = ViewReader.getOffset(viewAddress);
    if (offset < 0 || offset + ViewReader.getSize(viewAddress) > views.dataSizes[bufferIndex]) {
      return Code.VIEW_OUT_OF_BOUNDS;
    }
    return Memory.getInt(views.dataAddresses[bufferIndex] + offset)
            == ViewReader.getPrefix(viewAddress)
        ? null
        : Code.VIEW_PREFIX_MISMATCH;
  }

  private String formatMessage(Code code, long viewAddress) {
    int size = ViewReader.getSize(viewAddress);
    int bufferIndex = ViewReader.getBufferIndex(viewAddress);
    return switch (code) {
      case VIEW_NEGATIVE_SIZE -> "expected a size of 0 or more but found " + size;
      case VIEW_PADDING ->
          "expected zeros after " + size + " inline bytes but found non-zero padding";
      case VIEW_PREFIX_MISMATCH ->
          "expected the value's first 4 bytes as the prefix but found different bytes";
      case VIEW_BUFFER_INDEX ->
          "expected one of "
              + views.dataSizes.length
              + " data buffers but found index "
              + bufferIndex;
      case VIEW_OUT_OF_BOUNDS ->
          "expected a range within the "
              + views.dataSizes[bufferIndex]
              + " bytes of data buffer "
              + bufferIndex
              + " but found offset "
              + ViewReader.getOffset(viewAddress)
              + " and size "
              + size;
      default -> StringArrayValidator.formatMessage(views.getValueAddress(viewAddress), size);
    };
  }
}
