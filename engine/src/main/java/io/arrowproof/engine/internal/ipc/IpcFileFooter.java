package io.arrowproof.engine.internal.ipc;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Schema;

/**
 * The footer of an IPC file. Like other readers, this reads the schema from the footer, because
 * Polars writes the leading schema without framing.
 *
 * @param blocks the dictionary blocks, then the record batch blocks, each in footer order
 */
record IpcFileFooter(IpcSchema schema, List<MessageBlock> blocks) {
  private static final ByteBuffer MAGIC = ByteBuffer.wrap("ARROW1".getBytes(US_ASCII));
  private static final int MAGIC_BYTES = 6;
  private static final int HEADER_BYTES = 8;
  private static final int TRAILER_BYTES = Integer.BYTES + MAGIC_BYTES;

  /** The declared location of one message, which is verified to precede the footer. */
  record MessageBlock(long start, int metadataLength, long bodyLength, boolean isDictionary) {
    String formatRange() {
      return "offset %d, metadata length %d and body length %d"
          .formatted(start, metadataLength, bodyLength);
    }

    /** Reads the message and validates it against this block. */
    IpcMessage readMessage(IpcInput input) throws IOException {
      IpcMessage message = IpcMessage.readMessage(input, start, input.length());
      if (!(isDictionary
          ? message.header() instanceof IpcMessageHeader.DictionaryHeader
          : message.header() instanceof IpcMessageHeader.BatchHeader)) {
        throw createCorruptionError(
            (isDictionary ? "a dictionary" : "a batch") + " at byte " + start, "none");
      }
      if (message.bodyStart() != start + metadataLength || message.bodyLength() != bodyLength) {
        throw createCorruptionError(
            "%d bytes of metadata and %d of body at byte %d"
                .formatted(metadataLength, bodyLength, start),
            (message.bodyStart() - start) + " and " + message.bodyLength());
      }
      return message;
    }
  }

  static boolean isFile(IpcInput input) throws IOException {
    return input.length() >= MAGIC_BYTES
        && IpcMetadata.readBytes(input, 0, MAGIC_BYTES).equals(MAGIC);
  }

  static IpcFileFooter readFooter(IpcInput input) throws IOException {
    long end = input.length() - TRAILER_BYTES;
    if (end < HEADER_BYTES
        || !IpcMetadata.readBytes(input, end + Integer.BYTES, MAGIC_BYTES).equals(MAGIC)) {
      throw new InvalidDataException(
          Code.FILE_TRUNCATED,
          "expected an Arrow file of "
              + input.length()
              + " bytes to end in ARROW1 but found no such trailer");
    }
    int footerLength = IpcMetadata.readBytes(input, end, Integer.BYTES).getInt(0);
    if (footerLength <= 0 || footerLength > end - HEADER_BYTES) {
      throw createCorruptionError(
          "a footer length from 1 to " + (end - HEADER_BYTES), String.valueOf(footerLength));
    }
    ByteBuffer metadata = IpcMetadata.readBytes(input, end - footerLength, footerLength);
    new FlatBuffersVerifier(metadata, Code.FOOTER_CORRUPT).verifyFooter();
    return parseFooter(Footer.getRootAsFooter(metadata), end - footerLength);
  }

  private static IpcFileFooter parseFooter(Footer footer, long footerStart) {
    Schema schema = footer.schema();
    if (schema == null) {
      throw createCorruptionError("a schema in the footer", "none");
    }
    int dictionaryCount = footer.dictionariesLength();
    int batchCount = footer.recordBatchesLength();
    List<MessageBlock> blocks = new ArrayList<>();
    for (int i = 0; i < dictionaryCount + batchCount; i++) {
      Block footerBlock =
          i < dictionaryCount ? footer.dictionaries(i) : footer.recordBatches(i - dictionaryCount);
      blocks.add(
          new MessageBlock(
              footerBlock.offset(),
              footerBlock.metaDataLength(),
              footerBlock.bodyLength(),
              i < dictionaryCount));
    }
    validateBlockRanges(blocks, footerStart);
    return new IpcFileFooter(IpcSchemaParser.parseSchema(schema), blocks);
  }

  private static void validateBlockRanges(List<MessageBlock> blocks, long footerStart) {
    long previousEnd = HEADER_BYTES;
    for (MessageBlock block :
        blocks.stream().sorted(Comparator.comparingLong(MessageBlock::start)).toList()) {
      if (block.start() < previousEnd
          || block.start() > footerStart
          || block.metadataLength() <= 0
          || block.bodyLength() < 0
          || block.bodyLength() > footerStart - block.start() - block.metadataLength()) {
        throw createCorruptionError(
            "a block within bytes " + previousEnd + " to " + footerStart, block.formatRange());
      }
      // Arrow C++ rejects unaligned blocks, because it memory-maps the file.
      if ((block.start() | block.metadataLength() | block.bodyLength()) % Long.BYTES != 0) {
        throw createCorruptionError("blocks padded to 8 bytes", block.formatRange());
      }
      previousEnd = block.start() + block.metadataLength() + block.bodyLength();
    }
  }

  private static InvalidDataException createCorruptionError(String expected, String actual) {
    return new InvalidDataException(
        Code.FOOTER_CORRUPT, "expected " + expected + " but found " + actual);
  }
}
