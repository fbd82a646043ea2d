package io.arrowproof.formats.schema;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A manifest entry's metrics for one column of a file. A null component is not recorded.
 *
 * @param valueCount includes nulls and NaNs
 * @param partitioned whether the column is an identity partition source, so that every row must
 *     equal {@code partitionValue}, which is then null for the null partition
 */
public record ManifestColumnMetrics(
    @Nullable Long valueCount,
    @Nullable Long nullCount,
    @Nullable Long nanCount,
    @Nullable Literal lowerBound,
    @Nullable Literal upperBound,
    boolean partitioned,
    @Nullable Literal partitionValue)
    implements Serializable {
  public static final ManifestColumnMetrics NONE = of(null, null, null);

  public static ManifestColumnMetrics of(
      @Nullable Long nullCount, @Nullable Literal lowerBound, @Nullable Literal upperBound) {
    return new ManifestColumnMetrics(null, nullCount, null, lowerBound, upperBound, false, null);
  }

  public ManifestColumnMetrics withValueCount(@Nullable Long newValueCount) {
    return new ManifestColumnMetrics(
        newValueCount, nullCount, nanCount, lowerBound, upperBound, partitioned, partitionValue);
  }

  public ManifestColumnMetrics withNanCount(@Nullable Long newNanCount) {
    return new ManifestColumnMetrics(
        valueCount, nullCount, newNanCount, lowerBound, upperBound, partitioned, partitionValue);
  }

  /** Returns a copy for a column in which every row must equal {@code value}. */
  public ManifestColumnMetrics withPartitionValue(@Nullable Literal value) {
    return new ManifestColumnMetrics(
        valueCount, nullCount, nanCount, lowerBound, upperBound, true, value);
  }

  public ManifestColumnMetrics withoutBounds() {
    return new ManifestColumnMetrics(
        valueCount, nullCount, nanCount, null, null, partitioned, partitionValue);
  }
}
