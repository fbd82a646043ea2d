package io.arrowproof.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.iceberg.audit.AuditableIcebergTable;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.compat.IcebergMicroBatch;
import io.arrowproof.iceberg.compat.IcebergScan;
import io.arrowproof.iceberg.compat.SparkScanPlans;
import io.arrowproof.iceberg.scan.ScanGuard.Mode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.BatchScan;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.IncrementalAppendScan;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/** Rejects a write if one of its Iceberg scans would silently omit rows or change values. */
final class SourceScanVerifier {
  private final Table table;
  private final SnapshotEntries entries;

  private SourceScanVerifier(SparkSession spark, Table table, Mode mode) {
    this.table = table;
    this.entries = new SnapshotEntries(spark, table, mode);
  }

  static void verifyScan(SparkSession spark, DataSourceV2ScanRelation relation, Mode mode) {
    var sparkTable = SparkScanPlans.getTable(relation.relation());
    IcebergScan scan = IcebergScan.of(relation.scan(), sparkTable).orElse(null);
    if (scan == null) {
      return;
    }
    Table table = IcebergInternals.getIcebergTable(sparkTable);
    if (table instanceof BaseMetadataTable metadataTable) {
      // Of the metadata tables, only the input of rewrite_position_delete_files has files.
      if (!(scan instanceof IcebergScan.Staged)) {
        return;
      }
      table = metadataTable.table();
    } else if (scan instanceof IcebergScan.Batch || scan instanceof IcebergScan.Aggregate) {
      table = AuditableIcebergTable.getScanTable((SparkTable) sparkTable);
    }
    SourceScanVerifier verifier = new SourceScanVerifier(spark, table, mode);
    List<FileCheck> checks = List.of();
    if (scan instanceof IcebergScan.Batch batch) {
      checks = verifier.planBatchChecks(batch.scan());
    } else if (scan instanceof IcebergScan.Incremental incremental) {
      checks = verifier.planIncrementalChecks(incremental.scan());
    } else if (scan instanceof IcebergScan.Staged staged) {
      verifier.entries.requireConsistentDeletes(table.currentSnapshot());
      checks = verifier.planTaskChecks(staged.tasks(), table.schema());
    } else if (scan instanceof IcebergScan.Aggregate aggregate) {
      Snapshot snapshot = AuditableIcebergTable.getScanSnapshot((SparkTable) sparkTable);
      ScanFilter filter =
          new ScanFilter(
              table.schema(),
              aggregate.filter(),
              spark.sessionState().conf().caseSensitiveAnalysis());
      checks = verifier.planAggregateChecks(snapshot, filter, relation.schema().fieldNames());
    }
    verifier.entries.requirePassingChecks(checks);
  }

  static void verifyMicroBatches(SparkSession spark, LogicalPlan query, Mode mode) {
    for (IcebergMicroBatch batch : IcebergMicroBatch.listMicroBatches(query)) {
      SourceScanVerifier verifier = new SourceScanVerifier(spark, batch.table(), mode);
      verifier.entries.requirePassingChecks(verifier.planMicroBatchChecks(batch));
    }
  }

  /** A stream reads only appended files, and applies no filter or delete to them. */
  private List<FileCheck> planMicroBatchChecks(IcebergMicroBatch batch) {
    List<FileCheck> checks = new ArrayList<>();
    if (table.snapshot(batch.endOffset().snapshotId()) == null) {
      return checks;
    }
    Set<Integer> projectedIds =
        getFieldIds(
            new Schema(
                table.schema().columns().stream()
                    .filter(column -> batch.columnNames().contains(column.name()))
                    .toList()));
    for (Snapshot snapshot :
        SnapshotUtil.ancestorsOf(batch.endOffset().snapshotId(), table::snapshot)) {
      boolean isFirst = snapshot.snapshotId() == batch.startOffset().snapshotId();
      if (DataOperations.APPEND.equals(snapshot.operation())) {
        List<ContentFile<?>> files = entries.listAppendedFiles(snapshot);
        if (!isFirst || batch.startOffset().fileCount() < files.size()) {
          files.forEach(file -> checks.add(createReadCheck(file, projectedIds, Set.of())));
        }
      }
      if (isFirst) {
        break;
      }
    }
    return checks;
  }

  private List<FileCheck> planBatchChecks(BatchScan scan) {
    entries.requireConsistentDeletes(scan.snapshot());
    ScanFilter filter = new ScanFilter(scan.schema(), scan.filter(), scan.isCaseSensitive());
    Set<Integer> projectedIds = getFieldIds(scan.schema());
    return entries.planChecks(
        scan.snapshot(),
        filter,
        file -> createReadCheck(file, projectedIds, filter.getReferencedIds()));
  }

  /** Iceberg names the column of a pushed-down aggregate like {@code max(amount)}. */
  private List<FileCheck> planAggregateChecks(
      @Nullable Snapshot snapshot, ScanFilter filter, String[] aggregateNames) {
    Set<Integer> aggregatedIds =
        table.schema().idToName().entrySet().stream()
            .filter(field ->
                Arrays.stream(aggregateNames)
                    .anyMatch(name -> name.endsWith("(" + field.getValue() + ")")))
            .map(Map.Entry::getKey)
            .collect(toSet());
    return entries.planChecks(
        snapshot,
        filter,
        file ->
            file instanceof DataFile dataFile
                ? new ReadFileCheck(
                    dataFile.copyWithStats(aggregatedIds), aggregatedIds, aggregatedIds, true)
                : null);
  }

  private List<FileCheck> planIncrementalChecks(IncrementalAppendScan scan) {
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      return planTaskChecks(tasks, scan.schema());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<FileCheck> planTaskChecks(Iterable<? extends ScanTask> tasks, Schema projection) {
    Set<Integer> projectedIds = getFieldIds(projection);
    Set<String> dataLocations = new HashSet<>();
    Set<String> deleteLocations = new HashSet<>();
    List<FileCheck> checks = new ArrayList<>();
    for (ScanTask task : tasks) {
      ContentFile<?> file = (ContentFile<?>) ((ContentScanTask<?>) task).file();
      entries.requireUniqueLocation(file, dataLocations);
      checks.add(createReadCheck(file, projectedIds, Set.of()));
      if (task.isFileScanTask()) {
        task.asFileScanTask().deletes().stream()
            .filter(deleteFile -> deleteLocations.add(deleteFile.location()))
            .forEach(deleteFile -> checks.add(createReadCheck(deleteFile, projectedIds, Set.of())));
      }
    }
    return checks;
  }

  private FileCheck createReadCheck(
      ContentFile<?> file, Set<Integer> projectedIds, Set<Integer> filteredIds) {
    // The metrics of a data file have no effect once the scan has selected it.
    ContentFile<?> entry = file instanceof DataFile dataFile ? dataFile.copyWithoutStats() : file;
    return new ReadFileCheck(entry, projectedIds, filteredIds, entries.isFromGatedWrite(file));
  }

  private static Set<Integer> getFieldIds(Schema schema) {
    return Set.copyOf(TypeUtil.indexById(schema.asStruct()).keySet());
  }
}
