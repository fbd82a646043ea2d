package io.arrowproof.iceberg.compat;

import io.arrowproof.engine.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.iceberg.spark.CommitMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The properties that a gated commit adds to its snapshot summary. The keys are a stored format.
 * Any writer can set them, so they record validation but do not prove it.
 */
public final class SnapshotSummaryProperties {
  /** The level at which the new data was validated. */
  private static final String LEVEL_KEY = "arrowproof.level";

  /** The number of validated rows, written or quarantined. */
  private static final String ROW_COUNT_KEY = "arrowproof.rows";

  /** The number of validated rows that had at least one finding. */
  private static final String INVALID_ROW_COUNT_KEY = "arrowproof.bad-rows";

  private SnapshotSummaryProperties() {}

  /** Returns the properties that every gated snapshot has. */
  public static Map<String, String> of(Level level, long rowCount, long invalidRowCount) {
    return Map.of(
        LEVEL_KEY,
        level.toString(),
        ROW_COUNT_KEY,
        Long.toString(rowCount),
        INVALID_ROW_COUNT_KEY,
        Long.toString(invalidRowCount));
  }

  /** Whether {@code summary} records that every value was validated, with no finding. */
  public static boolean isFullyValid(@Nullable Map<String, String> summary) {
    return summary != null
        && "0".equals(summary.get(INVALID_ROW_COUNT_KEY))
        && Stream.of(Level.FULL, Level.STRICT)
            .anyMatch(level -> level.toString().equals(summary.get(LEVEL_KEY)));
  }

  public static boolean isGated(@Nullable Map<String, String> summary) {
    return summary != null && summary.containsKey(LEVEL_KEY);
  }

  /** Runs a commit of Iceberg's Spark connector, adding {@code properties} to the user's. */
  public static void commitWithProperties(Map<String, String> properties, Runnable commitAction) {
    // Closing a nested CommitMetadata scope would clear the user's properties. The user's map is
    // mutable, so it is extended for the duration of the commit instead.
    Map<String, String> userProperties = CommitMetadata.commitProperties();
    if (userProperties.isEmpty()) {
      CommitMetadata.withCommitProperties(
          properties, Executors.callable(commitAction), RuntimeException.class);
      return;
    }
    Map<String, String> originalProperties = new HashMap<>(userProperties);
    userProperties.putAll(properties);
    try {
      commitAction.run();
    } finally {
      userProperties.clear();
      userProperties.putAll(originalProperties);
    }
  }
}
