package io.arrowproof.engine.checks;

import java.util.Arrays;

/** A reusable open-addressing set of {@link KeyHashes} values, for detecting duplicate map keys. */
public final class KeyHashSet {
  /** The message of {@code duplicate_map_key}. */
  public static final String DUPLICATE_KEY_MESSAGE =
      "expected distinct map keys but found a duplicate key";

  private static final long EMPTY_BUCKET = 0;
  private static final int INITIAL_CAPACITY = 16;

  private long[] table = new long[INITIAL_CAPACITY];
  private int capacity = INITIAL_CAPACITY;
  private int size;

  public void clear() {
    capacity = INITIAL_CAPACITY;
    size = 0;
    Arrays.fill(table, 0, capacity, EMPTY_BUCKET);
  }

  /** Adds {@code keyHash}, and returns false if it was already present. */
  public boolean add(long keyHash) {
    if (2 * size >= capacity) {
      growTable();
    }
    boolean isNew = insertHash(KeyHashes.combineHashes(keyHash, 0) | 1);
    size += isNew ? 1 : 0;
    return isNew;
  }

  /** Returns the number of distinct hashes since the last {@link #clear}. */
  public int size() {
    return size;
  }

  /** The table grows on demand, because a map's declared size can far exceed its data. */
  private void growTable() {
    int oldCapacity = capacity;
    capacity *= 2;
    if (table.length < capacity + oldCapacity) {
      table = Arrays.copyOf(table, capacity + oldCapacity);
    }
    System.arraycopy(table, 0, table, capacity, oldCapacity);
    Arrays.fill(table, 0, capacity, EMPTY_BUCKET);
    for (int i = capacity; i < capacity + oldCapacity; i++) {
      if (table[i] != EMPTY_BUCKET) {
        insertHash(table[i]);
      }
    }
  }

  private boolean insertHash(long hash) {
    int bucketIndex = (int) (hash >>> Integer.SIZE) & (capacity - 1);
    while (table[bucketIndex] != EMPTY_BUCKET) {
      if (table[bucketIndex] == hash) {
        return false;
      }
      bucketIndex = (bucketIndex + 1) & (capacity - 1);
    }
    table[bucketIndex] = hash;
    return true;
  }
}
