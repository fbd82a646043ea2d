package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createFooterError;
import static org.apache.orc.OrcFile.MAGIC;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.CorruptFileException;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.io.ReadAheadBuffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.PostScript;
import org.apache.orc.OrcUtils;
import org.apache.orc.impl.ReaderImpl;
import org.apache.orc.protobuf.Parser;

/** Reads an ORC file tail: the stripe statistics, the footer and the postscript. */
final class OrcTailReader implements AutoCloseable {
  private static final int MAX_CHUNK_BYTES = 1 << 23;
  private static final int INITIAL_READ_BYTES = 16 << 10;

  private final FileAuditContext context;
  private final PostScript postscript;
  private final ReadAheadBuffer buffer;
  private final long footerStart;
  private final OrcChunkDecompressor decompressor;

  /** Reads and validates the postscript. */
  OrcTailReader(FileAuditContext context) throws IOException {
    byte[] header = context.readHeader();
    if (!ByteArrays.hasMagic(
        header, 0, MAGIC.substring(0, Math.min(header.length, MAGIC.length())))) {
      throw createFooterError("the file does not start with the magic bytes ORC");
    }
    this.context = context;
    this.buffer = new ReadAheadBuffer(context.getInput(), INITIAL_READ_BYTES);
    int initialLength = (int) Math.min(INITIAL_READ_BYTES, context.getLength());
    int end =
        buffer.loadRange(context.getLength() - initialLength, initialLength, context.getLength())
            + initialLength
            - 1;
    int size = buffer.getBytes()[end] & 0xFF;
    this.postscript = parsePostscript(buffer.getBytes(), end, size);
    validateSizes(context.getLength() - size - 1);
    validateSupport();
    this.footerStart = context.getLength() - size - 1 - postscript.getFooterLength();
    this.decompressor =
        new OrcChunkDecompressor(getCompression(), ReaderImpl.getCompressionBlockSize(postscript));
  }

  private PostScript parsePostscript(byte[] bytes, int end, int size) {
    PostScript parsedPostscript = PostScript.getDefaultInstance();
    try {
      if (size <= end) {
        parsedPostscript = PostScript.parseFrom(new ByteArrayInputStream(bytes, end - size, size));
      }
    } catch (IOException | IndexOutOfBoundsException e) {
      // The trailing magic, tested below, distinguishes truncation from corruption.
    }
    // Hive 0.11 wrote neither a trailing magic nor a version, but always the compression kind.
    boolean hasTrailingMagic = ByteArrays.hasMagic(bytes, end - MAGIC.length(), MAGIC);
    if (!hasTrailingMagic
        && (!parsedPostscript.hasFooterLength()
            || (parsedPostscript.getVersionCount() == 0
                && !isUnversionedPostscript(parsedPostscript, size)))) {
      throw FormatErrors.of(
          Code.FILE_TRUNCATED,
          "the file of " + context.getLength() + " bytes does not end with a postscript");
    }
    if (!parsedPostscript.hasFooterLength() || parsedPostscript.getVersionCount() == 1) {
      throw createFooterError("the postscript of " + size + " bytes cannot be parsed");
    }
    return parsedPostscript;
  }

  /** Whether the last bytes of a file are a postscript, and not the data of a truncated file. */
  private boolean isUnversionedPostscript(PostScript parsedPostscript, int size) {
    return parsedPostscript.hasCompression()
        && parsedPostscript.getUnknownFields().asMap().isEmpty()
        && parsedPostscript.getSerializedSize() == size
        && parsedPostscript.getFooterLength() > 0
        && parsedPostscript.getFooterLength() < context.getLength() - size;
  }

  private void validateSizes(long postscriptOffset) {
    long remainingByteCount = postscriptOffset;
    for (long sectionLength :
        List.of(
            postscript.getFooterLength(),
            postscript.getMetadataLength(),
            postscript.getStripeStatisticsLength())) {
      if (sectionLength < 0 || sectionLength > remainingByteCount) {
        throw createFooterError(
            "the postscript declares a footer or statistics length of "
                + sectionLength
                + ", but "
                + remainingByteCount
                + " bytes precede it");
      }
      remainingByteCount -=
          FileLimits.checkLimit(sectionLength, FileLimits.MAX_BLOCK_BYTES, "bytes in a footer");
    }
    long chunkSize = postscript.getCompressionBlockSize();
    if (chunkSize < 0 || chunkSize > MAX_CHUNK_BYTES) {
      throw createFooterError(
          "compressionBlockSize " + chunkSize + " is outside the range 0 to " + MAX_CHUNK_BYTES);
    }
  }

  private void validateSupport() {
    // orc-core parses an unknown compression kind as NONE.
    if (postscript.getUnknownFields().hasField(PostScript.COMPRESSION_FIELD_NUMBER)) {
      throw FormatErrors.of(
          Code.UNSUPPORTED,
          "compression kind "
              + postscript
                  .getUnknownFields()
                  .getField(PostScript.COMPRESSION_FIELD_NUMBER)
                  .getVarintList()
              + " is unknown to this version of orc-core");
    }
    if (getVersion() == OrcFile.Version.FUTURE) {
      throw FormatErrors.of(
          Code.UNSUPPORTED,
          "file version "
              + postscript.getVersionList()
              + " is unknown to this version of orc-core");
    }
  }

  private CompressionKind getCompression() {
    return CompressionKind.valueOf(postscript.getCompression().name());
  }

  OrcChunkDecompressor getDecompressor() {
    return decompressor;
  }

  OrcFile.Version getVersion() {
    return ReaderImpl.getFileVersion(postscript.getVersionList());
  }

  OrcFooter readFooter() throws IOException {
    OrcProto.Footer proto =
        readMessage(OrcProto.Footer.parser(), "footer", footerStart, postscript.getFooterLength());
    try {
      OrcUtils.isValidTypeTree(proto.getTypesList(), 0);
      return new OrcFooter(
          proto,
          OrcUtils.convertTypeFromProtobuf(proto.getTypesList(), 0),
          OrcFile.WriterVersion.from(
              OrcFile.WriterImplementation.from(proto.getWriter()), postscript.getWriterVersion()));
    } catch (IOException | RuntimeException e) {
      throw FormatErrors.wrapDecodeError(
          Code.FOOTER_CORRUPT, "a valid type tree and writer version in the footer", e);
    }
  }

  List<OrcProto.StripeStatistics> readStripeStatistics() throws IOException {
    long size = postscript.getMetadataLength();
    return readMessage(OrcProto.Metadata.parser(), "stripe statistics", footerStart - size, size)
        .getStripeStatsList();
  }

  /** A parsed message aliases its input, so the bytes are copied out of the reusable buffer. */
  private <T> T readMessage(Parser<T> parser, String sectionName, long start, long size)
      throws IOException {
    int bufferOffset = buffer.loadRange(start, (int) size, start + size);
    byte[] messageBytes = new byte[(int) size + ByteArrays.PADDING];
    System.arraycopy(buffer.getBytes(), bufferOffset, messageBytes, 0, (int) size);
    try {
      return decompressor.parseMessage(parser, new ByteCursor(messageBytes, 0, (int) size));
    } catch (CorruptFileException e) {
      throw createFooterError(
          sectionName + " at offset " + start + ": " + e.findings().get(0).message());
    }
  }

  @Override
  public void close() {
    decompressor.close();
  }
}
