package io.arrowproof.sql.checks;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the hashes of a write's keys. It removes about 98% of the table's other keys
 * before the shuffle. Each hash sets two bits of one word, so a test costs one memory access.
 */
final class NewKeyFilter {
  private static final int MAX_KEYS_PER_WORD = 4;

  /** Bounds the filter to 8 MiB. */
  private static final long MAX_NEW_ROW_COUNT = 1 << 22;

  /** Building the filter runs a job, which costs about as much as shuffling this many hashes. */
  private static final long MIN_EXISTING_ROW_COUNT = 1 << 20;

  private NewKeyFilter() {}

  static boolean isCostEffective(long newRowCount, long tableRowCount) {
    return newRowCount <= MAX_NEW_ROW_COUNT
        && tableRowCount - newRowCount >= Math.max(MIN_EXISTING_ROW_COUNT, 2 * newRowCount);
  }

  /**
   * Runs a job over {@code newHashes}, one nullable column, and returns a condition on {@code hash}
   * that is true for each of them.
   */
  static Column createCondition(Dataset<Row> newHashes, long newRowCount, Column hash) {
    int wordCount = Integer.highestOneBit((int) (2 * newRowCount / MAX_KEYS_PER_WORD) | 1);
    long[] words =
        newHashes
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(rows -> List.of(buildWords(rows, wordCount)).iterator())
            .treeReduce(NewKeyFilter::mergeWords);
    Broadcast<long[]> broadcast =
        JavaSparkContext.fromSparkContext(newHashes.sparkSession().sparkContext()).broadcast(words);
    return functions.udf(new MembershipTest(broadcast), DataTypes.BooleanType).apply(hash);
  }

  private static long[] buildWords(Iterator<InternalRow> rows, int wordCount) {
    long[] words = new long[wordCount];
    rows.forEachRemaining(row -> {
      if (!row.isNullAt(0)) {
        words[getWordIndex(row.getLong(0), wordCount)] |= getMask(row.getLong(0));
      }
    });
    return words;
  }

  private static long[] mergeWords(long[] first, long[] second) {
    Arrays.setAll(first, index -> first[index] | second[index]);
    return first;
  }

  private static int getWordIndex(long hash, int wordCount) {
    return (int) (hash >>> 12) & (wordCount - 1);
  }

  /** A shift uses the low six bits of its distance. */
  private static long getMask(long hash) {
    return (1L << hash) | (1L << (hash >>> 6));
  }

  private static final class MembershipTest implements UDF1<Long, Boolean> {
    private final Broadcast<long[]> broadcast;

    /** Cached, because {@link Broadcast#value()} synchronizes. */
    private transient long @Nullable [] words;

    MembershipTest(Broadcast<long[]> broadcast) {
      this.broadcast = broadcast;
    }

    @Override
    public Boolean call(@Nullable Long hash) {
      if (words == null) {
        words = broadcast.value();
      }
      return hash != null && (~words[getWordIndex(hash, words.length)] & getMask(hash)) == 0;
    }
  }
}
