package io.arrowproof.tables.iceberg;

import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot to audit, and the schema that a query of it uses.
 *
 * @param snapshot null if the table or branch is empty
 * @param baseSnapshot the snapshot whose files are omitted, if any
 */
public record SnapshotSelection(
    @Nullable Snapshot snapshot, @Nullable Snapshot baseSnapshot, Schema schema) {
  /**
   * Selects {@code snapshotId}, or else {@code branch}, or else {@code defaultSnapshot}.
   *
   * @throws IllegalArgumentException if the table has no such snapshot, branch or tag
   */
  public static SnapshotSelection of(
      Table table,
      @Nullable Snapshot defaultSnapshot,
      @Nullable String branch,
      @Nullable Long snapshotId,
      @Nullable Long baseSnapshotId) {
    Snapshot baseSnapshot = baseSnapshotId == null ? null : getSnapshot(table, baseSnapshotId);
    if (snapshotId != null) {
      return new SnapshotSelection(
          getSnapshot(table, snapshotId),
          baseSnapshot,
          SnapshotUtil.schemaFor(table, snapshotId.longValue()));
    }
    if (branch == null) {
      return new SnapshotSelection(defaultSnapshot, baseSnapshot, table.schema());
    }
    if (!table.refs().containsKey(branch) && !SnapshotRef.MAIN_BRANCH.equals(branch)) {
      throw createNotFoundError(table, "branch or tag '" + branch + "'", "refs");
    }
    return new SnapshotSelection(
        table.snapshot(branch), baseSnapshot, SnapshotUtil.schemaFor(table, branch));
  }

  private static Snapshot getSnapshot(Table table, long snapshotId) {
    Snapshot snapshot = table.snapshot(snapshotId);
    if (snapshot == null) {
      throw createNotFoundError(
          table, "snapshot " + snapshotId + ", which may have expired", "snapshots");
    }
    return snapshot;
  }

  private static IllegalArgumentException createNotFoundError(
      Table table, String description, String metadataTable) {
    return new IllegalArgumentException(
        "Table %1$s has no %2$s. %1$s.%3$s lists them, and REFRESH TABLE loads the latest commits."
            .formatted(table.name(), description, metadataTable));
  }
}
