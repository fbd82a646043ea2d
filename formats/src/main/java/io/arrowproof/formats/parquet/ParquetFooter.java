package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.ByteArrays.hasMagic;
import static io.arrowproof.formats.internal.io.FormatErrors.createFooterError;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import shaded.parquet.org.apache.thrift.TException;

/**
 * The parsed footer of a Parquet file.
 *
 * @param start the footer's file offset, which is the exclusive end of pages and indexes
 * @param nanCounts the {@code nan_count} of each column chunk that declares one
 */
record ParquetFooter(
    FileMetaData metadata,
    long start,
    Map<String, String> keyValueMetadata,
    IdentityHashMap<ColumnChunk, Long> nanCounts) {
  private static final String MAGIC = "PAR1";
  private static final int MAGIC_LENGTH = 4;
  private static final int TRAILER_LENGTH = 8;
  private static final int INITIAL_READ_BYTES = 16 << 10;
  private static final Pattern UNKNOWN_ENUM_ERROR =
      Pattern.compile("Required field '(encoding|codec)'");

  static ParquetFooter readFooter(FileAuditContext context) throws IOException {
    byte[] tail = context.readTail(INITIAL_READ_BYTES);
    validateMagic(context, tail);
    long size = Integer.toUnsignedLong(ByteArrays.getInt(tail, tail.length - TRAILER_LENGTH));
    long start = context.getLength() - TRAILER_LENGTH - size;
    if (start < MAGIC_LENGTH) {
      throw createFooterError(
          "footer length "
              + size
              + " is out of range for a file of "
              + context.getLength()
              + " bytes");
    }
    int length = FileLimits.checkLimit(size, FileLimits.MAX_BLOCK_BYTES, "bytes in a footer");
    int bufferOffset = tail.length - TRAILER_LENGTH - length;
    byte[] bytes = tail;
    if (bufferOffset < 0) {
      bufferOffset = 0;
      bytes = new byte[length];
      context.getInput().readFully(start, bytes, 0, length);
    }
    FileMetaData metadata = new FileMetaData();
    Map<Integer, Long> nanCountsByOrdinal;
    try {
      nanCountsByOrdinal =
          BoundedThriftReader.parseWithNanCounts(metadata, bytes, bufferOffset, length);
    } catch (TException e) {
      // Thrift discards an unknown enum value, and then reports the required field as missing.
      Matcher unknownEnum = UNKNOWN_ENUM_ERROR.matcher(String.valueOf(e.getMessage()));
      if (unknownEnum.lookingAt()) {
        throw FormatErrors.of(
            Code.UNSUPPORTED,
            "the footer contains a value of "
                + unknownEnum.group(1)
                + " that is unknown to this version of parquet-java");
      }
      throw createFooterError(
          "the footer at offset " + start + " (" + length + " bytes) cannot be parsed");
    }
    IdentityHashMap<ColumnChunk, Long> nanCounts = new IdentityHashMap<>();
    int ordinal = 0;
    for (RowGroup rowGroup : metadata.row_groups) {
      for (ColumnChunk chunk : rowGroup.columns) {
        Long nanCount = nanCountsByOrdinal.get(ordinal++);
        if (nanCount != null) {
          nanCounts.put(chunk, nanCount);
        }
      }
    }
    return new ParquetFooter(metadata, start, getKeyValueMetadata(metadata), nanCounts);
  }

  /** Returns the key-value metadata. A key without a value maps to the empty string. */
  private static Map<String, String> getKeyValueMetadata(FileMetaData metadata) {
    Map<String, String> entries = new HashMap<>();
    if (metadata.isSetKey_value_metadata()) {
      metadata.key_value_metadata.forEach(
          entry -> entries.put(entry.key, entry.isSetValue() ? entry.value : ""));
    }
    return entries;
  }

  private static void validateMagic(FileAuditContext context, byte[] tail) throws IOException {
    byte[] header = context.readHeader();
    if (hasMagic(tail, tail.length - MAGIC_LENGTH, "PARE") && tail.length > TRAILER_LENGTH) {
      throw FormatErrors.of(Code.UNSUPPORTED, "the footer is encrypted (magic bytes PARE)");
    }
    if (!hasMagic(header, 0, MAGIC.substring(0, Math.min(header.length, MAGIC_LENGTH)))
        && (!hasMagic(header, 0, "PARE") || hasMagic(tail, tail.length - MAGIC_LENGTH, MAGIC))) {
      throw createFooterError("the file does not start with the magic bytes PAR1");
    }
    if (tail.length < MAGIC_LENGTH + TRAILER_LENGTH
        || !hasMagic(tail, tail.length - MAGIC_LENGTH, MAGIC)) {
      throw FormatErrors.of(
          Code.FILE_TRUNCATED,
          "the file of "
              + context.getLength()
              + " bytes does not end with a footer length and the magic bytes PAR1");
    }
  }

  /** Returns the offset of the chunk's first page. Writers record 0 for an absent page. */
  static long getStartOffset(ColumnMetaData chunk) {
    long dictionaryOffset = chunk.getDictionary_page_offset();
    long dataOffset = chunk.getData_page_offset();
    return dictionaryOffset > 0 && (dictionaryOffset < dataOffset || dataOffset == 0)
        ? dictionaryOffset
        : dataOffset;
  }

  /** Whether the chunk's pages are unencrypted and stored in this file. */
  static boolean isReadable(ColumnChunk chunk) {
    return !chunk.isSetCrypto_metadata() && (!chunk.isSetFile_path() || chunk.file_path.isEmpty());
  }

  /**
   * Verifies that each row group has one chunk per leaf, and that chunks are in range and disjoint.
   */
  void validateChunks(FileAuditContext context, List<LeafColumn> leaves) {
    List<ColumnMetaData> nonEmptyChunks = new ArrayList<>();
    for (RowGroup rowGroup : metadata.row_groups) {
      if (rowGroup.columns.size() != leaves.size()) {
        throw createFooterError(
            "a row group has "
                + rowGroup.columns.size()
                + " column chunks, but the schema has "
                + leaves.size()
                + " leaf columns");
      }
      if (rowGroup.num_rows < 0) {
        throw createFooterError("row group num_rows " + rowGroup.num_rows + " is negative");
      }
      for (int i = 0; i < leaves.size(); i++) {
        ColumnChunk chunk = rowGroup.columns.get(i);
        if (!isReadable(chunk)) {
          String message =
              chunk.isSetCrypto_metadata()
                  ? "the column chunk is encrypted"
                  : "the column chunk is stored in another file (file_path is set)";
          context.addFinding(Code.UNSUPPORTED, leaves.get(i).path(), message);
        } else if (validateChunkMetadata(chunk, leaves.get(i))) {
          nonEmptyChunks.add(chunk.meta_data);
        }
      }
      validateMidpoint(rowGroup, context.getLength());
      SortOrderValidator.validateColumnIndices(rowGroup);
    }
    nonEmptyChunks.sort(Comparator.comparingLong(ParquetFooter::getStartOffset));
    long end = 0;
    for (ColumnMetaData chunk : nonEmptyChunks) {
      if (getStartOffset(chunk) < end) {
        throw createFooterError(
            "the column chunk at offset "
                + getStartOffset(chunk)
                + " overlaps the previous one, which ends at offset "
                + end);
      }
      end = getStartOffset(chunk) + chunk.total_compressed_size;
    }
  }

  /** Spark and Iceberg assign a row group to the split that contains its midpoint. */
  private static void validateMidpoint(RowGroup rowGroup, long fileLength) {
    if (!hasMidpoint(rowGroup)) {
      return;
    }
    long midpoint = getMidpoint(rowGroup);
    if (midpoint < 0 || midpoint >= fileLength) {
      throw createFooterError(
          "row group total_compressed_size "
              + rowGroup.total_compressed_size
              + " puts its midpoint outside the file of "
              + fileLength
              + " bytes, so no split reads its rows");
    }
  }

  /**
   * Returns the lowest midpoint of a non-empty row group. A split that starts after it skips rows.
   */
  OptionalLong findFirstMidpoint() {
    return metadata.row_groups.stream()
        .filter(ParquetFooter::hasMidpoint)
        .mapToLong(ParquetFooter::getMidpoint)
        .min();
  }

  private static boolean hasMidpoint(RowGroup rowGroup) {
    return rowGroup.num_rows > 0
        && !rowGroup.columns.isEmpty()
        && rowGroup.columns.get(0).isSetMeta_data()
        && isReadable(rowGroup.columns.get(0));
  }

  /** Like parquet-java, sums the chunk sizes if the row group does not declare its size. */
  private static long getMidpoint(RowGroup rowGroup) {
    long size =
        rowGroup.isSetTotal_compressed_size()
            ? rowGroup.total_compressed_size
            : rowGroup.columns.stream()
                .filter(ColumnChunk::isSetMeta_data)
                .mapToLong(chunk -> chunk.meta_data.total_compressed_size)
                .sum();
    return getStartOffset(rowGroup.columns.get(0).meta_data) + size / 2;
  }

  private boolean validateChunkMetadata(ColumnChunk chunk, LeafColumn leaf) {
    ColumnMetaData chunkMetadata = chunk.meta_data;
    if (chunkMetadata == null) {
      throw leaf.createFooterError("a column chunk has no meta_data");
    }
    if (chunkMetadata.type != leaf.type().physicalType()) {
      throw leaf.createFooterError(
          "a column chunk has the physical type "
              + chunkMetadata.type
              + ", but the schema declares "
              + leaf.type().physicalType());
    }
    if (chunkMetadata.num_values < 0) {
      throw leaf.createFooterError(
          "column chunk num_values " + chunkMetadata.num_values + " is negative");
    }
    if (!chunkMetadata.path_in_schema.equals(leaf.pathInSchema())) {
      throw leaf.createFooterError(
          "a column chunk has the path_in_schema "
              + ColumnPath.of(chunkMetadata.path_in_schema)
              + ", but the schema declares "
              + ColumnPath.of(leaf.pathInSchema()));
    }
    if (chunkMetadata.num_values == 0) {
      return false;
    }
    validateRange(
        leaf,
        "the column chunk",
        getStartOffset(chunkMetadata),
        chunkMetadata.total_compressed_size);
    if (PageIndexValidator.hasOffsetIndex(chunk)) {
      validateRange(leaf, "the offset index", chunk.offset_index_offset, chunk.offset_index_length);
    }
    if (PageIndexValidator.hasColumnIndex(chunk)) {
      validateRange(leaf, "the column index", chunk.column_index_offset, chunk.column_index_length);
    }
    return true;
  }

  private void validateRange(LeafColumn leaf, String description, long offset, long length) {
    if (offset < MAGIC_LENGTH || length < 0 || length > start - offset) {
      throw leaf.createFooterError(
          description
              + " at offset "
              + offset
              + " ("
              + length
              + " bytes) is not between the magic bytes and the footer at offset "
              + start);
    }
  }
}
