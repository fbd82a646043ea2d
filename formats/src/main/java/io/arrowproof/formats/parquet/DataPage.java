package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import java.io.IOException;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;

/** The sections of a v1 or v2 data page. Levels are in the RLE/bit-packing hybrid encoding. */
record DataPage(
    ByteCursor repetitionLevels,
    ByteCursor definitionLevels,
    Encoding encoding,
    ByteCursor values) {
  private static final int RUN_HEADER_BYTES = 5;

  static DataPage readPage(
      PageReader pageReader, PageReader.Page page, CompressionCodec codec, SchemaNode leaf)
      throws IOException {
    PageHeader header = page.header();
    ByteCursor rawBody = pageReader.readBody(page);
    if (header.type == PageType.DATA_PAGE) {
      DataPageHeader headerV1 = header.data_page_header;
      ByteCursor body = pageReader.decompressPage(codec, rawBody, header.uncompressed_page_size);
      int slotCount = headerV1.num_values;
      ByteCursor repetitionLevels =
          sliceLevels(body, headerV1.repetition_level_encoding, leaf.repetitionLevel, slotCount);
      ByteCursor definitionLevels =
          sliceLevels(body, headerV1.definition_level_encoding, leaf.definitionLevel, slotCount);
      return new DataPage(repetitionLevels, definitionLevels, headerV1.encoding, body);
    }
    DataPageHeaderV2 headerV2 = header.data_page_header_v2;
    if (headerV2.num_nulls < 0 || headerV2.num_nulls > headerV2.num_values) {
      throw createPageError(
          "num_nulls "
              + headerV2.num_nulls
              + " is outside the range 0 to num_values "
              + headerV2.num_values);
    }
    if (leaf.repetitionLevel == 0 && headerV2.num_rows != headerV2.num_values) {
      throw createPageError(
          "num_rows "
              + headerV2.num_rows
              + " differs from num_values "
              + headerV2.num_values
              + " in a non-repeated column");
    }
    ByteCursor repetitionLevels = rawBody.readSlice(headerV2.repetition_levels_byte_length);
    ByteCursor definitionLevels = rawBody.readSlice(headerV2.definition_levels_byte_length);
    int uncompressedSize =
        header.uncompressed_page_size
            - repetitionLevels.getRemainingByteCount()
            - definitionLevels.getRemainingByteCount();
    // Arrow before 2.0 set is_compressed to false on compressed pages.
    boolean isCompressed =
        headerV2.is_compressed || uncompressedSize != rawBody.getRemainingByteCount();
    ByteCursor values =
        isCompressed ? pageReader.decompressPage(codec, rawBody, uncompressedSize) : rawBody;
    return new DataPage(repetitionLevels, definitionLevels, headerV2.encoding, values);
  }

  boolean usesDictionary() {
    return isDictionaryEncoding(encoding);
  }

  static boolean isDictionaryEncoding(Encoding encoding) {
    return encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY;
  }

  private static ByteCursor sliceLevels(
      ByteCursor body, Encoding encoding, int maxLevel, int slotCount) {
    if (maxLevel == 0 || slotCount == 0) {
      return body.readSlice(0);
    }
    return switch (encoding) {
      case RLE -> body.readLengthPrefixedSlice();
      case BIT_PACKED ->
          convertToPackedRun(body, RleBitPackingHybridDecoder.getBitWidth(maxLevel), slotCount);
      default ->
          throw createPageError("level encoding " + encoding + " is neither RLE nor BIT_PACKED");
    };
  }

  /** Converts the deprecated BIT_PACKED encoding (most significant bit first) to one hybrid run. */
  private static ByteCursor convertToPackedRun(ByteCursor body, int bitWidth, int slotCount) {
    long bitCount = (long) slotCount * bitWidth;
    ByteCursor source = body.readSlice((bitCount + 7) / Byte.SIZE);
    byte[] runBytes =
        new byte[RUN_HEADER_BYTES + source.getRemainingByteCount() + ByteArrays.PADDING];
    long header = (slotCount + 7L) / Byte.SIZE * 2 + 1;
    for (int i = 0; i < RUN_HEADER_BYTES; i++) {
      runBytes[i] = (byte) (((header >>> (7 * i)) & 0x7F) | (i < RUN_HEADER_BYTES - 1 ? 0x80 : 0));
    }
    for (long sourceBit = 0; sourceBit < bitCount; sourceBit++) {
      int bitValue =
          (source.getBytes()[source.getPosition() + (int) (sourceBit >>> 3)]
                  >> (7 - (sourceBit & 7)))
              & 1;
      long targetBit = sourceBit + bitWidth - 1 - 2 * (sourceBit % bitWidth);
      runBytes[RUN_HEADER_BYTES + (int) (targetBit >>> 3)] |= (byte) (bitValue << (targetBit & 7));
    }
    return new ByteCursor(runBytes, 0, RUN_HEADER_BYTES + source.getRemainingByteCount() + 2);
  }
}
