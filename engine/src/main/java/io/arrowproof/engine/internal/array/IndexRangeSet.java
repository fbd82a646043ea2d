package io.arrowproof.engine.internal.array;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A set of indices, added in ascending order. It stores ranges instead of bits, because a run-end
 * encoded array of a few bytes can have 2^62 rows.
 */
final class IndexRangeSet {
  static final long NOT_FOUND = -1;

  private static final long[] NO_BOUNDS = {};

  private long[] bounds = NO_BOUNDS;
  private int rangeCount;

  static IndexRangeSet ofRange(long start, long end) {
    IndexRangeSet indices = new IndexRangeSet();
    indices.add(start, end);
    return indices;
  }

  void add(long index) {
    add(index, index + 1);
  }

  /** Adds [start, end). {@code start} must be at least the start of the last added range. */
  void add(long start, long end) {
    if (start >= end) {
      return;
    }
    if (rangeCount > 0 && start <= getRangeEnd(rangeCount - 1)) {
      bounds[2 * rangeCount - 1] = Math.max(end, getRangeEnd(rangeCount - 1));
      return;
    }
    if (2 * rangeCount == bounds.length) {
      bounds = Arrays.copyOf(bounds, Math.max(8, 2 * bounds.length));
    }
    bounds[2 * rangeCount] = start;
    bounds[2 * rangeCount + 1] = end;
    rangeCount++;
  }

  /** Adds {@code shift} plus each index of {@code subsequent}; all must exceed the current ones. */
  void addAll(IndexRangeSet subsequent, long shift) {
    for (int rangeIndex = 0; rangeIndex < subsequent.rangeCount; rangeIndex++) {
      add(subsequent.getRangeStart(rangeIndex) + shift, subsequent.getRangeEnd(rangeIndex) + shift);
    }
  }

  boolean isEmpty() {
    return rangeCount == 0;
  }

  int getRangeCount() {
    return rangeCount;
  }

  long getRangeStart(int rangeIndex) {
    return bounds[2 * rangeIndex];
  }

  long getRangeEnd(int rangeIndex) {
    return bounds[2 * rangeIndex + 1];
  }

  long getFirst() {
    return getRangeStart(0);
  }

  long countIndices() {
    long indexCount = 0;
    for (int rangeIndex = 0; rangeIndex < rangeCount; rangeIndex++) {
      indexCount += getRangeEnd(rangeIndex) - getRangeStart(rangeIndex);
    }
    return indexCount;
  }

  /** Returns the smallest index that is at least {@code minIndex}, or NOT_FOUND. */
  long findNext(long minIndex) {
    // Adjacent ranges are merged, so the bounds are strictly increasing and an odd insertion point
    // is inside a range.
    int searchResult = Arrays.binarySearch(bounds, 0, 2 * rangeCount, minIndex);
    int insertionPoint = searchResult >= 0 ? searchResult + 1 : -searchResult - 1;
    return insertionPoint % 2 == 1
        ? minIndex
        : insertionPoint < 2 * rangeCount ? bounds[insertionPoint] : NOT_FOUND;
  }

  boolean intersectsRange(long start, long end) {
    long nextIndex = start < end ? findNext(start) : NOT_FOUND;
    return nextIndex != NOT_FOUND && nextIndex < end;
  }

  static IndexRangeSet computeUnion(List<IndexRangeSet> sets) {
    final class Cursor {
      final IndexRangeSet indices;
      int rangeIndex;

      Cursor(IndexRangeSet indices) {
        this.indices = indices;
      }
    }
    PriorityQueue<Cursor> queue =
        new PriorityQueue<>(
            Comparator.comparingLong(cursor -> cursor.indices.getRangeStart(cursor.rangeIndex)));
    sets.stream().filter(set -> !set.isEmpty()).map(Cursor::new).forEach(queue::add);
    IndexRangeSet union = new IndexRangeSet();
    for (Cursor cursor = queue.poll(); cursor != null; cursor = queue.poll()) {
      union.add(
          cursor.indices.getRangeStart(cursor.rangeIndex),
          cursor.indices.getRangeEnd(cursor.rangeIndex));
      if (++cursor.rangeIndex < cursor.indices.rangeCount) {
        queue.add(cursor);
      }
    }
    return union;
  }
}
