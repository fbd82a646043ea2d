package io.arrowproof.iceberg.write;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Tracks whether a task writes the values of an integer key in strictly increasing order. If all
 * tasks do, with disjoint ranges, the keys are distinct and no job is needed to verify it.
 */
final class KeyOrderTracker implements Serializable {
  private final String checkName;
  private final int ordinal;
  private final boolean isLong;
  private boolean isIncreasing = true;
  private boolean isEmpty = true;
  private long minKey;
  private long maxKey;

  private KeyOrderTracker(String checkName, int ordinal, boolean isLong) {
    this.checkName = checkName;
    this.ordinal = ordinal;
    this.isLong = isLong;
  }

  /** Returns a tracker for each key that is one top-level INT or BIGINT column of the rows. */
  static List<KeyOrderTracker> createTrackers(List<CheckConstraint> checks, StructType rowType) {
    List<KeyOrderTracker> trackers = new ArrayList<>();
    for (CheckConstraint check : checks) {
      if (check.body() instanceof CheckBody.UniqueKey key && key.columns().size() == 1) {
        for (int ordinal = 0; ordinal < rowType.size(); ordinal++) {
          StructField field = rowType.fields()[ordinal];
          boolean isLong = field.dataType().equals(DataTypes.LongType);
          if (key.columns().get(0).equals(ColumnPath.of(field.name()))
              && (isLong || field.dataType().equals(DataTypes.IntegerType))) {
            trackers.add(new KeyOrderTracker(check.name(), ordinal, isLong));
          }
        }
      }
    }
    return trackers;
  }

  /** Returns the names of the keys whose values are distinct and not null over all tasks. */
  static Set<String> findDistinctKeys(List<KeyOrderTracker> trackersOfAllTasks) {
    Map<String, List<KeyOrderTracker>> trackersByName =
        trackersOfAllTasks.stream().collect(Collectors.groupingBy(tracker -> tracker.checkName));
    trackersByName.values().removeIf(trackers -> !hasDistinctKeys(trackers));
    return trackersByName.keySet();
  }

  void observeRow(InternalRow row) {
    if (!isIncreasing || row.isNullAt(ordinal)) {
      isIncreasing = false;
      return;
    }
    long key = isLong ? row.getLong(ordinal) : row.getInt(ordinal);
    if (isEmpty) {
      isEmpty = false;
      minKey = key;
    } else {
      isIncreasing = key > maxKey;
    }
    maxKey = key;
  }

  private static boolean hasDistinctKeys(List<KeyOrderTracker> trackers) {
    List<KeyOrderTracker> ranges =
        trackers.stream()
            .filter(tracker -> !tracker.isEmpty)
            .sorted(Comparator.comparingLong(tracker -> tracker.minKey))
            .toList();
    return trackers.stream().allMatch(tracker -> tracker.isIncreasing)
        && IntStream.range(1, ranges.size())
            .allMatch(index -> ranges.get(index - 1).maxKey < ranges.get(index).minKey);
  }
}
