package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.io.BlockDecompressor;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.io.RandomAccessInput;
import io.arrowproof.formats.internal.io.ReadAheadBuffer;
import io.arrowproof.formats.internal.io.StreamCodec;
import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Parses page headers, verifies checksums and decompresses pages, using reusable buffers. */
final class PageReader implements AutoCloseable {
  private static final int READ_AHEAD_BYTES = 1 << 20;
  private static final int INITIAL_HEADER_BYTES = 16 << 10;
  private static final int MAX_HEADER_BYTES = 16 << 20;

  /** A page header, with the file offsets of the header and of the body. */
  record Page(PageHeader header, long start, long bodyStart) {
    long getEnd() {
      return bodyStart + header.compressed_page_size;
    }

    boolean isDataPage() {
      return switch (header.type) {
        case DATA_PAGE, DATA_PAGE_V2 -> true;
        case DICTIONARY_PAGE, INDEX_PAGE -> false;
      };
    }

    /** Returns a data page's num_values, which includes nulls, or -1 if the header lacks it. */
    int getSlotCount() {
      if (header.type == PageType.DATA_PAGE) {
        return header.isSetData_page_header() ? header.data_page_header.num_values : -1;
      }
      return header.isSetData_page_header_v2() ? header.data_page_header_v2.num_values : -1;
    }
  }

  private final ReadAheadBuffer buffer;
  private final BlockDecompressor decompressor = new BlockDecompressor();
  private final CRC32 crc = new CRC32();
  private long readAheadLimit;

  PageReader(RandomAccessInput input) {
    this.buffer = new ReadAheadBuffer(input, READ_AHEAD_BYTES);
  }

  /** Sets the file offset at which read-ahead stops. */
  void setReadAheadLimit(long end) {
    readAheadLimit = end;
  }

  /** Returns the page at {@code position}, or null if the bytes are not a page header. */
  @Nullable Page readHeader(long position, long chunkEnd) throws IOException {
    for (long maxLength = INITIAL_HEADER_BYTES; maxLength <= MAX_HEADER_BYTES; maxLength *= 32) {
      int length = (int) Math.min(maxLength, chunkEnd - position);
      int offset = buffer.loadRange(position, length, readAheadLimit);
      PageHeader header = new PageHeader();
      int size = BoundedThriftReader.tryParseStruct(header, buffer.getBytes(), offset, length);
      if (size != BoundedThriftReader.MALFORMED) {
        return new Page(header, position, position + size);
      }
      if (hasUnknownEncoding(header)) {
        throw FormatErrors.of(
            Code.UNSUPPORTED,
            "page at offset "
                + position
                + ": the encoding is unknown to this version of parquet-java");
      }
      if (length < maxLength) {
        break;
      }
    }
    return null;
  }

  /** Thrift discards an unknown enum value, and then reports the required field as missing. */
  private static boolean hasUnknownEncoding(PageHeader header) {
    DataPageHeader headerV1 = header.data_page_header;
    DataPageHeaderV2 headerV2 = header.data_page_header_v2;
    return (headerV1 != null
            && !headerV1.isSetEncoding()
            && headerV1.isSetRepetition_level_encoding())
        || (headerV2 != null
            && !headerV2.isSetEncoding()
            && headerV2.isSetRepetition_levels_byte_length());
  }

  /**
   * Returns the page body after verifying its checksum. It is valid until the next page is read.
   */
  ByteCursor readBody(Page page) throws IOException {
    PageHeader header = page.header();
    int size =
        FileLimits.checkLimit(
            header.compressed_page_size, FileLimits.MAX_BLOCK_BYTES, "bytes in a page");
    int offset = buffer.loadRange(page.bodyStart(), size, readAheadLimit);
    if (header.isSetCrc()) {
      crc.reset();
      crc.update(buffer.getBytes(), offset, size);
      if ((int) crc.getValue() != header.crc) {
        throw FormatErrors.of(
            Code.PAGE_CHECKSUM,
            "CRC-32 is 0x%08x, but the page header declares 0x%08x"
                .formatted(crc.getValue(), header.crc));
      }
    }
    return new ByteCursor(buffer.getBytes(), offset, size);
  }

  /** Decompresses the rest of {@code compressedInput} to exactly {@code size} bytes. */
  ByteCursor decompressPage(CompressionCodec codec, ByteCursor compressedInput, int size) {
    // Writers do not compress the empty values section of an all-null page.
    if (codec == CompressionCodec.UNCOMPRESSED
        || (size == 0 && compressedInput.getRemainingByteCount() == 0)) {
      return compressedInput;
    }
    if (size < 0) {
      throw createPageError("uncompressed size " + size + " is negative");
    }
    int actualSize;
    try {
      actualSize =
          decompressPage(
              codec,
              compressedInput.getBytes(),
              compressedInput.getPosition(),
              compressedInput.getRemainingByteCount(),
              size);
    } catch (IOException | RuntimeException e) {
      throw FormatErrors.wrapDecodeError(Code.PAGE_CORRUPT, "a page compressed with " + codec, e);
    }
    if (actualSize != size) {
      throw createPageError(
          "decompression produced " + actualSize + " bytes, but the page header declares " + size);
    }
    return new ByteCursor(decompressor.getOutput(), 0, size);
  }

  private int decompressPage(CompressionCodec codec, byte[] bytes, int offset, int length, int size)
      throws IOException {
    return switch (codec) {
      case SNAPPY -> decompressor.decompressSnappy(bytes, offset, length);
      case ZSTD -> decompressor.decompressZstd(bytes, offset, length, size);
      case GZIP -> decompressor.decompressStream(StreamCodec.GZIP, bytes, offset, length, size);
      case LZ4_RAW -> decompressor.decompressLz4(bytes, offset, length, size);
      case LZ4 -> decompressLegacyLz4(bytes, offset, length, size);
      default ->
          throw FormatErrors.of(
              Code.UNSUPPORTED, "compression codec " + codec + " is not supported");
    };
  }

  /**
   * For the codec LZ4, parquet-java writes Hadoop framing and older parquet-cpp wrote a raw block.
   */
  private int decompressLegacyLz4(byte[] bytes, int offset, int length, int size) {
    try {
      if (decompressor.decompressStream(StreamCodec.HADOOP_LZ4, bytes, offset, length, size)
          == size) {
        return size;
      }
    } catch (IOException | RuntimeException e) {
      // Not Hadoop framing: fall back to a raw block.
    }
    return size == 0 ? 0 : decompressor.decompressLz4(bytes, offset, length, size);
  }

  @Override
  public void close() {
    decompressor.close();
  }
}
