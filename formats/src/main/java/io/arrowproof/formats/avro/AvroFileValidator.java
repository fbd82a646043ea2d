package io.arrowproof.formats.avro;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.io.BlockDecompressor;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.io.RangeInputStream;
import io.arrowproof.formats.internal.io.StreamCodec;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Validates an Avro container file block by block. Avro's own file reader treats a truncated block
 * as the end of the file, so only its schema parser is used.
 */
public final class AvroFileValidator implements FormatValidator {
  private record Block(long offset, int length, long firstRow, long recordCount) {}

  private final BlockCursor block = new BlockCursor();
  private byte[] rawBlock = {};

  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    RangeInputStream input = new RangeInputStream(context.getInput(), 0, context.getLength());

    AvroHeader header = AvroHeader.readHeader(context, input);
    context.setWriter(header.getWriter());
    RecordDecoder recordDecoder = new RecordDecoder(context, header);
    if (!Arrays.equals(context.readTail(header.syncMarker().length), header.syncMarker())) {
      throw FormatErrors.of(
          Code.FILE_TRUNCATED,
          "the file of "
              + context.getLength()
              + " bytes does not end with the header's sync marker");
    }
    if (input.available() > 0) {
      // A split reads the blocks that follow a sync marker which starts in the split.
      context.setFirstBlockOffset(input.getPosition() - header.syncMarker().length);
    }
    if (!context.includesLevel(Level.DEFAULT)) {
      return;
    }
    try (BlockDecompressor decompressor = new BlockDecompressor()) {
      boolean isComplete = true;
      long rowCount = 0;
      while (input.available() > 0) {
        long blockOffset = input.getPosition();
        long recordCount = readBlockHeaderField(input);
        long size = readBlockHeaderField(input);
        if (recordCount < 0
            || size < 0
            || size > context.getLength() - input.getPosition()
            || rowCount + recordCount < 0) {
          throw createPageError(
              "block at offset "
                  + blockOffset
                  + ": record count "
                  + recordCount
                  + " or size "
                  + size
                  + " is out of range for a file of "
                  + context.getLength()
                  + " bytes");
        }
        if (context.includesLevel(Level.FULL)) {
          int length = FileLimits.checkLimit(size, FileLimits.MAX_BLOCK_BYTES, "bytes in a block");
          rawBlock = ByteArrays.ensureCapacity(rawBlock, length);
          input.readNBytes(rawBlock, 0, length);
          isComplete &=
              readBlock(
                  context,
                  header,
                  decompressor,
                  new Block(blockOffset, length, rowCount, recordCount),
                  recordDecoder);
        } else {
          input.skipNBytes(size);
        }
        if (!Arrays.equals(input.readNBytes(header.syncMarker().length), header.syncMarker())) {
          throw createPageError(
              "block at offset " + blockOffset + " is not followed by the header's sync marker");
        }
        rowCount += recordCount;
      }
      context.setRowCount(rowCount);
      if (isComplete && context.includesLevel(Level.FULL)) {
        recordDecoder.finishFile(rowCount);
      }
    } finally {
      recordDecoder.flushBatches();
    }
  }

  /** Returns false if the block is corrupt. The record count in its header is still used. */
  private boolean readBlock(
      FileAuditContext context,
      AvroHeader header,
      BlockDecompressor decompressor,
      Block location,
      RecordDecoder recordDecoder)
      throws IOException {
    try {
      decompressBlock(header.getCodec(), decompressor, location.length());
      long endRow = location.firstRow() + location.recordCount();
      for (long rowIndex = location.firstRow(); rowIndex < endRow; rowIndex++) {
        recordDecoder.readRecord(block, rowIndex);
      }
      if (block.getRemainingByteCount() > 0) {
        throw createPageError(
            block.getRemainingByteCount()
                + " bytes follow the last of "
                + location.recordCount()
                + " records");
      }
      return true;
    } catch (InvalidDataException e) {
      context.addUndecodableRows(
          null,
          FormatErrors.addLocation(e, "block at offset " + location.offset()),
          location.firstRow(),
          location.recordCount());
      return false;
    }
  }

  private void decompressBlock(String codec, BlockDecompressor decompressor, int length)
      throws IOException {
    if (codec.equals("null")) {
      block.setBuffer(rawBlock, length);
      return;
    }
    int size =
        switch (codec) {
          case "snappy" -> decompressSnappy(decompressor, length);
          case "deflate" ->
              decompressor.decompressStream(
                  StreamCodec.DEFLATE, rawBlock, 0, length, FileLimits.MAX_BLOCK_BYTES);
          case "zstandard" ->
              decompressor.decompressStream(
                  StreamCodec.ZSTD, rawBlock, 0, length, FileLimits.MAX_BLOCK_BYTES);
          case "bzip2" ->
              decompressor.decompressStream(
                  StreamCodec.BZIP2, rawBlock, 0, length, FileLimits.MAX_BLOCK_BYTES);
          case "xz" ->
              decompressor.decompressStream(
                  StreamCodec.XZ, rawBlock, 0, length, FileLimits.MAX_BLOCK_BYTES);
          default ->
              throw FormatErrors.of(
                  Code.UNSUPPORTED,
                  "avro.codec is not null, deflate, snappy, zstandard, bzip2 or xz");
        };
    block.setBuffer(decompressor.getOutput(), size);
  }

  /** A snappy block ends with the big-endian CRC-32 of its uncompressed bytes. */
  private int decompressSnappy(BlockDecompressor decompressor, int length) throws IOException {
    int end = length - Integer.BYTES;
    if (end <= 0) {
      throw createPageError(
          "a snappy block of " + length + " bytes is too short for its data and CRC-32");
    }
    int size = decompressor.decompressSnappy(rawBlock, 0, end);
    CRC32 crc = new CRC32();
    crc.update(decompressor.getOutput(), 0, size);
    int declaredCrc = Integer.reverseBytes(ByteArrays.getInt(rawBlock, end));
    if ((int) crc.getValue() != declaredCrc) {
      throw FormatErrors.of(
          Code.PAGE_CHECKSUM,
          "CRC-32 is 0x%08x, but the block declares 0x%08x".formatted(crc.getValue(), declaredCrc));
    }
    return size;
  }

  private static long readBlockHeaderField(RangeInputStream input) throws IOException {
    long offset = input.getPosition();
    try {
      return AvroHeader.readLong(input, Code.PAGE_CORRUPT);
    } catch (EOFException e) {
      throw createPageError("the block header field at offset " + offset + " is truncated");
    }
  }
}
