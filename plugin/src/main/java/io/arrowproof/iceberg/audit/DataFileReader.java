package io.arrowproof.iceberg.audit;

import io.arrowproof.iceberg.compat.IcebergRowIo;
import io.arrowproof.tables.iceberg.ContentFileAudit;
import io.arrowproof.tables.iceberg.IcebergInput;
import io.arrowproof.tables.iceberg.Manifests;
import io.arrowproof.tables.iceberg.RowReader;
import java.util.Map;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptingFileIO;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ResidualEvaluator;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.spark.SparkUtil;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.spark.sql.catalyst.InternalRow;

/** Reads the rows of one data file in order, with Iceberg's own readers. */
public final class DataFileReader {
  private final Table table;
  private final FileScanTask task;

  public DataFileReader(Table table, DataFile file, DeleteFile... deleteFiles) {
    this.table = table;
    this.task =
        new BaseFileScanTask(
            file,
            deleteFiles,
            SchemaParser.toJson(table.schema()),
            PartitionSpecParser.toJson(Manifests.getSpec(table, file)),
            ResidualEvaluator.unpartitioned(Expressions.alwaysTrue()));
  }

  /** Implements {@link RowReader#readRows}, for data files and delete files. */
  static CloseableIterable<StructLike> readInternalRows(
      Table table, ContentFile<?> file, Schema projection) {
    CloseableIterable<Record> records =
        file instanceof DataFile dataFile
            ? new DataFileReader(table, dataFile).readRecords(projection)
            : IcebergRowIo.readRecords(
                getInputFile(table, file), file.format(), projection, null, Map.of());
    return CloseableIterable.transform(
        records, new InternalRecordWrapper(projection.asStruct())::wrap);
  }

  /** Every row, deleted or not. */
  public CloseableIterable<InternalRow> readSparkRows(Schema projection) {
    return IcebergRowIo.readSparkRows(
        getInputFile(table, task.file()),
        task.file().format(),
        projection,
        ContentFileAudit.getNameMapping(table),
        PartitionUtil.constantsMap(task, SparkUtil::internalToSpark));
  }

  /** The positions of the rows that are not deleted. */
  CloseableIterable<Long> readLivePositions() {
    GenericDeleteFilter deleteFilter =
        new GenericDeleteFilter(
            table.io(), task, table.schema(), new Schema(MetadataColumns.ROW_POSITION));
    return CloseableIterable.transform(
        deleteFilter.filter(readRecords(deleteFilter.requiredSchema())),
        row -> (Long) row.getField(MetadataColumns.ROW_POSITION.name()));
  }

  private CloseableIterable<Record> readRecords(Schema projection) {
    return IcebergRowIo.readRecords(
        getInputFile(table, task.file()),
        task.file().format(),
        projection,
        ContentFileAudit.getNameMapping(table),
        PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant));
  }

  private static InputFile getInputFile(Table table, ContentFile<?> file) {
    return file.keyMetadata() == null
        ? IcebergInput.getInputFile(table.io(), file.location())
        : EncryptingFileIO.combine(table.io(), table.encryption())
            .newDecryptingInputFile(file.location(), file.fileSizeInBytes(), file.keyMetadata());
  }
}
