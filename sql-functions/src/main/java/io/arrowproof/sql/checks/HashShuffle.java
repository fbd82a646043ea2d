package io.arrowproof.sql.checks;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Finds the key hashes that occur more than once, and counts the violations of row conditions in
 * the same scan. Blocks of hashes are shuffled and sorted by bucket, which spills, and a reduce
 * task keeps one bucket in memory at a time. An instance is the mergeable result.
 */
@DefaultSerializer(JavaSerializer.class)
final class HashShuffle implements Serializable {
  /** Bounds the result size on the driver. If exceeded, the caller must compare all keys. */
  private static final int MAX_REPEATED_HASH_COUNT = 1 << 16;

  /** Bounds a task's hash table to 64 MiB. It is reached at about four billion distinct keys. */
  private static final int MAX_BUCKET_SIZE = (1 << 22) - 1;

  /** The row count, the null count of each key, and each condition's failed row count. */
  private final long[] counters;

  private final List<Set<Long>> repeatedHashes = new ArrayList<>();
  private final boolean[] isOverLimit;

  private HashShuffle(int keyCount, int conditionCount) {
    this.counters = new long[1 + keyCount + conditionCount];
    this.isOverLimit = new boolean[keyCount];
    for (int keyIndex = 0; keyIndex < keyCount; keyIndex++) {
      repeatedHashes.add(new HashSet<>());
    }
  }

  /**
   * Runs one job over {@code rows}. They have {@code keyCount} nullable hashes and then, unless
   * {@code conditionNames} is empty, a nullable array of the names of the violated conditions.
   */
  static HashShuffle shuffleHashes(Dataset<Row> rows, int keyCount, List<String> conditionNames) {
    JavaRDD<InternalRow> input = rows.queryExecution().toRdd().toJavaRDD();
    int partitionCount =
        Math.max(1, Math.min(input.getNumPartitions(), HashBlockIterator.BUCKET_COUNT));
    int conditionCount = conditionNames.size();
    return input
        .mapPartitionsToPair(
            partition -> new HashBlockIterator(partition, keyCount, conditionNames))
        .repartitionAndSortWithinPartitions(new HashPartitioner(partitionCount))
        .mapPartitions(blocks ->
            List.of(new HashShuffle(keyCount, conditionCount).addBlocks(blocks)).iterator())
        .reduce(HashShuffle::mergeResult);
  }

  long getRowCount() {
    return counters[0];
  }

  long getNullCount(int keyIndex) {
    return counters[1 + keyIndex];
  }

  long getFailedRowCount(int conditionIndex) {
    return counters[1 + isOverLimit.length + conditionIndex];
  }

  /** Returns the hashes of all duplicate keys and of collisions, or null if there are too many. */
  @Nullable List<Long> getRepeatedHashes(int keyIndex) {
    return isOverLimit[keyIndex] ? null : List.copyOf(repeatedHashes.get(keyIndex));
  }

  private HashShuffle addBlocks(Iterator<Tuple2<Integer, byte[]>> blocks) {
    LongHashSet bucketHashes = new LongHashSet();
    int currentId = HashBlockIterator.COUNTERS_ID;
    while (blocks.hasNext()) {
      Tuple2<Integer, byte[]> block = blocks.next();
      LongBuffer values = HashBlockIterator.readBlock(block._2());
      if (block._1() != currentId) {
        currentId = block._1();
        bucketHashes.clear();
      }
      if (currentId == HashBlockIterator.COUNTERS_ID) {
        Arrays.setAll(counters, index -> counters[index] + values.get(index));
      } else {
        addHashes(currentId / HashBlockIterator.BUCKET_COUNT, values, bucketHashes);
      }
    }
    return this;
  }

  private void addHashes(int keyIndex, LongBuffer hashes, LongHashSet bucketHashes) {
    while (hashes.hasRemaining() && !isOverLimit[keyIndex]) {
      long hash = hashes.get();
      if (!bucketHashes.add(hash)) {
        addRepeatedHash(keyIndex, hash);
      }
      isOverLimit[keyIndex] |= bucketHashes.size() == MAX_BUCKET_SIZE;
    }
  }

  private void addRepeatedHash(int keyIndex, long hash) {
    Set<Long> hashes = repeatedHashes.get(keyIndex);
    if (!isOverLimit[keyIndex] && hashes.add(hash) && hashes.size() > MAX_REPEATED_HASH_COUNT) {
      isOverLimit[keyIndex] = true;
      hashes.clear();
    }
  }

  private HashShuffle mergeResult(HashShuffle other) {
    Arrays.setAll(counters, index -> counters[index] + other.counters[index]);
    for (int keyIndex = 0; keyIndex < isOverLimit.length; keyIndex++) {
      isOverLimit[keyIndex] |= other.isOverLimit[keyIndex];
      for (long hash : other.repeatedHashes.get(keyIndex)) {
        addRepeatedHash(keyIndex, hash);
      }
    }
    return this;
  }
}
