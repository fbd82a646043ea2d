package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * All records of some partition keys. An audit has three steps: audit each group's {@link
 * #listFiles}; add each group's {@link #readDeleteTargets} to the groups of their keys; then {@link
 * #validateMetadata} in each group.
 */
public final class RecordGroup {
  private final TableContext context;
  private final Level level;
  private final Ignored ignored;
  private final long lastRemovalSequenceNumber;
  private final List<MetadataRecord> records;

  /** {@code lastRemovalSequenceNumber} is that of the {@link AuditPlan}. */
  public RecordGroup(
      TableContext context,
      AuditOptions options,
      long lastRemovalSequenceNumber,
      List<MetadataRecord> records) {
    this.context = context;
    this.level = options.level();
    this.ignored = options.ignored();
    this.lastRemovalSequenceNumber = lastRemovalSequenceNumber;
    this.records = records;
  }

  /** The records of each non-empty group, by group index. */
  public static Map<Integer, List<MetadataRecord>> partitionRecords(
      List<MetadataRecord> records, int groupCount) {
    return records.stream()
        .collect(
            Collectors.groupingBy(
                record -> Math.floorMod(record.getPartitionKey().hashCode(), groupCount)));
  }

  /** The files to audit. */
  public List<TableFile> listFiles() {
    return TableFile.of(listAddedFiles());
  }

  /** Reads the position delete files, whose entries need not name the data files they refer to. */
  public List<MetadataRecord> readDeleteTargets() {
    List<MetadataRecord> targets = new ArrayList<>();
    if (!level.includes(Level.FULL)) {
      return targets;
    }
    PositionDeleteReader reader = new PositionDeleteReader(context);
    Set<List<@Nullable Object>> removedKeys = getRemovedContentKeys();
    for (LiveEntry entry : selectRecords(LiveEntry.class)) {
      // At strict, a new data file can be the moved target of an old delete file.
      boolean isSelected = level.includes(Level.STRICT) || isAdded(entry, removedKeys);
      if (isSelected
          && entry.file() instanceof DeleteFile deleteFile
          && deleteFile.content() == FileContent.POSITION_DELETES
          && !ContentFileUtil.isDV(deleteFile)) {
        targets.addAll(reader.readTargets(entry.presence(), deleteFile));
      }
    }
    return targets;
  }

  /** The invalid metadata files. A conflict that the base snapshot also has is omitted. */
  public List<AuditedFile> validateMetadata() {
    List<InvalidMetadata> violations = new ArrayList<>(selectRecords(InvalidMetadata.class));
    if (level.includes(Level.DEFAULT)) {
      violations.addAll(findNewConflicts());
    }
    return violations.stream().map(InvalidMetadata::toAuditedFile).toList();
  }

  private List<InvalidMetadata> findNewConflicts() {
    Set<List<Finding>> reportedFindings = new HashSet<>();
    findConflicts(Presence.ADDED).forEach(violation -> reportedFindings.add(violation.findings()));
    List<InvalidMetadata> violations = findConflicts(Presence.REMOVED);
    if (level.includes(Level.FULL)) {
      violations.addAll(createDeleteValidator(Presence.REMOVED).validateDeletionVectors(context));
    }
    return violations.stream()
        .filter(violation -> !ignored.filter(violation.findings()).isEmpty())
        .filter(violation -> reportedFindings.add(violation.findings()))
        .toList();
  }

  /** The conflicts in the snapshot that consists of all records but those of {@code excluded}. */
  private List<InvalidMetadata> findConflicts(Presence excludedPresence) {
    List<InvalidMetadata> violations = new ArrayList<>();
    Map<List<@Nullable Object>, List<LiveEntry>> entriesByFile = new LinkedHashMap<>();
    for (LiveEntry entry : selectEntries(excludedPresence)) {
      entriesByFile.computeIfAbsent(getFileKey(entry.file()), key -> new ArrayList<>()).add(entry);
    }
    for (List<LiveEntry> entries : entriesByFile.values()) {
      if (entries.size() > 1) {
        ContentFile<?> file =
            Collections.min(entries, Comparator.comparing(LiveEntry::presence)).file();
        violations.add(
            InvalidMetadata.of(
                Manifests.getManifestLocation(file),
                "%s has %d live manifest entries, but a snapshot may have only 1"
                    .formatted(Locations.normalizeScheme(file.location()), entries.size())));
      }
    }
    violations.addAll(
        createDeleteValidator(excludedPresence).validateEntries(level, lastRemovalSequenceNumber));
    violations.addAll(
        RowIdRange.findOverlaps(
            selectRecords(RowIdRange.class).stream()
                .filter(range -> range.presence() != excludedPresence)
                .toList()));
    return violations;
  }

  private DeleteTargetValidator createDeleteValidator(Presence excludedPresence) {
    return new DeleteTargetValidator(
        selectEntries(excludedPresence),
        selectRecords(DeleteTarget.class).stream()
            .filter(target -> target.presence() != excludedPresence)
            .toList());
  }

  /** Excludes the entries that were only copied from a manifest of the base snapshot. */
  private List<? extends ContentFile<?>> listAddedFiles() {
    Set<List<@Nullable Object>> removedKeys = getRemovedContentKeys();
    return selectRecords(LiveEntry.class).stream()
        .filter(entry -> isAdded(entry, removedKeys))
        .map(LiveEntry::file)
        .toList();
  }

  private static boolean isAdded(LiveEntry entry, Set<List<@Nullable Object>> removedKeys) {
    return entry.presence() == Presence.ADDED
        && (removedKeys.isEmpty() || !removedKeys.contains(entry.getContentKey()));
  }

  private Set<List<@Nullable Object>> getRemovedContentKeys() {
    return selectRecords(LiveEntry.class).stream()
        .filter(entry -> entry.presence() == Presence.REMOVED)
        .map(LiveEntry::getContentKey)
        .collect(Collectors.toSet());
  }

  /** A Puffin file has an entry for each of its deletion vectors. */
  private static List<@Nullable Object> getFileKey(ContentFile<?> file) {
    Long offset = file instanceof DeleteFile deleteFile ? deleteFile.contentOffset() : null;
    return Arrays.asList(Locations.normalizeScheme(file.location()), offset);
  }

  private List<LiveEntry> selectEntries(Presence excludedPresence) {
    return selectRecords(LiveEntry.class).stream()
        .filter(entry -> entry.presence() != excludedPresence)
        .toList();
  }

  private <T extends MetadataRecord> List<T> selectRecords(Class<T> type) {
    return records.stream().filter(type::isInstance).map(type::cast).toList();
  }
}
