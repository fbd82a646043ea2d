package io.arrowproof.sql.functions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.sql.SparkInvalidDataException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.types.UTF8String;

/** Converts an invalid string to UTF-8, and throws if the result would be corrupt. */
final class StringRepairer {
  private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

  private final Charset charset;
  private final EncodingDetector detector;

  StringRepairer(Charset sourceCharset) {
    // Text labeled ISO-8859-1 that uses bytes 0x80 to 0x9F, its C1 controls, is windows-1252.
    charset = sourceCharset.equals(ISO_8859_1) ? WINDOWS_1252 : sourceCharset;
    detector = new EncodingDetector(charset);
  }

  /** Returns {@code text} itself if it is valid. */
  UTF8String repairString(ColumnPath path, UTF8String text) {
    if (Utf8.isValidAt(text.getBaseObject(), text.getBaseOffset(), text.numBytes())) {
      return text;
    }
    byte[] bytes = text.getBytes();
    if (charset.equals(UTF_8)) {
      return removeIncompleteCharacter(path, bytes);
    }
    requireNoOtherEncoding(path, bytes);
    return UTF8String.fromString(decodeBytes(path, bytes));
  }

  private static UTF8String removeIncompleteCharacter(ColumnPath path, byte[] bytes) {
    int validLength = EncodingDetector.findIncompleteCharacter(bytes);
    if (validLength == Utf8.NOT_FOUND) {
      throw createError(
          path,
          "expected UTF-8 that is truncated in its last character but found an invalid sequence"
              + " at byte "
              + Utf8.findFirstInvalid(bytes, 0, bytes.length),
          "Pass the source's charset, such as 'windows-1252'.");
    }
    return UTF8String.fromBytes(Arrays.copyOf(bytes, validLength));
  }

  private void requireNoOtherEncoding(ColumnPath path, byte[] bytes) {
    if (detector.isTruncatedUtf8(bytes)) {
      throw createError(
          path,
          "expected %s but found UTF-8 that is truncated in the character at byte %d"
              .formatted(charset, EncodingDetector.findIncompleteCharacter(bytes)),
          "For such rows, pass the charset 'UTF-8' to remove the incomplete character.");
    }
    if (detector.containsUtf8(bytes)) {
      throw createError(
          path,
          "expected %s but found multi-byte UTF-8 mixed with an invalid sequence at byte %d"
              .formatted(charset, Utf8.findFirstInvalid(bytes, 0, bytes.length)),
          "Decode each part with its charset before concatenating them, or correct the value.");
    }
    if (detector.isUtf16(bytes)) {
      throw createError(
          path,
          "expected " + charset + " but found UTF-16",
          "Pass the charset 'UTF-16', or 'UTF-16LE' or 'UTF-16BE' without a byte order mark.");
    }
  }

  private String decodeBytes(ColumnPath path, byte[] bytes) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    String decoded;
    try {
      decoded = charset.newDecoder().decode(buffer).toString();
    } catch (CharacterCodingException e) {
      throw createError(
          path,
          "expected UTF-8 or %s but found a sequence of neither at byte %d"
              .formatted(charset, buffer.position()),
          "Pass the source's charset.");
    }
    for (int i = 0; i < decoded.length(); i++) {
      if (decoded.charAt(i) >= 0x80 && decoded.charAt(i) <= 0x9F) {
        throw createError(
            path,
            "expected text in %s but found a C1 control character at index %d"
                .formatted(charset, i),
            "Pass the source's charset, which is probably a Windows code page such as"
                + " 'windows-1252' or 'windows-1250'.");
      }
    }
    return decoded;
  }

  private static RuntimeException createError(ColumnPath path, String message, String hint) {
    Finding finding = Finding.inColumn(Code.INVALID_UTF8, path, message).withHint(hint);
    return new SparkInvalidDataException("repair_utf8", List.of(finding));
  }
}
