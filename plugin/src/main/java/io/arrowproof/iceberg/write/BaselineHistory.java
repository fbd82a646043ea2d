package io.arrowproof.iceberg.write;

import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.sql.checks.Baselines;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** Stores the values that {@code baseline} reads in the snapshot summary of each write. */
public final class BaselineHistory {
  /** The complete history as of a snapshot, as JSON. A stored format. */
  private static final String SUMMARY_KEY = "arrowproof.baselines";

  private BaselineHistory() {}

  /** Returns the history that the next write to the main branch of {@code sparkTable} reads. */
  public static Baselines loadBaselines(org.apache.spark.sql.connector.catalog.Table sparkTable) {
    return loadCurrentBaselines(IcebergInternals.getIcebergTable(sparkTable));
  }

  static Baselines loadCurrentBaselines(Table table) {
    return findFirstBaselines(SnapshotUtil.currentAncestors(table));
  }

  /** Returns the history that precedes {@code snapshot}. */
  static Baselines loadBaselinesBefore(TableMetadata metadata, Snapshot snapshot) {
    Long parentId = snapshot.parentId();
    if (parentId != null) {
      return metadata.snapshot(parentId) == null
          ? Baselines.EMPTY
          : findFirstBaselines(SnapshotUtil.ancestorsOf(parentId, metadata::snapshot));
    }
    // REPLACE TABLE starts a new lineage, but retains the earlier snapshots.
    List<Snapshot> earlierSnapshots =
        metadata.snapshots().stream()
            .takeWhile(earlierSnapshot -> earlierSnapshot.snapshotId() != snapshot.snapshotId())
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.reverse(earlierSnapshots);
    return findFirstBaselines(earlierSnapshots);
  }

  static Map<String, String> toSummary(Baselines baselines) {
    return baselines.isEmpty() ? Map.of() : Map.of(SUMMARY_KEY, baselines.toJson());
  }

  private static Baselines findFirstBaselines(Iterable<Snapshot> snapshots) {
    for (Snapshot snapshot : snapshots) {
      String json = snapshot.summary() == null ? null : snapshot.summary().get(SUMMARY_KEY);
      if (json != null) {
        return Baselines.parseJson(json);
      }
    }
    return Baselines.EMPTY;
  }
}
