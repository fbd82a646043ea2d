package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.deletes.PositionDeleteIndex;

/**
 * Validates that readers apply each position delete and deletion vector to the data file that it
 * names. A delete whose target is no longer live is valid: compaction does not remove dangling
 * deletes.
 */
final class DeleteTargetValidator {
  private final Map<String, LiveEntry> dataFilesByLocation = new HashMap<>();
  private final Map<List<Object>, ContentFile<?>> dataFilesByNameAndPartition = new HashMap<>();
  private final Map<String, List<DeleteTarget>> vectorsByTarget = new LinkedHashMap<>();
  private final List<DeleteTarget> targets;
  private final List<InvalidMetadata> violations = new ArrayList<>();

  DeleteTargetValidator(List<LiveEntry> entries, List<DeleteTarget> targets) {
    this.targets = targets;
    for (LiveEntry entry : targets.isEmpty() ? List.<LiveEntry>of() : entries) {
      ContentFile<?> file = entry.file();
      if (file.content() == FileContent.DATA) {
        dataFilesByLocation.put(file.location(), entry);
        dataFilesByNameAndPartition.put(getNameAndPartition(file.location(), file), file);
      }
    }
    for (DeleteTarget target : targets) {
      if (target.isDeletionVector()) {
        vectorsByTarget.computeIfAbsent(target.location(), key -> new ArrayList<>()).add(target);
      }
    }
  }

  /** Reads no file. O(entries + targets). */
  List<InvalidMetadata> validateEntries(Level level, long lastRemovalSequenceNumber) {
    vectorsByTarget.forEach((location, vectors) -> {
      if (vectors.size() > 1) {
        DeleteTarget newest =
            Collections.min(vectors, Comparator.comparing(DeleteTarget::presence));
        violations.add(
            InvalidMetadata.of(
                Manifests.getManifestLocation(newest.deleteFile()),
                "data file %s has %d deletion vectors, but may have only 1"
                    .formatted(location, vectors.size())));
      }
    });
    for (DeleteTarget target : targets) {
      LiveEntry dataEntry = dataFilesByLocation.get(target.location());
      if (dataEntry != null) {
        validateLiveTarget(target, dataEntry.file(), level);
      } else if (level.includes(Level.STRICT)) {
        validateDanglingTarget(target, lastRemovalSequenceNumber);
      }
    }
    return violations;
  }

  private void validateLiveTarget(DeleteTarget target, ContentFile<?> dataFile, Level level) {
    DeleteFile deleteFile = target.deleteFile();
    if (!isNewerOrEqual(deleteFile, dataFile)) {
      // The data file was removed and added again. Readers skip a position delete file that is
      // older than its target, but fail on such a vector.
      if (target.isDeletionVector() || level.includes(Level.STRICT)) {
        addViolation(
            target.isDeletionVector() ? Code.MANIFEST_MISMATCH : Code.DELETE_TARGET_MOVED,
            target,
            "the delete has sequence number %d, which is lower than the data file's"
                .formatted(deleteFile.dataSequenceNumber()));
      }
    } else if (!Manifests.getPartitionKey(deleteFile).equals(Manifests.getPartitionKey(dataFile))) {
      addViolation(
          Code.MANIFEST_MISMATCH,
          target,
          "their partitions differ (partition specs %d and %d)"
              .formatted(deleteFile.specId(), dataFile.specId()));
    } else if (target.maxPosition() != null) {
      validatePosition(target, target.maxPosition(), dataFile);
    }
  }

  /** The target has moved if a live file has its name and partition, or if no commit removed it. */
  private void validateDanglingTarget(DeleteTarget target, long lastRemovalSequenceNumber) {
    Long commitSequenceNumber = target.deleteFile().fileSequenceNumber();
    ContentFile<?> movedFile =
        dataFilesByNameAndPartition.get(
            getNameAndPartition(target.location(), target.deleteFile()));
    if (movedFile != null) {
      addViolation(
          Code.DELETE_TARGET_MOVED,
          target,
          "that file is live as %s".formatted(movedFile.location()));
    } else if (commitSequenceNumber != null && commitSequenceNumber > lastRemovalSequenceNumber) {
      addViolation(
          Code.DELETE_TARGET_MOVED,
          target,
          "that file is not live, and no data file was removed since sequence number "
              + commitSequenceNumber);
    }
  }

