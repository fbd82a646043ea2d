package io.arrowproof.iceberg.quarantine;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The quarantined rows of one write, up to the source commit. Each task attempt stages a file, the
 * driver writes a manifest of the successful attempts' files, and the source commit records the
 * batch. So the rows are quarantined if and only if the write commits. {@link Reconciler} then
 * appends them to the quarantine table.
 *
 * @param directory the location of the staging directory
 * @param mayBeReplay whether this is a micro-batch, which a previous run may have committed
 */
public record QuarantineWrite(
    String batchId,
    String directory,
    String quarantineTable,
    StructType rowType,
    boolean mayBeReplay)
    implements Serializable {

  public static QuarantineWrite createWrite(
      Table source, String quarantineTable, StructType rowType, boolean mayBeReplay) {
    if (!(source.encryption() instanceof PlaintextEncryptionManager)) {
      throw createUnsupportedError(source, "it is encrypted, and staged files are not");
    }
    if (!(source.io() instanceof SupportsPrefixOperations)) {
      throw createUnsupportedError(source, source.io().getClass().getName() + " cannot list files");
    }
    String directory = StagingDirectory.of(source).location();
    return new QuarantineWrite(
        UUID.randomUUID().toString(), directory, quarantineTable, rowType, mayBeReplay);
  }

  public StagingWriter createStagingWriter(Table source) throws IOException {
    return new StagingWriter(openDirectory(source), batchId, rowType);
  }

  /** Returns the properties to add to the source's snapshot summary. */
  public Map<String, String> getSummaryProperties() {
    return Map.of(CommittedBatch.SUMMARY_KEY, batchId);
  }

  /** Creates or evolves the quarantine table, and writes the manifest. */
  public void prepareCommit(SparkSession spark, Table source, List<StagedFile> files) {
    Schema stagedSchema = SparkSchemaUtil.convert(QuarantineTable.getStagedType(rowType));
    QuarantineTable.loadOrCreateTable(spark, source, quarantineTable, stagedSchema);
    String schemaJson = SchemaParser.toJson(stagedSchema);
    openDirectory(source)
        .writeManifest(
            batchId,
            new QuarantineManifest(QuarantineManifest.VERSION, quarantineTable, schemaJson, files));
  }

  /** Returns {@code proposed} with the table property that marks this batch as pending. */
  public TableMetadata markBatchPending(TableMetadata proposed, Snapshot newSnapshot) {
    CommittedBatch batch = CommittedBatch.of(batchId, newSnapshot, directory);
    return TableMetadata.buildFrom(proposed)
        .setProperties(Map.of(batch.getPropertyKey(), batch.formatPropertyValue()))
        .build();
  }

  /** Must be called only if the write is known not to have committed. */
  public void discardFiles(Table source, List<StagedFile> files) {
    if (!files.isEmpty()) {
      openDirectory(source).deleteBatch(batchId, files.stream().map(StagedFile::name).toList());
    }
  }

  private StagingDirectory openDirectory(Table source) {
    return new StagingDirectory(source.io(), directory);
  }

  private static IllegalStateException createUnsupportedError(Table source, String reason) {
    return new IllegalStateException(
        "Table %s cannot quarantine rows: %s. Set arrowproof.write.on-failure to fail"
            .formatted(source.name(), reason));
  }
}
