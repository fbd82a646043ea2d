package io.arrowproof.sql.checks;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Queue;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;

/**
 * The map side of {@link HashShuffle}. It packs the hashes of a task's rows into one block per key
 * and bucket, so that the shuffle handles about one record per thousand rows. The last record has
 * the task's counters, which are therefore exact under task retries.
 */
final class HashBlockIterator implements Iterator<Tuple2<Integer, byte[]>> {
  /** The shuffle key of the counters. Any other is {@code keyIndex * BUCKET_COUNT + bucket}. */
  static final int COUNTERS_ID = -1;

  private static final int BUCKET_BITS = 10;
  static final int BUCKET_COUNT = 1 << BUCKET_BITS;

  /** Limits the buffer of each key to 8 MiB. */
  private static final int MAX_BUFFER_CAPACITY = 1 << 20;

  private static final int INITIAL_BUFFER_CAPACITY = 1 << 10;

  private final Iterator<InternalRow> rows;
  private final Map<UTF8String, Integer> conditionIndices = new HashMap<>();
  private final long[][] buffers;
  private final int[] bufferSizes;
  private final long[] counters;
  private final Queue<Tuple2<Integer, byte[]>> pendingBlocks = new ArrayDeque<>();
  private boolean isFinished;

  HashBlockIterator(Iterator<InternalRow> rows, int keyCount, List<String> conditionNames) {
    this.rows = rows;
    this.buffers = new long[keyCount][INITIAL_BUFFER_CAPACITY];
    this.bufferSizes = new int[keyCount];
    this.counters = new long[1 + keyCount + conditionNames.size()];
    for (String name : conditionNames) {
      conditionIndices.put(UTF8String.fromString(name), conditionIndices.size());
    }
  }

  @Override
  public boolean hasNext() {
    while (pendingBlocks.isEmpty() && rows.hasNext()) {
      addRow(rows.next());
    }
    if (pendingBlocks.isEmpty() && !isFinished) {
      isFinished = true;
      for (int keyIndex = 0; keyIndex < buffers.length; keyIndex++) {
        flushBuffer(keyIndex);
      }
      pendingBlocks.add(createBlock(COUNTERS_ID, counters, 0, counters.length));
    }
    return !pendingBlocks.isEmpty();
  }

  @Override
  public Tuple2<Integer, byte[]> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return pendingBlocks.remove();
  }

  static LongBuffer readBlock(byte[] block) {
    return ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
  }

  private void addRow(InternalRow row) {
    int keyCount = buffers.length;
    counters[0]++;
    for (int keyIndex = 0; keyIndex < keyCount; keyIndex++) {
      if (row.isNullAt(keyIndex)) {
        counters[1 + keyIndex]++;
      } else {
        addHash(keyIndex, row.getLong(keyIndex));
      }
    }
    if (!conditionIndices.isEmpty() && !row.isNullAt(keyCount)) {
      ArrayData failedNames = row.getArray(keyCount);
      for (int index = 0; index < failedNames.numElements(); index++) {
        Integer conditionIndex = conditionIndices.get(failedNames.getUTF8String(index));
        counters[1 + keyCount + Objects.requireNonNull(conditionIndex)]++;
      }
    }
  }

  private void addHash(int keyIndex, long hash) {
    int size = bufferSizes[keyIndex];
    if (size == MAX_BUFFER_CAPACITY) {
      flushBuffer(keyIndex);
    } else if (size == buffers[keyIndex].length) {
      buffers[keyIndex] = Arrays.copyOf(buffers[keyIndex], size * 2);
    }
    buffers[keyIndex][bufferSizes[keyIndex]++] = hash;
  }

  /** Groups the buffered hashes by bucket with a counting sort. */
  private void flushBuffer(int keyIndex) {
    long[] hashes = buffers[keyIndex];
    int size = bufferSizes[keyIndex];
    int[] offsets = new int[BUCKET_COUNT + 1];
    for (int index = 0; index < size; index++) {
      offsets[getBucket(hashes[index]) + 1]++;
    }
    for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
      offsets[bucket + 1] += offsets[bucket];
    }
    long[] sorted = new long[size];
    int[] positions = offsets.clone();
    for (int index = 0; index < size; index++) {
      sorted[positions[getBucket(hashes[index])]++] = hashes[index];
    }
    for (int bucket = 0; bucket < BUCKET_COUNT; bucket++) {
      int length = offsets[bucket + 1] - offsets[bucket];
      if (length > 0) {
        int id = keyIndex * BUCKET_COUNT + bucket;
        pendingBlocks.add(createBlock(id, sorted, offsets[bucket], length));
      }
    }
    bufferSizes[keyIndex] = 0;
  }

  /** Uses the high bits, because {@link LongHashSet} uses the low ones. */
  private static int getBucket(long hash) {
    return (int) (hash >>> (Long.SIZE - BUCKET_BITS));
  }

  private static Tuple2<Integer, byte[]> createBlock(
      int id, long[] values, int offset, int length) {
    byte[] block = new byte[length * Long.BYTES];
    readBlock(block).put(values, offset, length);
    return new Tuple2<>(id, block);
  }
}
