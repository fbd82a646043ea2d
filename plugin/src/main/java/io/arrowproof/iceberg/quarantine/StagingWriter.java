package io.arrowproof.iceberg.quarantine;

import io.arrowproof.engine.Finding;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes the quarantined rows of one task attempt to a file of that attempt. */
public final class StagingWriter {
  private final String fileName;
  private final QuarantineRowConverter converter;
  private final RowJsonFormatter jsonFormatter;
  private final ParquetRowWriter writer;

  // Consecutive invalid rows usually have equal findings.
  private List<Finding> lastFindings = List.of();
  private GenericArrayData lastFindingRows = new GenericArrayData(new Object[0]);

  StagingWriter(StagingDirectory directory, String batchId, StructType rowType) throws IOException {
    this.fileName = batchId + "." + UUID.randomUUID() + ".parquet";
    this.converter = new QuarantineRowConverter(rowType, UTF8String::getBytes);
    this.jsonFormatter = new RowJsonFormatter(rowType);
    StructType stagedType = QuarantineTable.getStagedType(rowType);
    this.writer =
        new ParquetRowWriter(
            directory.io(),
            directory.resolvePath(fileName),
            SparkSchemaUtil.convert(stagedType),
            stagedType,
            PartitionSpec.unpartitioned());
  }

  public void writeRow(InternalRow row, List<Finding> findings) {
    if (!findings.equals(lastFindings)) {
      lastFindings = findings;
      lastFindingRows =
          new GenericArrayData(findings.stream().map(StagingWriter::toFindingRow).toArray());
    }
    Object[] values = {lastFindingRows, converter.convertRow(row), jsonFormatter.formatRow(row)};
    writer.writeRow(new GenericInternalRow(values));
  }

  public StagedFile finishFile() throws IOException {
    DataFile file = writer.finishFile();
    return new StagedFile(fileName, file.recordCount(), file.fileSizeInBytes());
  }

  public void discardFile() throws IOException {
    writer.discardFile();
  }

  private static InternalRow toFindingRow(Finding finding) {
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(finding.code().toString()),
          UTF8String.fromString(finding.columnPath()),
          UTF8String.fromString(finding.message())
        });
  }
}
