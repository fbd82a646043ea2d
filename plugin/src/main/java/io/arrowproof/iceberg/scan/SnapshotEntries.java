package io.arrowproof.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.iceberg.compat.SnapshotSummaryProperties;
import io.arrowproof.iceberg.scan.FileCheckRunner.Failure;
import io.arrowproof.iceberg.scan.ScanGuard.Mode;
import io.arrowproof.tables.iceberg.ManifestMetrics;
import io.arrowproof.tables.iceberg.Manifests;
import io.arrowproof.tables.iceberg.SnapshotValidator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Lists and verifies the manifest entries on which one scan or delete depends. */
final class SnapshotEntries {
  /**
   * Above this number of files or manifests, those that a gated write created are not verified
   * again: Iceberg's writer computed their metadata from validated rows.
   */
  private static final int MAX_REVERIFIED_COUNT = 1000;

  /** Manifests without findings, which need not be read when a filter excludes them. */
  private static final Set<String> VERIFIED_MANIFESTS =
      Collections.newSetFromMap(Collections.synchronizedMap(new LRUMap<>(20_000, 16)));

  private final SparkSession spark;
  private final Table table;
  private final Mode mode;
  private final ScanErrors errors;
  private final Set<Long> gatedSequenceNumbers;

  SnapshotEntries(SparkSession spark, Table table, Mode mode) {
    this.spark = spark;
    this.table = table;
    this.mode = mode;
    this.errors = new ScanErrors(spark, table);
    this.gatedSequenceNumbers =
        StreamSupport.stream(table.snapshots().spliterator(), false)
            .filter(snapshot -> SnapshotSummaryProperties.isFullyValid(snapshot.summary()))
            .map(Snapshot::sequenceNumber)
            // All snapshots of a version 1 table have sequence number 0.
            .filter(sequenceNumber -> sequenceNumber > 0)
            .collect(toSet());
  }

  /** Whether a gated write added {@code file}, and found no invalid row. */
  boolean isFromGatedWrite(ContentFile<?> file) {
    return gatedSequenceNumbers.contains(file.fileSequenceNumber());
  }

  /**
   * Creates the checks of the entries in the partitions that {@code filter} might match. Throws if
   * a manifest is invalid, or if the filter depends on inverted bounds.
   *
   * @param selectedFileCheck returns the check, if any, of an entry that metrics do not exclude
   */
  List<FileCheck> planChecks(
      @Nullable Snapshot snapshot,
      ScanFilter filter,
      Function<ContentFile<?>, @Nullable FileCheck> selectedFileCheck) {
    if (snapshot == null || (mode == Mode.MANIFESTS && filter.getComparedIds().isEmpty())) {
      return List.of();
    }
    List<ManifestFile> manifests = snapshot.allManifests(table.io());
    requireNoFindings(
        snapshot.manifestListLocation(), SnapshotValidator.validateSnapshot(table, snapshot));
    List<FileCheck> checks = Collections.synchronizedList(new ArrayList<>());
    Set<String> dataLocations = ConcurrentHashMap.newKeySet();
    Tasks.foreach(manifests)
        .executeWith(ThreadPools.getWorkerPool())
        .stopOnFailure()
        .run(manifest -> {
          PartitionSpec spec = table.specs().get(manifest.partitionSpecId());
          if (spec != null
              && !filter.mightMatchManifest(manifest, spec)
              && canSkipVerification(manifest, manifests.size())) {
            return;
          }
          for (ContentFile<?> file : readEntries(manifest)) {
            if (filter.mightMatchPartition(file, Manifests.getSpec(table, file))) {
              requireUniqueLocation(file, dataLocations);
              FileCheck check = planCheck(file, filter, selectedFileCheck);
              if (check != null) {
                checks.add(check);
              }
            }
          }
        });
    return checks;
  }

  /** The entries that {@code snapshot} added. Throws if their manifests are invalid. */
  List<ContentFile<?>> listAppendedFiles(Snapshot snapshot) {
    if (mode == Mode.MANIFESTS) {
      return List.of();
    }
    requireNoFindings(
        snapshot.manifestListLocation(), SnapshotValidator.validateSnapshot(table, snapshot));
    return snapshot.dataManifests(table.io()).stream()
        .filter(manifest -> Objects.equals(manifest.snapshotId(), snapshot.snapshotId()))
        .flatMap(manifest -> readEntries(manifest).stream())
        .filter(file -> Objects.equals(file.fileSequenceNumber(), snapshot.sequenceNumber()))
        .toList();
  }

