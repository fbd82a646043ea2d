package io.arrowproof.sql.checks;

import java.util.Arrays;

/** An open-addressing set of uniformly distributed 64-bit hashes. */
final class LongHashSet {
  private static final int INITIAL_CAPACITY = 16;

  /** Zero marks an empty slot, so the value zero is stored in {@code containsZero}. */
  private long[] slots = new long[INITIAL_CAPACITY];

  private boolean containsZero;
  private int size;

  /** Returns false if the set already contains {@code hash}. */
  boolean add(long hash) {
    if (hash == 0) {
      boolean isNew = !containsZero;
      containsZero = true;
      return isNew;
    }
    if (!insertHash(slots, hash)) {
      return false;
    }
    if (++size > slots.length / 2) {
      doubleCapacity();
    }
    return true;
  }

  /** The number of non-zero hashes. */
  int size() {
    return size;
  }

  /** Retains the capacity, because consecutive buckets have similar sizes. */
  void clear() {
    Arrays.fill(slots, 0);
    containsZero = false;
    size = 0;
  }

  private void doubleCapacity() {
    long[] resizedSlots = new long[slots.length * 2];
    for (long hash : slots) {
      if (hash != 0) {
        insertHash(resizedSlots, hash);
      }
    }
    slots = resizedSlots;
  }

  private static boolean insertHash(long[] table, long hash) {
    int mask = table.length - 1;
    for (int index = (int) hash & mask; table[index] != hash; index = (index + 1) & mask) {
      if (table[index] == 0) {
        table[index] = hash;
        return true;
      }
    }
    return false;
  }
}
