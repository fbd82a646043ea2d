package io.arrowproof.iceberg.quarantine;

import io.arrowproof.iceberg.compat.IcebergRowIo;
import java.io.Closeable;
import java.io.IOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Writes Spark rows to one unpartitioned Parquet file, and verifies its stored length. */
public final class ParquetRowWriter implements Closeable {
  private final FileIO io;
  private final String location;
  private final DataWriter<InternalRow> writer;

  /** {@code schema} has the field ids for the fields of {@code rowType}. */
  public ParquetRowWriter(
      FileIO io,
      String location,
      Schema schema,
      StructType rowType,
      PartitionSpec unpartitionedSpec)
      throws IOException {
    this.io = io;
    this.location = location;
    this.writer =
        IcebergRowIo.createParquetWriter(
            io.newOutputFile(location), schema, rowType, unpartitionedSpec);
  }

  public void writeRow(InternalRow row) {
    writer.write(row);
  }

  /** Closes the file, which may be the only copy of its rows. */
  public DataFile finishFile() throws IOException {
    writer.close();
    DataFile file = writer.toDataFile();
    long storedLength = io.newInputFile(location).getLength();
    if (storedLength != file.fileSizeInBytes()) {
      throw new IOException(
          "File %s has %d bytes, but %d were written"
              .formatted(location, storedLength, file.fileSizeInBytes()));
    }
    return file;
  }

  /** Deletes the file, whether or not it is finished. */
  public void discardFile() throws IOException {
    try {
      writer.close();
    } finally {
      io.deleteFile(location);
    }
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }
}
