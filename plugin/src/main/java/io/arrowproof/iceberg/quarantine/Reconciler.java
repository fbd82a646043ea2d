package io.arrowproof.iceberg.quarantine;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.arrowproof.iceberg.compat.IcebergInternals;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.Tasks;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves the committed batches of a source table from staging to the quarantine table. */
public final class Reconciler {
  private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

  /** The names are the documented values of the {@code status} column. */
  enum Status {
    DELIVERED,
    /** No commit records the batch, so its files are not modified. */
    NO_SNAPSHOT,
    /** The batch is pending, but its manifest has been deleted. */
    MISSING
  }

  /** The state of one batch after reconciliation. A null is unknown. */
  record BatchResult(
      String batchId, Status status, @Nullable Long snapshotId, @Nullable Long rowCount) {}

  private final SparkSession spark;
  private final Table source;
  private final StagingDirectory currentDirectory;

  /**
   * Read before any manifest. A manifest is written before the source commit and deleted after the
   * quarantine commit, so a batch in this map without a manifest is complete.
   */
  private final Map<String, CommittedBatch> batchesById;

  private Reconciler(SparkSession spark, Table source) {
    this.spark = spark;
    this.source = source;
    this.currentDirectory = StagingDirectory.of(source);
    this.batchesById = CommittedBatch.loadBatches(source);
  }

  /**
   * Commits the batch of {@code currentWrite}, and then those of earlier writes. It never throws,
   * because rerunning the job would commit its valid rows twice.
   */
  public static void reconcileAfterCommit(
      SparkSession spark,
      Table source,
      @Nullable QuarantineWrite currentWrite,
      List<StagedFile> currentFiles) {
    runOrLogFailure(
        source,
        () -> {
          Reconciler reconciler = new Reconciler(spark, source);
          if (currentWrite != null && !currentFiles.isEmpty()) {
            reconciler.completeCurrentBatch(currentWrite, currentFiles);
          }
          reconciler.completeEarlierBatches();
        });
  }

  /** Commits every pending batch. If one fails, the others are still committed before it throws. */
  static List<BatchResult> reconcileAllBatches(
      SparkSession spark, org.apache.spark.sql.connector.catalog.Table sparkTable) {
    Table source = IcebergInternals.getIcebergTable(sparkTable);
    source.refresh();
    Reconciler reconciler = new Reconciler(spark, source);
    List<BatchResult> results = new ArrayList<>();
    Tasks.foreach(reconciler.listStagedBatches().entrySet())
        .throwFailureWhenFinished()
        .run(stagedBatch ->
            reconciler
                .reconcileBatch(stagedBatch.getKey(), stagedBatch.getValue())
                .ifPresent(results::add));
    return results;
  }

  /** Returns the location of each staged file of {@code source}, whether committed or not. */
  static List<String> listStagedLocations(Table source) {
    return Stream.concat(
            Stream.of(StagingDirectory.of(source).location()),
            CommittedBatch.loadBatches(source).values().stream().map(CommittedBatch::directory))
        .distinct()
        .map(location -> new StagingDirectory(source.io(), location))
        .flatMap(directory ->
            directory.listFilesByBatch().values().stream()
                .flatMap(List::stream)
                .map(directory::resolvePath))
        .toList();
  }

  private void completeCurrentBatch(QuarantineWrite write, List<StagedFile> files) {
    CommittedBatch batch = batchesById.get(write.batchId());
    if (batch != null) {
      completeBatch(batch, List.of(), QuarantineCommitter::commitBatch);
    } else if (write.mayBeReplay()) {
      // Iceberg skipped an epoch that it had already committed, with a different batch.
      write.discardFiles(source, files);
    }
  }

  private void completeEarlierBatches() {
    if (!batchesById.isEmpty()) {
      listStagedBatches()
          .forEach((batchId, fileNames) -> {
            if (batchesById.containsKey(batchId)) {
              runOrLogFailure(source, () -> reconcileBatch(batchId, fileNames));
            }
          });
    }
  }

  /** Returns the file names in the current directory by batch id, and each pending batch. */
  private Map<String, List<String>> listStagedBatches() {
    Map<String, List<String>> fileNamesById = new TreeMap<>(currentDirectory.listFilesByBatch());
    batchesById.values().stream()
        .filter(batch -> batch.isPendingIn(source))
        .forEach(batch -> fileNamesById.putIfAbsent(batch.batchId(), List.of()));
    return fileNamesById;
  }

  private Optional<BatchResult> reconcileBatch(String batchId, List<String> listedFileNames) {
    CommittedBatch batch = batchesById.get(batchId);
    if (batch == null) {
      return describeUncommittedBatch(batchId);
    }
    // The staging directory may have been moved with the table's other files.
    CommittedBatch locatedBatch =
        listedFileNames.isEmpty()
            ? batch
            : new CommittedBatch(
                batchId, batch.snapshotId(), batch.timestampMillis(), currentDirectory.location());
    return completeBatch(locatedBatch, listedFileNames, QuarantineCommitter::resumeCommit);
  }

  private Optional<BatchResult> describeUncommittedBatch(String batchId) {
    try {
      return currentDirectory
          .readManifest(batchId)
          .map(
              manifest -> new BatchResult(batchId, Status.NO_SNAPSHOT, null, manifest.countRows()));
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof JsonProcessingException)) {
        throw e;
      }
      // The writer was killed while it wrote the manifest, or is still writing it.
      return Optional.of(new BatchResult(batchId, Status.NO_SNAPSHOT, null, null));
    }
  }

  /** {@code listedFileNames} may include the files of failed task attempts. */
  private Optional<BatchResult> completeBatch(
      CommittedBatch batch, List<String> listedFileNames, Consumer<QuarantineCommitter> commit) {
    StagingDirectory directory = new StagingDirectory(source.io(), batch.directory());
    QuarantineManifest manifest = directory.readManifest(batch.batchId()).orElse(null);
    if (manifest == null) {
      source.refresh();
      if (batch.isPendingIn(source)) {
        LOG.error(
            "Quarantine batch {} of {} is pending, but {} has no manifest for it. Restore its"
                + " files, or unset the table property {}",
            batch.batchId(),
            source.name(),
            batch.directory(),
            batch.getPropertyKey());
        return Optional.of(
            new BatchResult(batch.batchId(), Status.MISSING, batch.snapshotId(), null));
      }
      directory.deleteBatch(batch.batchId(), listedFileNames);
      return Optional.empty();
    }
    commit.accept(new QuarantineCommitter(spark, source, batch, manifest));
    if (batch.isPendingIn(source)) {
      source.updateProperties().remove(batch.getPropertyKey()).commit();
    }
    Set<String> obsoleteFileNames = new HashSet<>(listedFileNames);
    manifest.files().forEach(file -> obsoleteFileNames.add(file.name()));
    directory.deleteBatch(batch.batchId(), obsoleteFileNames);
    return Optional.of(
        new BatchResult(
            batch.batchId(), Status.DELIVERED, batch.snapshotId(), manifest.countRows()));
  }

  private static void runOrLogFailure(Table source, Runnable action) {
    try {
      action.run();
    } catch (Exception e) {
      LOG.warn(
          "The write to {} is committed, but quarantined rows may still be staged in {}. The next"
              + " write or arrowproof_reconcile appends them to the quarantine table",
          source.name(),
          StagingDirectory.of(source).location(),
          e);
    }
  }
}
