package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.Input;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.FileMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.iceberg.puffin.StandardPuffinProperties;
import org.jspecify.annotations.Nullable;

/** Validates the deletion vectors of one Puffin file against their manifest entries. */
final class DeletionVectorAudit {
  /** A blob is a 4-byte length, the bitmap, and the bitmap's 4-byte CRC-32. */
  private static final int FRAMING_BYTES = 2 * Integer.BYTES;

  private final FindingCollector findings = new FindingCollector();
  private @Nullable String writer;

  private DeletionVectorAudit() {}

  /** The report's row count is the number of rows that {@code vectors} delete. */
  static FileReport auditPuffinFile(FileIO io, List<DeleteFile> vectors, Level level) {
    DeletionVectorAudit audit = new DeletionVectorAudit();
    try (Input input = IcebergInput.openFile(io, vectors.get(0).location())) {
      if (level.includes(Level.MINIMAL)) {
        audit.validateFile(io, input, vectors, level);
      }
    } catch (InvalidDataException e) {
      audit.findings.addAll(e.findings(), 0);
    } catch (FileNotFoundException e) {
      audit.findings.add(Finding.of(Code.FILE_MISSING, "the file does not exist"));
    } catch (IOException | RuntimeException e) {
      audit.findings.add(Finding.of(Code.IO_ERROR, "cannot read the file: " + e));
    }
    long deletedRowCount = vectors.stream().mapToLong(DeleteFile::recordCount).sum();
    return new FileReport(null, deletedRowCount, audit.findings.toList(), audit.writer, null);
  }

  /**
   * Decodes the bitmap that a manifest entry addresses.
   *
   * @throws InvalidDataException if the entry or the bitmap is invalid
   */
  static PositionDeleteIndex readBitmap(Input input, DeleteFile vector) throws IOException {
    Long offset = vector.contentOffset();
    Long size = vector.contentSizeInBytes();
    if (offset == null
        || size == null
        || offset < 0
        || size < FRAMING_BYTES
        || size > Math.min(Integer.MAX_VALUE, input.length() - offset)) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "content_offset %d and content_size_in_bytes %d are not a blob in a file of %d bytes"
              .formatted(offset, size, input.length()));
    }
    byte[] bytes = new byte[size.intValue()];
    input.readFully(offset, bytes, 0, bytes.length);
    CRC32 checksum = new CRC32();
    checksum.update(bytes, Integer.BYTES, bytes.length - FRAMING_BYTES);
    int declaredChecksum = ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
    if ((int) checksum.getValue() != declaredChecksum) {
      throw new InvalidDataException(
          Code.PAGE_CHECKSUM,
          "deletion vector at offset %d: CRC-32 is 0x%08x, but the blob declares 0x%08x"
              .formatted(offset, checksum.getValue(), declaredChecksum));
    }
    try {
      return PositionDeleteIndex.deserialize(bytes, vector);
    } catch (RuntimeException e) {
      throw new InvalidDataException(
          Code.PAGE_CORRUPT,
          "deletion vector at offset %d: cannot decode the bitmap: %s"
              .formatted(offset, e.getMessage()));
    }
  }

  private void validateFile(FileIO io, Input input, List<DeleteFile> vectors, Level level)
      throws IOException {
    FileMetadata footer = readFooter(io, vectors.get(0), input.length());
    writer = footer.properties().get(StandardPuffinProperties.CREATED_BY_PROPERTY);
    Map<Long, BlobMetadata> blobsByOffset = new HashMap<>();
    footer.blobs().forEach(blob -> blobsByOffset.put(blob.offset(), blob));
    for (DeleteFile vector : vectors) {
      try {
        requireEqual("file_size_in_bytes", vector.fileSizeInBytes(), input.length());
        if (level.includes(Level.DEFAULT)) {
          validateEntry(vector, blobsByOffset.get(vector.contentOffset()));
        }
        if (level.includes(Level.FULL)) {
          readBitmap(input, vector);
        }
      } catch (InvalidDataException e) {
        findings.addAll(e.findings(), 0);
      }
    }
  }

  private static FileMetadata readFooter(FileIO io, DeleteFile vector, long length)
      throws IOException {
    if (length == 0) {
      throw new InvalidDataException(Code.FILE_EMPTY, "the file has 0 bytes");
    }
    try (PuffinReader reader =
        Puffin.read(IcebergInput.getInputFile(io, vector.location())).build()) {
      return reader.fileMetadata();
    } catch (RuntimeException e) {
      throw new InvalidDataException(
          length < vector.fileSizeInBytes() ? Code.FILE_TRUNCATED : Code.FOOTER_CORRUPT,
          "cannot decode the Puffin footer (%s); the file has %d bytes and file_size_in_bytes is %d"
              .formatted(e.getClass().getSimpleName(), length, vector.fileSizeInBytes()));
    }
  }

  private static void validateEntry(DeleteFile vector, @Nullable BlobMetadata blob) {
    if (blob == null || !blob.type().equals(StandardBlobTypes.DV_V1)) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "the Puffin footer has no deletion vector at content_offset " + vector.contentOffset());
    }
    requireEqual("content", vector.content(), FileContent.POSITION_DELETES);
    requireEqual("content_size_in_bytes", vector.contentSizeInBytes(), blob.length());
    requireEqual("record_count", vector.recordCount(), blob.properties().get("cardinality"));
    requireEqual(
        "referenced_data_file",
        vector.referencedDataFile(),
        blob.properties().get("referenced-data-file"));
  }

  /** Compares the text forms, because a blob's properties are strings. */
  private static void requireEqual(
      String fieldName, @Nullable Object declaredValue, @Nullable Object actualValue) {
    if (declaredValue == null || !declaredValue.toString().equals(String.valueOf(actualValue))) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "the manifest entry has %s %s, but the Puffin file has %s"
              .formatted(fieldName, declaredValue, actualValue));
    }
  }
}
