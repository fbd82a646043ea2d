package io.arrowproof.sql.functions;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.checks.Utf8;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Detects that an invalid string is in a Unicode encoding instead of the expected charset. Most
 * charsets decode any bytes without an error, so this matches byte sequences that are common in
 * Unicode text and improbable in the charset. The patterns apply to one char per byte.
 */
final class EncodingDetector {
  private static final Set<String> WESTERN_CHARSETS = Set.of("windows-1252", "ISO-8859-15");

  private static final String CONTINUATION = "[\\x80-\\xBF]";
  private static final String THREE_BYTES = "[\\xE0-\\xEF]" + CONTINUATION + "{2}";
  private static final String TWO_OR_THREE_BYTES =
      "(?:[\\xC2-\\xDF]" + CONTINUATION + "|" + THREE_BYTES + ")";

  /** A Latin letter, punctuation, an emoji, or two adjacent characters of any script. */
  private static final Pattern UTF8_IN_WESTERN_TEXT =
      Pattern.compile(
          String.join(
              "|",
              "[\\xC2-\\xC5]" + CONTINUATION,
              "\\xE2[\\x80-\\x84]" + CONTINUATION,
              "\\xF0\\x9F" + CONTINUATION + "{2}",
              TWO_OR_THREE_BYTES + "{2}"));

  /** Incomplete characters that do not end a Western word, unlike those of "café®" and "IRMÃ". */
  private static final Pattern INCOMPLETE_CHARACTER_IN_WESTERN_TEXT =
      Pattern.compile(
          String.join(
                  "|",
                  "(?:(?<![A-Z]{2})[\\xC2\\xC3]",
                  "[a-z][\\xC4\\xC5]",
                  "\\xE2[\\x80-\\x84]",
                  "\\xF0" + CONTINUATION + "{1,2}",
                  "(?<![A-Za-z])[\\xE0-\\xEF]" + CONTINUATION + ")")
              + "\\z");

  private static final Pattern ANY_MULTI_BYTE_CHARACTER = Pattern.compile("[\\x80-\\xFF]");
  private static final Pattern TWO_CHARACTERS = Pattern.compile(TWO_OR_THREE_BYTES + "{2}");
  private static final Pattern TWO_THREE_BYTE_CHARACTERS =
      Pattern.compile("(?:" + THREE_BYTES + "){2}");

  /** A byte order mark, or alternating zero bytes. */
  private static final Pattern UTF16 =
      Pattern.compile(
          "(?s)(?:\\xFF\\xFE|\\xFE\\xFF).*|(?:[^\\x00]\\x00){2,}+|(?:\\x00[^\\x00]){2,}+");

  private final boolean isWestern;
  private final boolean isUnicode;

  /** The pattern that a valid prefix must contain to be classified as UTF-8. */
  private final Pattern utf8Prefix;

  EncodingDetector(Charset charset) {
    isWestern = WESTERN_CHARSETS.contains(charset.name());
    isUnicode = charset.name().contains("UTF-");
    if (isWestern) {
      utf8Prefix = ANY_MULTI_BYTE_CHARACTER;
    } else {
      boolean isSingleByte = charset.canEncode() && charset.newEncoder().maxBytesPerChar() == 1;
      utf8Prefix = isSingleByte ? TWO_CHARACTERS : TWO_THREE_BYTE_CHARACTERS;
    }
  }

  /**
   * Returns the offset of an incomplete last character, or NOT_FOUND if {@code bytes}, which must
   * be invalid UTF-8, has any other error.
   */
  static int findIncompleteCharacter(byte[] bytes) {
    int offset = (int) Utf8.findFirstInvalid(bytes, 0, bytes.length);
    int length = bytes.length - offset;
    boolean isIncomplete =
        length < 4
            && UTF_8
                .newDecoder()
                .decode(ByteBuffer.wrap(bytes, offset, length), CharBuffer.allocate(length), false)
                .isUnderflow();
    return isIncomplete ? offset : Utf8.NOT_FOUND;
  }

  /** Whether {@code bytes} is UTF-8 that was truncated within a character. */
  boolean isTruncatedUtf8(byte[] bytes) {
    int offset = findIncompleteCharacter(bytes);
    if (offset == Utf8.NOT_FOUND) {
      return false;
    }
    String text = new String(bytes, ISO_8859_1);
    return utf8Prefix.matcher(text).region(0, offset).find()
        || (isWestern
            && INCOMPLETE_CHARACTER_IN_WESTERN_TEXT.matcher(text).find(Math.max(0, offset - 1)));
  }

  /** Whether part of {@code bytes} is multi-byte UTF-8. Always false for a non-Western charset. */
  boolean containsUtf8(byte[] bytes) {
    return isWestern
        && hasContinuationByte(bytes)
        && UTF8_IN_WESTERN_TEXT.matcher(new String(bytes, ISO_8859_1)).find();
  }

  boolean isUtf16(byte[] bytes) {
    return !isUnicode
        && bytes.length >= 2
        && (bytes[0] == 0 || bytes[1] == 0 || (bytes[0] & 0xFF) >= 0xFE)
        && UTF16.matcher(new String(bytes, ISO_8859_1)).matches();
  }

  /** Avoids the pattern for most Western text, whose letters are all above 0xBF. */
  private static boolean hasContinuationByte(byte[] bytes) {
    for (byte value : bytes) {
      if (Utf8.isContinuation(value)) {
        return true;
      }
    }
    return false;
  }
}
