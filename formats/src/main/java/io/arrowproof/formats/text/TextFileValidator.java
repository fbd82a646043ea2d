package io.arrowproof.formats.text;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.RangeInputStream;
import io.arrowproof.formats.internal.io.StreamCodec;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Validates the encoding of a CSV, JSON or text file. As in Spark, the extension selects the codec.
 */
public final class TextFileValidator implements FormatValidator {
  private static final Map<String, StreamCodec> CODECS_BY_EXTENSION =
      Map.of(
          ".gz", StreamCodec.GZIP,
          ".gzip", StreamCodec.GZIP,
          ".deflate", StreamCodec.ZLIB,
          ".bz2", StreamCodec.BZIP2,
          ".xz", StreamCodec.XZ,
          ".zst", StreamCodec.ZSTD,
          ".zstd", StreamCodec.ZSTD,
          ".lz4", StreamCodec.HADOOP_LZ4,
          ".snappy", StreamCodec.HADOOP_SNAPPY);
  private static final Set<String> UNSUPPORTED_EXTENSIONS = Set.of(".zip", ".lzo", ".br");
  private static final String LZ4_FRAME_MAGIC = "\4\"M\30";

  /**
   * Returns the lower-case {@code fileName} without a compression extension such as {@code .gz}.
   */
  public static String stripCompressionExtension(String fileName) {
    String extension = getExtension(fileName);
    return CODECS_BY_EXTENSION.containsKey(extension) || UNSUPPORTED_EXTENSIONS.contains(extension)
        ? fileName.substring(0, fileName.length() - extension.length())
        : fileName;
  }

  private static String getExtension(String fileName) {
    return fileName.substring(Math.max(0, fileName.lastIndexOf('.'))).toLowerCase(Locale.ROOT);
  }

  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    if (validateCodec(context) && context.includesLevel(Level.FULL)) {
      try (InputStream text = openText(context)) {
        validateLines(context, text);
      }
    }
  }

  public static boolean isCompressed(String fileName) {
    return stripCompressionExtension(fileName).length() < fileName.length();
  }

  /** Reports a codec that Spark does not read, and returns whether {@link #openText} reads it. */
  public static boolean validateCodec(FileAuditContext context) throws IOException {
    String extension = getExtension(context.getFileName());
    if (UNSUPPORTED_EXTENSIONS.contains(extension)) {
      context.addFinding(
          createUnsupportedFinding("Spark has no codec for " + extension + " files"));
      return false;
    }
    StreamCodec codec = findCodec(context);
    if (codec == StreamCodec.XZ) {
      context.addFinding(
          createUnsupportedFinding(
              "Spark has no xz codec, and parses the compressed bytes as text"));
    } else if (codec == StreamCodec.LZ4_FRAME) {
      context.addFinding(
          createUnsupportedFinding(
              "the file has the LZ4 frame format, but Spark reads .lz4 as Hadoop's block format"));
    }
    return true;
  }

  private static @Nullable StreamCodec findCodec(FileAuditContext context) throws IOException {
    StreamCodec codec = CODECS_BY_EXTENSION.get(getExtension(context.getFileName()));
    return codec == StreamCodec.HADOOP_LZ4
            && ByteArrays.hasMagic(context.readHeader(), 0, LZ4_FRAME_MAGIC)
        ? StreamCodec.LZ4_FRAME
        : codec;
  }

  private static Finding createUnsupportedFinding(String message) {
    return Finding.of(Code.UNSUPPORTED, message)
        .withHint("Decompress the file, or recompress it as .gz or .bz2, before Spark reads it.");
  }

  /** Opens the file's decompressed bytes. */
  public static InputStream openText(FileAuditContext context) throws IOException {
    StreamCodec codec = findCodec(context);
    RangeInputStream fileStream = new RangeInputStream(context.getInput(), 0, context.getLength());
    return codec == null ? fileStream : new DecompressedTextStream(codec, fileStream);
  }

  /** Validates the encoding of {@code text}, and records its line count. */
  public static void validateLines(FileAuditContext context, InputStream text) throws IOException {
    context.setRowCount(new LineValidator(context).validateLines(text));
  }
}
