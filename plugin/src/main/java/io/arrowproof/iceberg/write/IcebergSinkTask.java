package io.arrowproof.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.iceberg.compat.IcebergInternals;
import io.arrowproof.iceberg.quarantine.ParquetRowWriter;
import io.arrowproof.iceberg.quarantine.QuarantineWrite;
import io.arrowproof.iceberg.quarantine.StagedFile;
import io.arrowproof.iceberg.quarantine.StagingWriter;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.write.InvalidFile;
import io.arrowproof.write.Sink;
import io.arrowproof.write.WritePolicy;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Stages the quarantined and the new rows of one task attempt, and validates its files. */
final class IcebergSinkTask implements Sink.Task<IcebergSinkTask.Output> {
  /**
   * The result of a successful attempt.
   *
   * @param quarantinedRows null if there are none
   * @param newRows a temporary file; null if there are none, or if they are not staged
   */
  record Output(
      WriterCommitMessage delegateMessage,
      @Nullable StagedFile quarantinedRows,
      @Nullable DataFile newRows,
      List<KeyOrderTracker> keyTrackers)
      implements Serializable {}

  /**
   * The settings of all tasks of a write.
   *
   * @param quarantineWrite null unless the write quarantines rows
   * @param commitChecks the keys and assertions
   * @param stagesNewRows whether to stage the new rows separately, for {@code commitChecks}
   */
  record Factory(
      Broadcast<Table> table,
      WritePolicy policy,
      StructType rowType,
      @Nullable QuarantineWrite quarantineWrite,
      List<CheckConstraint> commitChecks,
      boolean stagesNewRows)
      implements Sink.TaskFactory<Output> {
    @Override
    public Sink.Task<Output> createTask() {
      return new IcebergSinkTask(this);
    }
  }

  private final Factory factory;
  private final Table table;
  private final KeyOrderTracker[] keyTrackers;
  private final OrcTimestampValidator orcTimestampValidator;
  private @Nullable StagingWriter stagingWriter;
  private @Nullable ParquetRowWriter newRowWriter;

  private IcebergSinkTask(Factory factory) {
    this.factory = factory;
    this.table = factory.table().value();
    this.orcTimestampValidator =
        new OrcTimestampValidator(factory.rowType(), factory.policy().ignored());
    this.keyTrackers =
        KeyOrderTracker.createTrackers(factory.commitChecks(), factory.rowType())
            .toArray(KeyOrderTracker[]::new);
  }

  @Override
  public void observeNewRow(InternalRow row) throws IOException {
    if (factory.policy().level() != Level.NONE) {
      orcTimestampValidator.observeRow(row);
    }
    for (KeyOrderTracker tracker : keyTrackers) {
      tracker.observeRow(row);
    }
    if (factory.stagesNewRows()) {
      if (newRowWriter == null) {
        // In the data directory, remove_orphan_files deletes the file after a crash.
        newRowWriter =
            new ParquetRowWriter(
                table.io(),
                table.locationProvider().newDataLocation(UUID.randomUUID() + "-new-rows.parquet"),
                SparkSchemaUtil.convert(table.schema(), factory.rowType()),
                factory.rowType(),
                PartitionSpec.unpartitioned());
      }
      newRowWriter.writeRow(row);
    }
  }

  @Override
  public void quarantineRow(InternalRow row, List<Finding> findings) throws IOException {
    if (stagingWriter == null) {
      stagingWriter = requireNonNull(factory.quarantineWrite()).createStagingWriter(table);
    }
    stagingWriter.writeRow(row, findings);
  }

  @Override
  public @Nullable InvalidFile findInvalidFile(WriterCommitMessage delegateMessage)
      throws IOException {
    List<ContentFile<?>> files = IcebergInternals.getWrittenFiles(delegateMessage);
    InvalidFile invalidFile = orcTimestampValidator.findInvalidFile(files);
    return invalidFile != null
        ? invalidFile
        : WrittenFileValidator.findFirstInvalidFile(table, files, factory.policy());
  }

  @Override
  public Output finishTask(WriterCommitMessage delegateMessage) throws IOException {
    return new Output(
        delegateMessage,
        stagingWriter == null ? null : stagingWriter.finishFile(),
        newRowWriter == null ? null : newRowWriter.finishFile(),
        List.of(keyTrackers));
  }

  @Override
  public void abortTask() throws IOException {
    try {
      if (stagingWriter != null) {
        stagingWriter.discardFile();
      }
    } finally {
      if (newRowWriter != null) {
        newRowWriter.discardFile();
      }
    }
  }
}
