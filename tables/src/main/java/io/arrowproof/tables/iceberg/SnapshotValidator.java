package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Validates a snapshot's entry in the table metadata against its manifest list. Nothing else
 * detects a manifest list that lacks a manifest, since Avro has no footer. O(manifests).
 */
public final class SnapshotValidator {
  /** A running total of the snapshot summary. */
  private enum Total {
    DATA_FILES(SnapshotSummary.TOTAL_DATA_FILES_PROP),
    RECORDS(SnapshotSummary.TOTAL_RECORDS_PROP),
    DELETE_FILES(SnapshotSummary.TOTAL_DELETE_FILES_PROP);

    private final String key;

    Total(String key) {
      this.key = key;
    }

    /** Null if a manifest omits its counts, as format version 1 permits. */
    @Nullable Long sumManifestCounts(List<ManifestFile> manifests) {
      long sum = 0;
      for (ManifestFile manifest : manifests) {
        if ((manifest.content() == ManifestContent.DELETES) == (this == DELETE_FILES)) {
          Number addedCount = manifest.addedFilesCount();
          Number existingCount = manifest.existingFilesCount();
          if (this == RECORDS) {
            addedCount = manifest.addedRowsCount();
            existingCount = manifest.existingRowsCount();
          }
          if (addedCount == null || existingCount == null) {
            return null;
          }
          sum += addedCount.longValue() + existingCount.longValue();
        }
      }
      return sum;
    }
  }

  private final Table table;
  private final Snapshot snapshot;
  private final List<ManifestFile> manifests;
  private final List<Finding> findings = new ArrayList<>();

  SnapshotValidator(Table table, Snapshot snapshot) {
    this.table = table;
    this.snapshot = snapshot;
    this.manifests = snapshot.allManifests(table.io());
  }

  /**
   * The findings about the manifest list of {@code snapshot}, which must be readable. A wrong total
   * that it inherits from its parent is omitted, because no later commit can correct it.
   */
  public static List<Finding> validateSnapshot(Table table, Snapshot snapshot) {
    SnapshotValidator validator = new SnapshotValidator(table, snapshot);
    return validator.validateManifestList(
        snapshot.parentId() == null ? null : table.snapshot(snapshot.parentId()),
        validator.manifests);
  }

  /** A total with the same error in {@code baseSnapshot} is not reported again. */
  List<Finding> validateManifestList(
      @Nullable Snapshot baseSnapshot, List<ManifestFile> addedManifests) {
    if (snapshot.schemaId() != null && !table.schemas().containsKey(snapshot.schemaId())) {
      addFinding("schema-id %d is not a schema of the table".formatted(snapshot.schemaId()));
    }
    addedManifests.forEach(this::validateSequenceNumber);
    validateAddedFileCount();
    for (Total total : Total.values()) {
      Long countDifference = getCountDifference(snapshot, total);
      if (countDifference != null
          && countDifference != 0
          && !countDifference.equals(getCountDifference(baseSnapshot, total))
          && !(countDifference > 0
              ? hasRemovedDuplicates()
              : isExpectedUndercount(total, countDifference))) {
        addFinding(
            "the summary has %s %d, but the manifest list counts %d"
                .formatted(
                    total.key,
                    parseSummaryValue(snapshot, total.key),
                    total.sumManifestCounts(manifests)));
      }
    }
    return findings;
  }

  /** Entries inherit the manifest's sequence number, which decides the deletes that apply. */
  private void validateSequenceNumber(ManifestFile manifest) {
    Snapshot addingSnapshot =
        manifest.snapshotId() == null ? null : table.snapshot(manifest.snapshotId());
    if (manifest.sequenceNumber() > snapshot.sequenceNumber()) {
      addFinding(
          "manifest %s has sequence_number %d, greater than the snapshot's %d"
              .formatted(manifest.path(), manifest.sequenceNumber(), snapshot.sequenceNumber()));
    } else if (addingSnapshot != null
        && manifest.sequenceNumber() < addingSnapshot.sequenceNumber()) {
      addFinding(
          "manifest %s has sequence_number %d, but snapshot %d, which added it, has %d"
              .formatted(
                  manifest.path(),
                  manifest.sequenceNumber(),
                  addingSnapshot.snapshotId(),
                  addingSnapshot.sequenceNumber()));
    }
  }

  /**
   * A streaming read of an append reads {@code added-data-files} files from its added manifests.
   */
  private void validateAddedFileCount() {
    Long declaredCount = parseSummaryValue(snapshot, SnapshotSummary.ADDED_FILES_PROP);
    if (declaredCount == null || !DataOperations.APPEND.equals(snapshot.operation())) {
      return;
    }
    long actualCount = 0;
    for (ManifestFile manifest : snapshot.dataManifests(table.io())) {
      if (Objects.equals(manifest.snapshotId(), snapshot.snapshotId())) {
        if (manifest.addedFilesCount() == null) {
          return;
        }
        actualCount += manifest.addedFilesCount();
      }
    }
    if (actualCount != declaredCount) {
      addFinding(
          "the summary has %s %d, but the manifests with its added_snapshot_id count %d"
              .formatted(SnapshotSummary.ADDED_FILES_PROP, declaredCount, actualCount));
    }
  }

  /** Iceberg subtracts a removed file from the totals once, even if it had several entries. */
  private boolean hasRemovedDuplicates() {
    for (Snapshot ancestor : SnapshotUtil.ancestorsOf(snapshot.snapshotId(), table::snapshot)) {
      if (parseSummaryValue(ancestor, SnapshotSummary.DELETED_DUPLICATE_FILES) != null) {
        return true;
      }
    }
    return false;
  }

  /**
   * Correct tables can have totals that are too low. Iceberg resets them to 0 in a commit that
   * creates a branch, some writers do so in every overwrite, and later commits inherit the error.
   */
  private boolean isExpectedUndercount(Total total, long countDifference) {
    if (snapshot.parentId() == null) {
      return false;
    }
    Snapshot parent = table.snapshot(snapshot.parentId());
    Long parentCount = getActualCount(parent, total);
    if (parentCount == null || DataOperations.OVERWRITE.equals(snapshot.operation())) {
      return true;
    }
    // After a reset to 0, the total is too low by parentCount.
    return countDifference == -parentCount
        || Objects.equals(countDifference, getCountDifference(parent, total));
  }

  /** The summary's total minus the manifest list's count; null if either is unknown. */
  private @Nullable Long getCountDifference(@Nullable Snapshot source, Total total) {
    Long declaredCount = source == null ? null : parseSummaryValue(source, total.key);
    Long actualCount = getActualCount(source, total);
    return declaredCount == null || actualCount == null ? null : declaredCount - actualCount;
  }

  private @Nullable Long getActualCount(@Nullable Snapshot source, Total total) {
    List<ManifestFile> sourceManifests = Manifests.tryReadManifestList(table, source);
    return sourceManifests == null ? null : total.sumManifestCounts(sourceManifests);
  }

  private static @Nullable Long parseSummaryValue(Snapshot source, String key) {
    String value = source.summary() == null ? null : source.summary().get(key);
    return value != null && value.matches("\\d{1,18}") ? Long.valueOf(value) : null;
  }

  private void addFinding(String description) {
    String message = "snapshot " + snapshot.snapshotId() + ": " + description;
    findings.add(Finding.of(Code.MANIFEST_MISMATCH, message));
  }
}
