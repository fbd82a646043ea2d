package io.arrowproof.formats;

import static io.arrowproof.formats.internal.io.ByteArrays.hasMagic;

import io.arrowproof.formats.arrow.ArrowFileValidator;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.text.TextFileValidator;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Detects a file's format from its magic bytes, or else from its name. */
final class FormatDetector {
  private static final String ARROW_CONTINUATION = "\377\377\377\377";

  private FormatDetector() {}

  static @Nullable Format detectFormat(FileAuditContext context) throws IOException {
    byte[] header = context.readHeader();
    Format formatFromName = detectFormatFromName(context.getFileName());
    if (hasMagic(header, 0, "Obj\1")) {
      return Format.AVRO;
    }
    if (hasMagic(header, 0, "ARROW1\0\0")) {
      return Format.ARROW;
    }
    // Text can start with these bytes, so a file with a text extension must also end with them.
    if (hasMagic(header, 0, "PAR1") || hasMagic(header, 0, "PARE")) {
      return !isText(formatFromName) || hasMagic(context.readTail(4), 0, "PAR")
          ? Format.PARQUET
          : formatFromName;
    }
    if (hasMagic(header, 0, "ORC")) {
      boolean couldBeText = isText(formatFromName) || (header.length > 3 && header[3] >= 'A');
      return !couldBeText || hasMagic(context.readTail(4), 0, "ORC") ? Format.ORC : formatFromName;
    }
    if (formatFromName != null) {
      return formatFromName;
    }
    if (hasMagic(header, 0, ARROW_CONTINUATION)
        || hasMagic(header, 0, "FEA1")
        || ArrowFileValidator.hasLegacyFraming(header, context.getLength())) {
      return Format.ARROW;
    }
    return hasMagic(context.readTail(4), 0, "PAR1") ? Format.PARQUET : null;
  }

  static @Nullable Format detectFormatFromName(String fileName) {
    String lowerCaseName = fileName.toLowerCase(Locale.ROOT);
    String uncompressedName = TextFileValidator.stripCompressionExtension(lowerCaseName);
    Format format = Format.findByExtension(uncompressedName);
    return isText(format) || uncompressedName.equals(lowerCaseName) ? format : null;
  }

  private static boolean isText(@Nullable Format format) {
    return format != null && (format == Format.TEXT || format.hasTextRecords());
  }
}
