package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.GenericManifestFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFile.PartitionFieldSummary;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The manifests that an audit must read, and the records that need no manifest. Planning reads only
 * manifest lists. To run a plan, collect the records of its tasks into {@link RecordGroup}s.
 *
 * @param lastRemovalSequenceNumber no commit with a greater sequence number removed a data file
 */
public record AuditPlan(
    List<ManifestTask> tasks,
    List<MetadataRecord> records,
    boolean hasDeletes,
    long lastRemovalSequenceNumber) {
  private static final int MAX_FORMAT_VERSION = 3;

  /** Iceberg reads a manifest only if it has a snapshot id, which the commit assigns later. */
  private static final long PLACEHOLDER_SNAPSHOT_ID = -1;

  /**
   * Plans the audit of files in {@code snapshot} but not in {@code baseSnapshot}, whether or not
   * one is an ancestor of the other.
   */
  public static AuditPlan forSnapshot(
      Table table, @Nullable Snapshot baseSnapshot, Snapshot snapshot, Level level) {
    String listLocation =
        Objects.requireNonNullElse(snapshot.manifestListLocation(), table.location());
    List<ManifestFile> manifests;
    try {
      manifests = snapshot.allManifests(table.io());
    } catch (RuntimeException e) {
      return forUnreadableList(table, listLocation, e);
    }

    // A multiset, because a corrupt manifest list can name one manifest twice.
    Map<List<@Nullable Object>, Deque<ManifestFile>> baseManifests = new LinkedHashMap<>();
    for (ManifestFile manifest :
        Objects.requireNonNullElse(
            Manifests.tryReadManifestList(table, baseSnapshot), List.<ManifestFile>of())) {
      baseManifests
          .computeIfAbsent(getListEntryKey(manifest), key -> new ArrayDeque<>())
          .add(manifest);
    }
    List<ManifestFile> addedManifests = new ArrayList<>();
    List<ManifestFile> retainedManifests = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      Deque<ManifestFile> matches = baseManifests.get(getListEntryKey(manifest));
      (matches != null && matches.poll() != null ? retainedManifests : addedManifests)
          .add(manifest);
    }

    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    Long nextRowId = snapshot.firstRowId() == null ? null : metadata.nextRowId();
    List<ManifestTask> tasks = new ArrayList<>();
    addedManifests.forEach(
        manifest -> tasks.add(new ManifestTask(manifest, Presence.ADDED, nextRowId)));
    if (!tasks.isEmpty()) {
      baseManifests
          .values()
          .forEach(removed -> tasks.addAll(createTasks(removed, Presence.REMOVED)));
      if (level.includes(Level.DEFAULT)) {
        tasks.addAll(createTasks(retainedManifests, Presence.RETAINED));
      }
    }

    List<Finding> findings = new ArrayList<>();
    if (level.includes(Level.DEFAULT)) {
      findings.addAll(
          new SnapshotValidator(table, snapshot)
              .validateManifestList(baseSnapshot, addedManifests));
    }
    if (metadata.formatVersion() > MAX_FORMAT_VERSION) {
      String message =
          "format-version is %d, but only metadata up to version %d is validated"
              .formatted(metadata.formatVersion(), MAX_FORMAT_VERSION);
      findings.add(Finding.of(Code.UNSUPPORTED, message));
    }
    List<MetadataRecord> records =
        findings.isEmpty() ? List.of() : List.of(new InvalidMetadata(listLocation, findings));
    return new AuditPlan(
        tasks, records, containsDeletes(manifests), findLastRemovalSequenceNumber(table, snapshot));
  }

  /** Plans the audit of uncommitted manifests and files, as an append to the current snapshot. */
  public static AuditPlan forAppend(
      Table table,
      List<ManifestFile> manifests,
      List<? extends ContentFile<?>> files,
      Level level) {
    List<ManifestTask> tasks = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      ManifestFile readableManifest =
          GenericManifestFile.copyOf(manifest).withSnapshotId(PLACEHOLDER_SNAPSHOT_ID).build();
      tasks.add(new ManifestTask(readableManifest, Presence.ADDED, null));
    }
    Snapshot parent = table.currentSnapshot();
    List<ManifestFile> parentManifests = List.of();
    if (parent != null && level.includes(Level.DEFAULT)) {
      try {
        parentManifests = parent.allManifests(table.io());
      } catch (RuntimeException e) {
        return forUnreadableList(table, parent.manifestListLocation(), e);
      }
    }
    tasks.addAll(createTasks(parentManifests, Presence.RETAINED));
    List<MetadataRecord> records = new ArrayList<>();
    files.forEach(file -> records.add(new LiveEntry(Presence.ADDED, file)));
    return new AuditPlan(tasks, records, containsDeletes(parentManifests), Long.MAX_VALUE);
  }

  /** For a caller that validates the manifest list itself. */
  public AuditPlan withoutSnapshotFindings() {
    return new AuditPlan(tasks, List.of(), hasDeletes, lastRemovalSequenceNumber);
  }

  /** The declared length of the manifests to read. */
  public long getManifestBytes() {
    return tasks.stream().mapToLong(ManifestTask::getLength).sum();
  }

  private static AuditPlan forUnreadableList(Table table, String location, RuntimeException cause) {
    Finding finding = Manifests.diagnoseReadFailure(table.io(), location, cause);
    return new AuditPlan(
        List.of(), List.of(new InvalidMetadata(location, List.of(finding))), false, Long.MAX_VALUE);
  }

  private static List<ManifestTask> createTasks(
      Collection<ManifestFile> manifests, Presence presence) {
    return manifests.stream().map(manifest -> new ManifestTask(manifest, presence, null)).toList();
  }

  /** Assumes a removal in an expired ancestor, and in one whose summary does not exclude it. */
  private static long findLastRemovalSequenceNumber(Table table, Snapshot snapshot) {
    Snapshot ancestor = snapshot;
    while (isAdditive(ancestor)) {
      Snapshot parent = ancestor.parentId() == null ? null : table.snapshot(ancestor.parentId());
      if (parent == null || parent.sequenceNumber() >= ancestor.sequenceNumber()) {
        return ancestor.sequenceNumber() - 1;
      }
      ancestor = parent;
    }
    return ancestor.sequenceNumber();
  }

  private static boolean isAdditive(Snapshot snapshot) {
    Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
    return DataOperations.APPEND.equals(snapshot.operation())
        || (summary.containsKey(SnapshotSummary.ADDED_DELETE_FILES_PROP)
            && summary.getOrDefault(SnapshotSummary.DELETED_FILES_PROP, "0").equals("0"));
  }

  private static boolean containsDeletes(List<ManifestFile> manifests) {
    return manifests.stream().anyMatch(manifest -> manifest.content() == ManifestContent.DELETES);
  }

  /**
   * {@code ManifestFile.equals} compares only the path, but two lists can describe it differently.
   */
  private static List<@Nullable Object> getListEntryKey(ManifestFile manifest) {
    List<@Nullable Object> key = new ArrayList<>();
    Collections.addAll(
        key,
        manifest.path(),
        manifest.length(),
        manifest.partitionSpecId(),
        manifest.content(),
        manifest.sequenceNumber(),
        manifest.minSequenceNumber(),
        manifest.snapshotId(),
        manifest.addedFilesCount(),
        manifest.existingFilesCount(),
        manifest.deletedFilesCount(),
        manifest.addedRowsCount(),
        manifest.existingRowsCount(),
        manifest.firstRowId());
    if (manifest.partitions() != null) {
      for (PartitionFieldSummary summary : manifest.partitions()) {
        Collections.addAll(
            key,
            summary.containsNull(),
            summary.containsNaN(),
            summary.lowerBound(),
            summary.upperBound());
      }
    }
    return key;
  }
}
