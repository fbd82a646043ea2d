package io.arrowproof.sql.encoding;

import io.arrowproof.sql.compat.FileScans.FileSourceScan;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.CodecStreams;
import org.apache.spark.util.SerializableConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decodes the files of one scan with the reader's charset, without replacing invalid bytes. */
final class SourceFileDecoder implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(SourceFileDecoder.class);
  private static final int BUFFER_BYTES = 1 << 16;
  private static final long NOT_FOUND = -1;

  private final String format;
  private final String charsetName;
  private final boolean detectsUnicodeEncoding;
  private final SerializableConfiguration hadoopConf;

  SourceFileDecoder(SparkSession spark, FileSourceScan scan) {
    Map<String, String> options = scan.options();
    String encoding = options.getOrDefault("encoding", options.get("charset"));
    format = scan.format();
    charsetName = encoding == null ? "UTF-8" : encoding;
    detectsUnicodeEncoding =
        encoding == null && format.equals("json") && Boolean.parseBoolean(options.get("multiLine"));
    hadoopConf = new SerializableConfiguration(scan.createHadoopConf(spark));
  }

  /** Returns an error message for the first of {@code fileUris} that has an invalid sequence. */
  List<String> findInvalidFile(Iterator<String> fileUris) throws IOException {
    while (fileUris.hasNext()) {
      Path file = new Path(URI.create(fileUris.next()));
      try (InputStream input = CodecStreams.createInputStream(hadoopConf.value(), file)) {
        long offset = findInvalidSequence(input);
        if (offset != NOT_FOUND) {
          return List.of(formatMessage(file, offset));
        }
      } catch (FileNotFoundException e) {
        // A cached DataFrame or ignoreMissingFiles allows this.
        LOG.warn("Cannot verify the encoding of source file {}, which no longer exists", file);
      }
    }
    return List.of();
  }

  private long findInvalidSequence(InputStream input) throws IOException {
    CharsetDecoder decoder = Charset.forName(charsetName).newDecoder();
    ByteBuffer bytes = ByteBuffer.allocate(BUFFER_BYTES);
    CharBuffer chars =
        CharBuffer.allocate((int) Math.ceil(BUFFER_BYTES * (double) decoder.maxCharsPerByte()));
    long bufferOffset = 0;
    boolean isLastBuffer = false;
    while (!isLastBuffer) {
      int length =
          bytes.position() + input.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
      isLastBuffer = length < BUFFER_BYTES;
      bytes.position(0).limit(length);
      if (bufferOffset == 0 && detectsUnicodeEncoding && isUtf16OrUtf32(bytes)) {
        return NOT_FOUND;
      }
      if (decoder.decode(bytes, chars.clear(), isLastBuffer).isError()) {
        return bufferOffset + bytes.position();
      }
      bufferOffset += bytes.position();
      bytes.compact();
    }
    return NOT_FOUND;
  }

  /** Jackson detects these by a byte order mark or by the zero bytes of the first character. */
  private static boolean isUtf16OrUtf32(ByteBuffer header) {
    return header.limit() >= 2
        && (header.get(0) == 0 || header.get(1) == 0 || (header.get(0) & 0xFF) >= 0xFE);
  }

  private String formatMessage(Path file, long offset) {
    return ("expected %s in source file %s but found an invalid sequence at byte %d, which Spark's %s"
            + " reader replaces with U+FFFD or null")
        .formatted(charsetName, file, offset, format);
  }
}
