package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroIterable;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Validates a manifest list entry against the manifest that it describes. O(entries). */
final class ManifestValidator {
  private static final int STATUS_ADDED = 1;
  private static final int STATUS_DELETED = 2;

  /** The fields of manifest_entry that Iceberg's public manifest reader does not return. */
  private static final Schema STATUS_PROJECTION =
      new Schema(
          NestedField.required(0, "status", Types.IntegerType.get()),
          NestedField.optional(1, "snapshot_id", Types.LongType.get()));

  private final Table table;
  private final ManifestFile manifest;
  private final List<ContentFile<?>> entries;
  private final List<Finding> findings = new ArrayList<>();

  ManifestValidator(Table table, ManifestFile manifest, List<ContentFile<?>> liveEntries) {
    this.table = table;
    this.manifest = manifest;
    this.entries = liveEntries;
  }

  List<Finding> validateManifest(Level level, @Nullable Long nextRowId) throws IOException {
    validateLiveCount(
        "files", manifest.addedFilesCount(), manifest.existingFilesCount(), entries.size());
    validateContent();
    if (level.includes(Level.MINIMAL)) {
      validateLength();
    }
    if (!level.includes(Level.DEFAULT)) {
      return findings;
    }
    long rowCount = entries.stream().mapToLong(ContentFile::recordCount).sum();
    validateLiveCount("rows", manifest.addedRowsCount(), manifest.existingRowsCount(), rowCount);
    // An uncommitted manifest has no sequence number. The plaintext of an encrypted one is
    // available only through Iceberg's manifest reader.
    if (manifest.sequenceNumber() >= 0) {
      validateSequenceNumbers();
      if (manifest.keyMetadata() == null) {
        validateHeaderAndStatuses(level);
      }
    }
    if (nextRowId != null && manifest.content() == ManifestContent.DATA) {
      validateRowIds(nextRowId);
    }
    PartitionSpec spec = Objects.requireNonNull(table.specs().get(manifest.partitionSpecId()));
    boolean isRewritable = findings.isEmpty() && manifest.content() == ManifestContent.DATA;
    for (Finding finding : PartitionSummaryValidator.validateSummaries(spec, manifest, entries)) {
      findings.add(isRewritable ? finding.withHint(RepairHints.REWRITE_MANIFESTS_HINT) : finding);
    }
    return findings;
  }

  /** Readers skip a manifest without live files, and writers reserve row ids by its row counts. */
  private void validateLiveCount(
      String unit, @Nullable Number addedCount, @Nullable Number existingCount, long actualCount) {
    if (addedCount != null
        && existingCount != null
        && addedCount.longValue() + existingCount.longValue() != actualCount) {
      addFinding(
          ("added_%1$s_count is %2$s and existing_%1$s_count is %3$s, but the manifest has %4$d"
                  + " live %1$s")
              .formatted(unit, addedCount, existingCount, actualCount));
    }
  }

  /**
   * Readers treat every entry of a data manifest as a data file, regardless of its content field.
   */
  private void validateContent() {
    boolean isDataManifest = manifest.content() == ManifestContent.DATA;
    validateEntries(
        entry -> (entry.content() == FileContent.DATA) == isDataManifest,
        entry ->
            "has content %s, but the manifest list declares content %s"
                .formatted(entry.content(), manifest.content()));
  }

  /** The manifest cache, and readers that fetch a manifest in one request, stop at this length. */
  private void validateLength() {
    long actualLength = table.io().newInputFile(manifest.path()).getLength();
    if (actualLength != manifest.length()) {
      addFinding(
          "manifest_length is %d, but the manifest has %d bytes"
              .formatted(manifest.length(), actualLength));
    }
  }

  /** Writers drop the delete files that are older than every min_sequence_number. */
  private void validateSequenceNumbers() {
    validateEntries(
        entry ->
            entry.dataSequenceNumber() != null
                && entry.dataSequenceNumber() >= manifest.minSequenceNumber()
                && entry.dataSequenceNumber() <= manifest.sequenceNumber(),
        entry ->
            "has sequence_number %d, outside the manifest's min_sequence_number %d and"
                    .formatted(entry.dataSequenceNumber(), manifest.minSequenceNumber())
                + " sequence_number "
                + manifest.sequenceNumber());
  }

  private void validateRowIds(long nextRowId) {
    validateEntries(
        entry ->
            entry.firstRowId() != null
                && entry.firstRowId() >= 0
                && entry.recordCount() <= nextRowId - entry.firstRowId(),
        entry ->
            "has first_row_id %d and record_count %d, but the table has assigned row ids [0, %d)"
                .formatted(entry.firstRowId(), entry.recordCount(), nextRowId));
  }

  /** Incremental and changelog reads select entries by their status and snapshot_id. */
  private void validateHeaderAndStatuses(Level level) throws IOException {
    long addedCount = 0;
    long deletedCount = 0;
    Long mismatchedSnapshotId = null;
    try (CloseableIterable<StructLike> rows =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(manifest))
            .project(STATUS_PROJECTION)
            .reuseContainers()
            .build()) {
      for (StructLike row : rows) {
        int status = row.get(0, Integer.class);
        Long snapshotId = row.get(1, Long.class);
        addedCount += status == STATUS_ADDED ? 1 : 0;
        deletedCount += status == STATUS_DELETED ? 1 : 0;
        if (status == STATUS_ADDED
            && snapshotId != null
            && !snapshotId.equals(manifest.snapshotId())) {
          mismatchedSnapshotId = snapshotId;
        }
      }
      if (rows instanceof AvroIterable<?> avroFile) {
        validateSpecId(avroFile.getMetadata().get("partition-spec-id"));
      }
    }
    if (addedCount > 0 && !manifest.hasAddedFiles()) {
      addFinding("added_files_count is 0, but %d entries have status ADDED".formatted(addedCount));
    }
    if (deletedCount > 0 && !manifest.hasDeletedFiles()) {
      addFinding(
          "deleted_files_count is 0, but %d entries have status DELETED".formatted(deletedCount));
    }
    if (mismatchedSnapshotId != null && level.includes(Level.STRICT)) {
      addFinding(
          "added_snapshot_id is %d, but an entry with status ADDED has snapshot_id %d"
              .formatted(manifest.snapshotId(), mismatchedSnapshotId));
    }
  }

  private void validateSpecId(@Nullable String headerSpecId) {
    if (headerSpecId != null && !headerSpecId.equals(String.valueOf(manifest.partitionSpecId()))) {
      addFinding(
          "partition_spec_id is %d, but the manifest's header has partition-spec-id %s"
              .formatted(manifest.partitionSpecId(), headerSpecId));
    }
  }

  /** Reports the first entry that violates {@code isValid}, and how many do. */
  private void validateEntries(
      Predicate<ContentFile<?>> isValid, Function<ContentFile<?>, String> describeViolation) {
    List<ContentFile<?>> invalidEntries = entries.stream().filter(isValid.negate()).toList();
    if (!invalidEntries.isEmpty()) {
      ContentFile<?> firstEntry = invalidEntries.get(0);
      addFinding(
          "the entry of %s %s (%d of %d live entries)"
              .formatted(
                  firstEntry.location(),
                  describeViolation.apply(firstEntry),
                  invalidEntries.size(),
                  entries.size()));
    }
  }

  private void addFinding(String message) {
    findings.add(Finding.of(Code.MANIFEST_MISMATCH, message));
  }
}
