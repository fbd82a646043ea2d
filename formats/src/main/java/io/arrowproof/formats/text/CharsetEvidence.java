package io.arrowproof.formats.text;

import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.io.ByteArrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects evidence of the charset of a file that is not UTF-8, to suggest a lossless fix. */
final class CharsetEvidence {
  static final int HEADER_BYTES = 4;

  /** The bytes in 0x80 to 0x9F that Windows-1252 does not define. */
  private static final String UNDEFINED_IN_WINDOWS_1252 = "\201\215\217\220\235";

  private static final Map<String, String> EXTENSIONS_BY_MAGIC =
      Map.of("\37\213", ".gz", "\50\265\57\375", ".zst", "BZh9", ".bz2");

  private byte[] header = {};
  private boolean hasMultibyteUtf8;
  private boolean hasWindows1252Byte;
  private boolean hasUndefinedByte;

  /** Records the first {@link #HEADER_BYTES} bytes of the text, or all bytes of a shorter text. */
  void setHeader(byte[] firstBytes) {
    header = firstBytes;
  }

  /** Records that valid UTF-8 in the file has a non-ASCII character. */
  void addMultibyteUtf8() {
    hasMultibyteUtf8 = true;
  }

  /** Classifies the non-ASCII bytes of a line, which may be valid UTF-8 or not. */
  void addLine(byte[] bytes, int startOffset, int length) {
    int endOffset = startOffset + length;
    for (int offset = startOffset; offset < endOffset; offset++) {
      int value = bytes[offset] & 0xFF;
      if (value < 0x80) {
        continue;
      }
      int sequenceLength = Integer.numberOfLeadingZeros(~(value << 24));
      if (sequenceLength > 1
          && sequenceLength <= endOffset - offset
          && Utf8.isValid(bytes, offset, sequenceLength)) {
        hasMultibyteUtf8 = true;
        offset += sequenceLength - 1;
      } else if (value < 0xA0) {
        hasWindows1252Byte = true;
        hasUndefinedByte |= UNDEFINED_IN_WINDOWS_1252.indexOf(value) >= 0;
      }
    }
  }

  /** Returns UTF-16 or UTF-32 if the text starts with its byte-order mark. */
  @Nullable String findByteOrderMark() {
    if (ByteArrays.hasMagic(header, 0, "\377\376\0\0")
        || ByteArrays.hasMagic(header, 0, "\0\0\376\377")) {
      return "UTF-32";
    }
    return ByteArrays.hasMagic(header, 0, "\377\376") || ByteArrays.hasMagic(header, 0, "\376\377")
        ? "UTF-16"
        : null;
  }

  /** Returns the hint for UTF-16 or UTF-32, or null if the header indicates neither. */
  @Nullable String getWideCharsetHint() {
    String charset = findByteOrderMark();
    if (charset == null && header.length == HEADER_BYTES) {
      boolean hasEvenNuls = header[0] == 0 && header[2] == 0;
      boolean hasOddNuls = header[1] == 0 && header[3] == 0;
      if (hasEvenNuls != hasOddNuls && (hasEvenNuls ? header[1] != 0 : header[2] != 0)) {
        charset = hasEvenNuls ? "UTF-16BE" : "UTF-16LE";
      }
    }
    return charset == null
        ? null
        : "The file is %1$s. Read CSV with the options encoding=%1$s and multiLine=true, or %2$s"
            .formatted(charset, formatConversion(charset));
  }

  /** Returns the hint for {@code invalid_utf8}. Call it after the last line. */
  String getInvalidUtf8Hint() {
    String wideCharsetHint = getWideCharsetHint();
    if (wideCharsetHint != null) {
      return wideCharsetHint;
    }
    for (Map.Entry<String, String> codec : EXTENSIONS_BY_MAGIC.entrySet()) {
      if (ByteArrays.hasMagic(header, 0, codec.getKey())) {
        return "The file is compressed. Append " + codec.getValue() + " to its name.";
      }
    }
    if (hasMultibyteUtf8) {
      return "The file also contains valid non-ASCII UTF-8, which another encoding option would corrupt. Correct the invalid lines, or determine the charset from the file's producer.";
    }
    if (hasUndefinedByte) {
      return "Determine the charset from the file's producer, and set the reader's encoding option to it.";
    }
    if (hasWindows1252Byte) {
      return "If the file is Windows-1252, read CSV with the option encoding=windows-1252 (on Spark 4, set spark.sql.legacy.javaCharsets=true), or "
          + formatConversion("WINDOWS-1252");
    }
    return "If the file is Latin-1, read CSV with the option encoding=ISO-8859-1, or "
        + formatConversion("ISO-8859-1");
  }

  private static String formatConversion(String charset) {
    return "convert the file with iconv -f " + charset + " -t UTF-8.";
  }
}
