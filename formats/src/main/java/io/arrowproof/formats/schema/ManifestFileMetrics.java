package io.arrowproof.formats.schema;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A manifest entry's metrics for one file. A null component is not recorded.
 *
 * @param firstSplitOffset the byte offset at which the first split of a scan starts
 * @param columns by field id
 */
public record ManifestFileMetrics(
    @Nullable Long length,
    @Nullable Long rowCount,
    @Nullable Long firstSplitOffset,
    Map<Integer, ManifestColumnMetrics> columns)
    implements Serializable {
  public static final ManifestFileMetrics NONE =
      new ManifestFileMetrics(null, null, null, Map.of());

  public ManifestFileMetrics {
    columns = Map.copyOf(columns);
  }

  /** Returns the metrics of {@code tableField}, or {@link ManifestColumnMetrics#NONE}. */
  public ManifestColumnMetrics getColumnMetrics(SchemaField tableField) {
    Integer fieldId = tableField.id();
    return fieldId == null
        ? ManifestColumnMetrics.NONE
        : columns.getOrDefault(fieldId, ManifestColumnMetrics.NONE);
  }

  /** Whether a NaN count is not zero, so that verifying it requires all rows in one audit. */
  public boolean hasNonZeroNanCount() {
    return columns.values().stream()
        .map(ManifestColumnMetrics::nanCount)
        .anyMatch(nanCount -> nanCount != null && nanCount != 0);
  }
}
