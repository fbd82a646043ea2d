package io.arrowproof.iceberg.quarantine;

import io.arrowproof.iceberg.compat.CommitInterceptor;
import io.arrowproof.iceberg.compat.IcebergRowIo;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.spark.source.SerializableTableWithSize;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Appends a batch to the quarantine table exactly once, even if several writers try concurrently.
 * The new snapshot's summary has the batch id, and each commit attempt searches its ancestors for
 * it.
 */
final class QuarantineCommitter {
  /** In the quarantine table's snapshot summary: the id of the appended batch. A stored format. */
  private static final String DELIVERED_BATCH_KEY = "arrowproof.quarantine.delivered-batch";

  private static final long BYTES_PER_TASK = 128L << 20;
  private static final long ROWS_PER_TASK = 100_000;

  private final SparkSession spark;
  private final Table source;
  private final CommittedBatch batch;
  private final QuarantineManifest manifest;
  private final Schema stagedSchema;
  private final QuarantineTable quarantineTable;

  QuarantineCommitter(
      SparkSession spark, Table source, CommittedBatch batch, QuarantineManifest manifest) {
    this.spark = spark;
    this.source = source;
    this.batch = batch;
    this.manifest = manifest;
    this.stagedSchema = SchemaParser.fromJson(manifest.schemaJson());
    this.quarantineTable =
        QuarantineTable.loadOrCreateTable(spark, source, manifest.quarantineTable(), stagedSchema);
  }

  /**
   * Commits a batch of an earlier write. It searches the rows first, because a snapshot that
   * appended the batch may have expired.
   */
  void resumeCommit() {
    try (CloseableIterable<Record> committedRows =
        IcebergGenerics.read(quarantineTable.table())
            .select(QuarantineTable.SOURCE_SNAPSHOT_COLUMN)
            .where(Expressions.equal(QuarantineTable.SOURCE_SNAPSHOT_COLUMN, batch.snapshotId()))
            .build()) {
      if (committedRows.iterator().hasNext()) {
        return;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    commitBatch();
  }

  void commitBatch() {
    try {
      if (!isCommitted()) {
        appendFiles(copyStagedFiles());
      }
    } catch (Exception e) {
      // A concurrent commit of the batch deletes the staged files, or fails this commit.
      if (!isCommitted()) {
        throw e;
      }
    }
    quarantineTable.resolver().refreshSparkCache();
  }

  private boolean isCommitted() {
    return containsBatch(((HasTableOperations) quarantineTable.table()).operations().refresh());
  }

  private boolean containsBatch(TableMetadata metadata) {
    return metadata.snapshots().stream()
        .map(Snapshot::summary)
        .anyMatch(
            summary -> summary != null && batch.batchId().equals(summary.get(DELIVERED_BATCH_KEY)));
  }

  private List<DataFile> copyStagedFiles() {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    CopyTask copyTask =
        new CopyTask(
            context.broadcast(SerializableTableWithSize.copyOf(source)),
            context.broadcast(SerializableTableWithSize.copyOf(quarantineTable.table())),
            quarantineTable.getUnpartitionedSpec(),
            stagedSchema,
            quarantineTable.getAppendType(stagedSchema),
            batch.snapshotId(),
            TimeUnit.MILLISECONDS.toMicros(batch.timestampMillis()));
    long totalBytes = manifest.files().stream().mapToLong(StagedFile::sizeInBytes).sum();
    long desiredTaskCount =
        1 + Math.max(totalBytes / BYTES_PER_TASK, manifest.countRows() / ROWS_PER_TASK);
    StagingDirectory directory = new StagingDirectory(source.io(), batch.directory());
    List<String> paths =
        manifest.files().stream().map(file -> directory.resolvePath(file.name())).toList();
    return context
        .parallelize(paths, (int) Math.min(paths.size(), desiredTaskCount))
        .mapPartitions(copyTask::copyToOneFile)
        .collect();
  }

  private void appendFiles(List<DataFile> files) {
    try {
      long rowCount = files.stream().mapToLong(DataFile::recordCount).sum();
      ValidationException.check(
          rowCount == manifest.countRows(),
          "The staged files of batch %s have %s rows, but the manifest lists %s",
          batch.batchId(),
          rowCount,
          manifest.countRows());
      CommitInterceptor.runWithHook(
          quarantineTable.table(),
          (base, proposed) -> {
            ValidationException.check(
                !containsBatch(base), "Batch %s is already committed", batch.batchId());
            return proposed;
          },
          table -> {
            AppendFiles append = table.newAppend().set(DELIVERED_BATCH_KEY, batch.batchId());
            files.forEach(append::appendFile);
            append.commit();
          });
    } catch (RuntimeException e) {
      if (e instanceof CleanableFailure) {
        deleteUncommittedFiles(files);
      }
      throw e;
    }
  }

  private void deleteUncommittedFiles(List<DataFile> files) {
    files.forEach(file -> quarantineTable.table().io().deleteFile(file.location()));
  }

  private record CopyTask(
      Broadcast<Table> source,
      Broadcast<Table> quarantineTable,
      PartitionSpec spec,
      Schema stagedSchema,
      StructType appendType,
      long snapshotId,
      long committedAtMicros)
      implements Serializable {

    Iterator<DataFile> copyToOneFile(Iterator<String> stagedPaths) throws IOException {
      Table target = quarantineTable.value();
      UTF8String sourceName = UTF8String.fromString(source.value().name());
      InternalRow sourceColumns =
          new GenericInternalRow(new Object[] {sourceName, snapshotId, committedAtMicros});
      String location = target.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
      Schema schemaWithTargetIds = SparkSchemaUtil.convert(target.schema(), appendType);
      try (ParquetRowWriter writer =
          new ParquetRowWriter(target.io(), location, schemaWithTargetIds, appendType, spec)) {
        while (stagedPaths.hasNext()) {
          InputFile file = source.value().io().newInputFile(stagedPaths.next());
          try (CloseableIterable<InternalRow> rows =
              IcebergRowIo.readSparkRows(file, FileFormat.PARQUET, stagedSchema, null, Map.of())) {
            rows.forEach(row -> writer.writeRow(new JoinedRow(sourceColumns, row)));
          }
        }
        return List.of(writer.finishFile()).iterator();
      }
    }
  }
}
