package io.arrowproof.engine.internal.array;

import java.util.function.LongUnaryOperator;

/**
 * Maps a child array's slots to the parent slots that reference them. The parent's offsets and
 * indices must be valid.
 */
interface ChildToParentMapping {
  /** Returns the non-null parent slots that reference any of {@code childSlots}. */
  IndexRangeSet findParentSlots(IndexRangeSet childSlots);

  long getChildStart(long parentSlot);

  /** A parent whose buffers define a child range for each slot. */
  record RangeMapping(ArrowArray parent, LongUnaryOperator start, LongUnaryOperator end)
      implements ChildToParentMapping {
    @Override
    public IndexRangeSet findParentSlots(IndexRangeSet childSlots) {
      IndexRangeSet parentSlots = new IndexRangeSet();
      for (long slot = 0; slot < parent.length(); slot++) {
        if (!parent.isNull(slot)
            && childSlots.intersectsRange(start.applyAsLong(slot), end.applyAsLong(slot))) {
          parentSlots.add(slot);
        }
      }
      return parentSlots;
    }

    @Override
    public long getChildStart(long parentSlot) {
      return start.applyAsLong(parentSlot);
    }
  }

  /** A struct or fixed-size list, in which each slot references {@code stride} child slots. */
  record StrideMapping(ArrowArray parent, long stride) implements ChildToParentMapping {
    @Override
    public IndexRangeSet findParentSlots(IndexRangeSet childSlots) {
      IndexRangeSet parentSlots = new IndexRangeSet();
      for (int rangeIndex = 0;
          stride > 0 && rangeIndex < childSlots.getRangeCount();
          rangeIndex++) {
        long firstParentSlot = childSlots.getRangeStart(rangeIndex) / stride;
        long endParentSlot =
            Math.min(parent.length(), (childSlots.getRangeEnd(rangeIndex) - 1) / stride + 1);
        if (parent.validity().isEmpty()) {
          parentSlots.add(firstParentSlot, endParentSlot);
          continue;
        }
        for (long slot = firstParentSlot; slot < endParentSlot; slot++) {
          if (!parent.isNull(slot)) {
            parentSlots.add(slot);
          }
        }
      }
      return parentSlots;
    }

    @Override
    public long getChildStart(long parentSlot) {
      return parentSlot * stride;
    }
  }

  /** Maps the values of a run-end encoded array to its rows. */
  record RunEndMapping(ArrowArray runEnds, long rowCount) implements ChildToParentMapping {
    @Override
    public IndexRangeSet findParentSlots(IndexRangeSet childSlots) {
      IndexRangeSet parentSlots = new IndexRangeSet();
      for (int rangeIndex = 0; rangeIndex < childSlots.getRangeCount(); rangeIndex++) {
        parentSlots.add(
            countRowsBefore(childSlots.getRangeStart(rangeIndex)),
            countRowsBefore(childSlots.getRangeEnd(rangeIndex)));
      }
      return parentSlots;
    }

    private long countRowsBefore(long runIndex) {
      long runCount = Math.min(runIndex, runEnds.length());
      return runCount == 0 ? 0 : Math.min(rowCount, runEnds.getInteger(0, runCount - 1));
    }

    @Override
    public long getChildStart(long parentSlot) {
      long low = 0;
      long high = runEnds.length() - 1;
      while (low < high) {
        long middle = (low + high) >>> 1;
        if (runEnds.getInteger(0, middle) > parentSlot) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }
  }
}