  /** Throws if readers would skip a position delete or a deletion vector of {@code snapshot}. */
  void requireConsistentDeletes(@Nullable Snapshot snapshot) {
    if (snapshot == null || mode == Mode.MANIFESTS) {
      return;
    }
    List<ManifestFile> manifests = snapshot.deleteManifests(table.io());
    long deleteFileCount = DeleteConsistencyVerifier.countDeleteFiles(manifests);
    if (deleteFileCount == 0
        || (deleteFileCount > MAX_REVERIFIED_COUNT
            && manifests.stream()
                .allMatch(manifest -> gatedSequenceNumbers.contains(manifest.sequenceNumber())))) {
      return;
    }
    Optional<Failure> failure = DeleteConsistencyVerifier.findFailure(spark, table, snapshot);
    if (failure.isPresent()) {
      throw errors.createRejection(failure.get());
    }
  }

  /** Throws if a check fails. */
  void requirePassingChecks(List<FileCheck> checks) {
    Failure failure = findFailure(checks);
    if (failure != null) {
      throw errors.createRejection(failure);
    }
  }

  @Nullable Failure findFailure(List<FileCheck> checks) {
    if (mode == Mode.MANIFESTS) {
      return null;
    }
    List<FileCheck> requiredChecks =
        checks.size() <= MAX_REVERIFIED_COUNT
            ? checks
            : checks.stream()
                .filter(
                    check -> check instanceof DeletedFileCheck || !isFromGatedWrite(check.file()))
                .toList();
    return FileCheckRunner.findFailure(spark, table, requiredChecks).orElse(null);
  }

  private @Nullable FileCheck planCheck(
      ContentFile<?> file,
      ScanFilter filter,
      Function<ContentFile<?>, @Nullable FileCheck> selectedFileCheck) {
    if (file instanceof DataFile dataFile) {
      requireOrderedBounds(dataFile, filter);
      if (!filter.mightMatchMetrics(dataFile)) {
        return new SkippedFileCheck(dataFile.copyWithStats(filter.getReferencedIds()), filter);
      }
    }
    return selectedFileCheck.apply(file);
  }

  private void requireOrderedBounds(DataFile file, ScanFilter filter) {
    Set<Integer> invertedIds =
        filter.getComparedIds().stream()
            .filter(fieldId -> {
              NestedField field = table.schema().findField(fieldId);
              return field != null && ManifestMetrics.hasInvertedBounds(field, file);
            })
            .collect(toSet());
    if (!invertedIds.isEmpty() && filter.mightMatchWithoutMetrics(file, invertedIds)) {
      throw errors.createInvertedBoundsRejection(file.location(), Collections.min(invertedIds));
    }
  }

  /** Rewriting a file that has two entries would make its duplicate rows permanent. */
  void requireUniqueLocation(ContentFile<?> file, Set<String> dataLocations) {
    if (mode == Mode.FILES && file instanceof DataFile && !dataLocations.add(file.location())) {
      Finding finding =
          Finding.of(Code.MANIFEST_MISMATCH, "the data file has more than one live manifest entry");
      throw errors.createRejection(new Failure(file.location(), List.of(finding)));
    }
  }

  private boolean canSkipVerification(ManifestFile manifest, int manifestCount) {
    return mode == Mode.MANIFESTS
        || VERIFIED_MANIFESTS.contains(toCacheKey(manifest))
        || (manifestCount > MAX_REVERIFIED_COUNT
            && gatedSequenceNumbers.contains(manifest.sequenceNumber()));
  }

  private List<ContentFile<?>> readEntries(ManifestFile manifest) {
    Manifests.Contents contents = Manifests.readManifest(table, manifest, Level.DEFAULT);
    requireNoFindings(manifest.path(), contents.findings());
    if (contents.findings().isEmpty()) {
      VERIFIED_MANIFESTS.add(toCacheKey(manifest));
    }
    return contents.entries();
  }

  private void requireNoFindings(String location, List<Finding> findings) {
    if (mode == Mode.FILES && !findings.isEmpty()) {
      throw errors.createRejection(new Failure(location, findings));
    }
  }

  /** The length and the partition summaries are stored in the manifest list, and may change. */
  private static String toCacheKey(ManifestFile manifest) {
    int summaryHash =
        Stream.ofNullable(manifest.partitions())
            .flatMap(List::stream)
            .map(summary ->
                Objects.hash(
                    summary.containsNull(),
                    summary.containsNaN(),
                    summary.lowerBound(),
                    summary.upperBound()))
            .toList()
            .hashCode();
    return manifest.path() + " " + manifest.length() + " " + summaryHash;
  }
}