  /**
   * Reads each deletion vector whose entry, target or superseded position deletes were added. Its
   * positions must exist, and include those of the position delete files, which readers then skip.
   */
  List<InvalidMetadata> validateDeletionVectors(TableContext context) {
    PositionDeleteReader reader = new PositionDeleteReader(context);
    Map<String, List<DeleteTarget>> supersededByTarget = new HashMap<>();
    for (DeleteTarget target : targets) {
      LiveEntry dataEntry = dataFilesByLocation.get(target.location());
      if (!target.isDeletionVector()
          && dataEntry != null
          && vectorsByTarget.containsKey(target.location())
          && isNewerOrEqual(target.deleteFile(), dataEntry.file())) {
        supersededByTarget.computeIfAbsent(target.location(), key -> new ArrayList<>()).add(target);
      }
    }
    // By delete file, so that one with many targets is read once.
    Map<String, DeleteFile> supersededFiles = new HashMap<>();
    Map<String, PositionDeleteIndex> bitmapsByTarget = new HashMap<>();
    vectorsByTarget.forEach((location, vectors) -> {
      DeleteTarget vector = vectors.get(0);
      LiveEntry dataEntry = dataFilesByLocation.get(location);
      List<DeleteTarget> superseded = supersededByTarget.getOrDefault(location, List.of());
      if (dataEntry == null
          || (vector.presence() != Presence.ADDED
              && superseded.stream().noneMatch(target -> target.presence() == Presence.ADDED))) {
        return;
      }
      PositionDeleteIndex bitmap = reader.readBitmap(vector.deleteFile());
      if (bitmap != null) {
        validateBitmap(vector, bitmap, dataEntry.file());
        for (DeleteTarget target : superseded) {
          supersededFiles.put(target.deleteFile().location(), target.deleteFile());
          bitmapsByTarget.put(location, bitmap);
        }
      }
    });
    for (DeleteFile deleteFile : supersededFiles.values()) {
      validateSupersededFile(reader, deleteFile, bitmapsByTarget);
    }
    violations.addAll(reader.getReadFailures());
    return violations;
  }

  private void validateBitmap(
      DeleteTarget vector, PositionDeleteIndex bitmap, ContentFile<?> dataFile) {
    // Comparing the counts first bounds the iteration: positions are run-length encoded.
    long[] maxPosition = {bitmap.cardinality() - 1};
    if (maxPosition[0] < dataFile.recordCount()) {
      bitmap.forEach(position -> maxPosition[0] = Math.max(maxPosition[0], position));
    }
    validatePosition(vector, maxPosition[0], dataFile);
  }

  private void validateSupersededFile(
      PositionDeleteReader reader,
      DeleteFile deleteFile,
      Map<String, PositionDeleteIndex> bitmapsByTarget) {
    Map<String, Long> missingPositionCounts = new TreeMap<>();
    reader.readPositions(
        deleteFile,
        (location, position) -> {
          PositionDeleteIndex bitmap = bitmapsByTarget.get(location);
          if (bitmap != null && position >= 0 && !bitmap.isDeleted(position)) {
            missingPositionCounts.merge(location, 1L, Long::sum);
          }
        });
    missingPositionCounts.forEach((location, missingCount) ->
        addViolation(
            Code.MANIFEST_MISMATCH,
            new DeleteTarget(Presence.ADDED, deleteFile, location, null),
            "the deletion vector that supersedes it lacks %d of its positions"
                .formatted(missingCount)));
  }

  private void validatePosition(DeleteTarget target, long maxPosition, ContentFile<?> dataFile) {
    if (maxPosition >= dataFile.recordCount()) {
      addViolation(
          Code.MANIFEST_MISMATCH,
          target,
          "it deletes a position of at least %d, and the data file's record_count is %d"
              .formatted(maxPosition, dataFile.recordCount()));
    }
  }

  /** An uncommitted data file has no sequence number yet, and will be newer than every delete. */
  private static boolean isNewerOrEqual(DeleteFile deleteFile, ContentFile<?> dataFile) {
    Long dataSequenceNumber = dataFile.dataSequenceNumber();
    return dataSequenceNumber != null
        && dataSequenceNumber >= 0
        && deleteFile.dataSequenceNumber() != null
        && deleteFile.dataSequenceNumber() >= dataSequenceNumber;
  }

  private static List<Object> getNameAndPartition(String location, ContentFile<?> entry) {
    return List.of(Locations.getFileName(location), Manifests.getPartitionKey(entry));
  }

  private void addViolation(Code code, DeleteTarget target, String description) {
    String message =
        "delete file %s references data file %s, but %s"
            .formatted(target.deleteFile().location(), target.location(), description);
    violations.add(
        new InvalidMetadata(
            Manifests.getManifestLocation(target.deleteFile()),
            List.of(Finding.of(code, message))));
  }
}
