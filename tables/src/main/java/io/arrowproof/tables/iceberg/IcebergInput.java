package io.arrowproof.tables.iceberg;

import io.arrowproof.formats.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;

/** Reads a file through a table's {@link FileIO}. */
public final class IcebergInput implements Input {
  private final FileIO io;
  private final String location;
  private final long length;
  private final SeekableInputStream stream;

  private IcebergInput(FileIO io, String location) {
    InputFile file = getInputFile(io, location);
    this.io = io;
    this.location = location;
    this.length = file.getLength();
    this.stream = file.newStream();
  }

  static Input openFile(FileIO io, String location) throws FileNotFoundException {
    try {
      return new IcebergInput(io, location);
    } catch (RuntimeException e) {
      requireFileExists(io, location, e);
      throw e;
    }
  }

  /** Returns the file with the length that the storage reports, not that of its manifest entry. */
  public static InputFile getInputFile(FileIO io, String location) {
    InputFile file = io.newInputFile(location);
    // Hadoop's .crc verification would report every corruption of a local file as a read error.
    return file instanceof HadoopInputFile hadoopFile
            && hadoopFile.getFileSystem() instanceof ChecksumFileSystem checksumFileSystem
        ? HadoopInputFile.fromPath(hadoopFile.getPath(), checksumFileSystem.getRawFileSystem())
        : file;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public void readFully(long position, byte[] target, int offset, int byteCount)
      throws IOException {
    try {
      if (stream instanceof RangeReadable rangeReadable) {
        rangeReadable.readFully(position, target, offset, byteCount);
      } else {
        stream.seek(position);
        IOUtil.readFully(stream, target, offset, byteCount);
      }
    } catch (RuntimeException e) {
      requireFileExists(io, location, e);
      throw e;
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
  }

  /**
   * The type of {@code failure} does not identify a missing file: S3FileIO throws the AWS SDK's own
   * exception, and HadoopFileIO throws {@code NotFoundException} also if permission is denied.
   */
  private static void requireFileExists(FileIO io, String location, RuntimeException failure)
      throws FileNotFoundException {
    boolean isMissing;
    try {
      isMissing = !io.newInputFile(location).exists();
    } catch (RuntimeException e) {
      isMissing = failure instanceof NotFoundException;
    }
    if (isMissing) {
      throw (FileNotFoundException) new FileNotFoundException(location).initCause(failure);
    }
  }
}
