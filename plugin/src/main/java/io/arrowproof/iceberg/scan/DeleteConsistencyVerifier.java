package io.arrowproof.iceberg.scan;

import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.iceberg.audit.IcebergAudit;
import io.arrowproof.iceberg.audit.SparkRuntimeRowReader;
import io.arrowproof.iceberg.scan.FileCheckRunner.Failure;
import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.tables.iceberg.AuditPlan;
import io.arrowproof.tables.iceberg.LocalPlan;
import io.arrowproof.tables.iceberg.TableContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.spark.sql.SparkSession;

/**
 * Verifies that readers apply a snapshot's position deletes and deletion vectors. A write or
 * compaction would make the rows of a delete that they skip permanent.
 */
final class DeleteConsistencyVerifier {
  private static final AuditOptions OPTIONS = AuditOptions.at(Level.FULL);
  private static final long MAX_DRIVER_MANIFEST_BYTES = 4 << 20;
  private static final long MAX_DRIVER_DELETE_FILE_COUNT = 64;

  /** The last verified snapshot of each table, by location. Only later changes are read again. */
  private static final Map<String, Long> VERIFIED_SNAPSHOT_IDS =
      Collections.synchronizedMap(new LRUMap<>(1000, 16));

  private DeleteConsistencyVerifier() {}

  static long countDeleteFiles(List<ManifestFile> deleteManifests) {
    return deleteManifests.stream()
        .mapToLong(manifest ->
            (long) Objects.requireNonNullElse(manifest.addedFilesCount(), 1)
                + Objects.requireNonNullElse(manifest.existingFilesCount(), 1))
        .sum();
  }

  static Optional<Failure> findFailure(SparkSession spark, Table table, Snapshot snapshot) {
    Long verifiedId = VERIFIED_SNAPSHOT_IDS.get(table.location());
    Snapshot baseSnapshot = verifiedId == null ? null : table.snapshot(verifiedId);
    AuditPlan plan =
        AuditPlan.forSnapshot(table, baseSnapshot, snapshot, OPTIONS.level())
            .withoutSnapshotFindings();
    List<AuditedFile> results;
    if (plan.tasks().isEmpty()) {
      results = List.of();
    } else if (plan.getManifestBytes() <= MAX_DRIVER_MANIFEST_BYTES
        && countDeleteFiles(snapshot.deleteManifests(table.io())) <= MAX_DRIVER_DELETE_FILE_COUNT) {
      TableContext context =
          new TableContext(table, () -> table, table.schema(), new SparkRuntimeRowReader());
      results = new LocalPlan(context, OPTIONS, plan).validateMetadata();
    } else {
      IcebergAudit audit = new IcebergAudit(spark, table, table.schema(), OPTIONS, List.of());
      results = AuditSummary.of(audit.validateMetadata(plan)).examples();
    }
    if (results.isEmpty()) {
      VERIFIED_SNAPSHOT_IDS.put(table.location(), snapshot.snapshotId());
    }
    return results.stream()
        .min(Comparator.comparing(AuditedFile::location))
        .map(result -> new Failure(result.location(), result.report().findings()));
  }
}
