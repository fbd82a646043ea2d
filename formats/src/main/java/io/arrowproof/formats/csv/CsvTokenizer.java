package io.arrowproof.formats.csv;

import static io.arrowproof.formats.internal.records.ByteScanner.broadcastByte;
import static io.arrowproof.formats.internal.records.ByteScanner.getFirstMatchIndex;
import static io.arrowproof.formats.internal.records.ByteScanner.matchBytesLessThan;
import static io.arrowproof.formats.internal.records.ByteScanner.matchEqualBytes;
import static io.arrowproof.formats.internal.records.LineBuffer.isLineEnd;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds the fields of one record in a buffer of complete lines, without copying them. It accepts
 * the quoting that Spark parses unchanged, and reports the quoting that needs error recovery.
 */
final class CsvTokenizer {
  /** Spark's default maxColumns. */
  static final int MAX_FIELD_COUNT = 20_480;

  enum Status {
    COMPLETE,
    /** The line, or with multiLine the buffer, ends inside a quoted field. */
    UNCLOSED_QUOTE,
    /** A byte other than a delimiter or a line end follows a closing quote. */
    UNESCAPED_QUOTE,
    TOO_MANY_FIELDS
  }

  /** Compares unequal to every byte. */
  private static final int NO_CHARACTER = 0x100;

  private static final long LINE_END_LIMIT_PATTERN = broadcastByte('\r' + 1);

  private final byte[] delimiter;
  private final byte delimiterByte;
  private final int delimiterLength;
  private final int quote;
  private final int escape;
  private final long delimiterPattern;
  private final long quotePattern;
  private final long escapePattern;
  private final boolean isMultiLine;
  private final boolean trimsStart;
  private final boolean trimsEnd;

  private byte[] bytes = {};
  private int[] fieldStarts = new int[64];
  private int[] fieldEnds = new int[64];
  private int fieldCount;
  private int recordStart;
  private int recordEnd;
  private int lineCount;
  private Status status = Status.COMPLETE;

  CsvTokenizer(ReaderOptions options) {
    delimiter = options.getDelimiter().getBytes(UTF_8);
    delimiterByte = delimiter[0];
    delimiterLength = delimiter.length;
    quote = getCharacter(options, ReaderOption.QUOTE);
    escape = getCharacter(options, ReaderOption.ESCAPE);
    delimiterPattern = broadcastByte(delimiterByte);
    quotePattern = broadcastByte(quote);
    escapePattern = broadcastByte(escape);
    isMultiLine = options.isEnabled(ReaderOption.MULTI_LINE);
    trimsStart = options.isEnabled(ReaderOption.IGNORE_LEADING_WHITESPACE);
    trimsEnd = options.isEnabled(ReaderOption.IGNORE_TRAILING_WHITESPACE);
  }

  private static int getCharacter(ReaderOptions options, ReaderOption key) {
    String value = options.get(key);
    return value.isEmpty() || value.equals("\0") ? NO_CHARACTER : value.charAt(0);
  }

  /** Tokenizes the record at {@code start}. A line end must precede {@code limit}. */
  Status tokenizeRecord(byte[] buffer, int start, int limit) {
    bytes = buffer;
    recordStart = start;
    lineCount = 1;
    status = Status.COMPLETE;
    int index = start;
    int parsedFieldCount = 0;
    while (true) {
      if (parsedFieldCount == fieldStarts.length && !growFieldArrays()) {
        index = stopAtLineEnd(index, Status.TOO_MANY_FIELDS);
        break;
      }
      if (trimsStart) {
        index = skipWhitespace(index);
      }
      int fieldStart = index;
      long word = ByteArrays.getLong(buffer, index);
      if ((byte) word == quote) {
        fieldStarts[parsedFieldCount] = index + 1;
        index = readQuotedField(buffer, index + 1, limit, parsedFieldCount++);
        if (buffer[index] != delimiterByte) {
          break;
        }
      } else {
        long delimiterMask = matchEqualBytes(word, delimiterPattern);
        long matchMask = delimiterMask | matchBytesLessThan(word, LINE_END_LIMIT_PATTERN);
        while (matchMask == 0) {
          index += Long.BYTES;
          word = ByteArrays.getLong(buffer, index);
          delimiterMask = matchEqualBytes(word, delimiterPattern);
          matchMask = delimiterMask | matchBytesLessThan(word, LINE_END_LIMIT_PATTERN);
        }
        index += getFirstMatchIndex(matchMask);
        boolean isDelimiter =
            delimiterLength == 1 && (Long.lowestOneBit(matchMask) & delimiterMask) != 0;
        if (!isDelimiter) {
          index = findFieldEnd(index);
          isDelimiter = buffer[index] == delimiterByte;
        }
        fieldStarts[parsedFieldCount] = fieldStart;
        fieldEnds[parsedFieldCount++] = trimsEnd ? trimEnd(fieldStart, index) : index;
        if (!isDelimiter) {
          break;
        }
      }
      index += delimiterLength;
    }
    fieldCount = parsedFieldCount;
    recordEnd = index;
    return status;
  }

  /** Returns the index of the next delimiter or line end. */
  private int findFieldEnd(int start) {
    int index = start;
    while (!isLineEnd(bytes[index]) && !isDelimiter(index)) {
      index++;
    }
    return index;
  }

  /** Returns the index of the delimiter or line end after the field, or of an error's line end. */
  private int readQuotedField(byte[] buffer, int start, int limit, int fieldIndex) {
    int index = start;
    while (true) {
      long word = ByteArrays.getLong(buffer, index);
      long matchMask =
          matchEqualBytes(word, quotePattern)
              | matchEqualBytes(word, escapePattern)
              | matchBytesLessThan(word, LINE_END_LIMIT_PATTERN);
      if (matchMask == 0) {
        index += Long.BYTES;
        continue;
      }
      index += getFirstMatchIndex(matchMask);
      byte value = buffer[index];
      byte nextValue = buffer[index + 1];
      if (value == quote
          && nextValue == delimiterByte
          && delimiterLength == 1
          && nextValue != escape) {
        fieldEnds[fieldIndex] = index;
        return index + 1;
      } else if (value == escape && (nextValue == quote || nextValue == escape)) {
        index += 2;
      } else if (value == quote) {
        fieldEnds[fieldIndex] = index;
        return findEndAfterQuote(index + 1);
      } else if (isLineEnd(value)) {
        int nextLineStart = index + (value == '\r' && nextValue == '\n' ? 2 : 1);
        if (!isMultiLine || nextLineStart == limit) {
          fieldEnds[fieldIndex] = index;
          status = Status.UNCLOSED_QUOTE;
          return index;
        }
        lineCount++;
        index = nextLineStart;
      } else {
        index++;
      }
    }
  }

  private int findEndAfterQuote(int start) {
    int index = isDelimiter(start) ? start : skipWhitespace(start);
    return isDelimiter(index) || isLineEnd(bytes[index])
        ? index
        : stopAtLineEnd(index, Status.UNESCAPED_QUOTE);
  }

  private int stopAtLineEnd(int start, Status error) {
    status = error;
    int index = start;
    while (!isLineEnd(bytes[index])) {
      index++;
    }
    return index;
  }

  private boolean isDelimiter(int index) {
    return bytes[index] == delimiterByte
        && (delimiterLength == 1
            || (index + delimiterLength <= bytes.length
                && Arrays.equals(
                    bytes, index, index + delimiterLength, delimiter, 0, delimiterLength)));
  }

  private int skipWhitespace(int start) {
    int index = start;
    while (isWhitespace(bytes[index]) && !isDelimiter(index)) {
      index++;
    }
    return index;
  }

  private int trimEnd(int start, int end) {
    int index = end;
    while (index > start && isWhitespace(bytes[index - 1])) {
      index--;
    }
    return index;
  }

  private static boolean isWhitespace(byte value) {
    return value == ' ' || value == '\t';
  }

  private boolean growFieldArrays() {
    if (fieldStarts.length == MAX_FIELD_COUNT) {
      return false;
    }
    fieldStarts = Arrays.copyOf(fieldStarts, Math.min(MAX_FIELD_COUNT, 2 * fieldStarts.length));
    fieldEnds = Arrays.copyOf(fieldEnds, fieldStarts.length);
    return true;
  }

  int getFieldCount() {
    return fieldCount;
  }

  /** Returns the index of the line end that ends the record. */
  int getRecordEnd() {
    return recordEnd;
  }

  /** Returns the number of lines that the record spans. */
  int getLineCount() {
    return lineCount;
  }

  boolean isQuoted(int fieldIndex) {
    return fieldStarts[fieldIndex] > recordStart && bytes[fieldStarts[fieldIndex] - 1] == quote;
  }

  /** Returns the start of a field's contents, whose escapes are not resolved. */
  int getFieldStart(int fieldIndex) {
    return fieldStarts[fieldIndex];
  }

  int getFieldEnd(int fieldIndex) {
    return fieldEnds[fieldIndex];
  }

  /** Decodes a field, and resolves its escapes. */
  String getFieldText(int fieldIndex) {
    int start = getFieldStart(fieldIndex);
    int end = fieldEnds[fieldIndex];
    if (!isQuoted(fieldIndex)) {
      return new String(bytes, start, end - start, UTF_8);
    }
    byte[] unescapedBytes = new byte[end - start];
    int length = 0;
    int index = start;
    while (index < end) {
      if (bytes[index] == escape && (bytes[index + 1] == quote || bytes[index + 1] == escape)) {
        index++;
      }
      unescapedBytes[length++] = bytes[index++];
    }
    return new String(unescapedBytes, 0, length, UTF_8);
  }

  List<String> getFieldTexts() {
    List<String> texts = new ArrayList<>(fieldCount);
    for (int i = 0; i < fieldCount; i++) {
      texts.add(getFieldText(i));
    }
    return texts;
  }

  /** Whether the record consists only of delimiters. */
  boolean hasOnlyDelimiters() {
    return recordEnd - recordStart == (fieldCount - 1) * delimiterLength;
  }

  /** Whether a quote follows the whitespace at the start of an unquoted field. */
  boolean hasIndentedQuote() {
    for (int i = 0; i < fieldCount; i++) {
      if (!isQuoted(i) && bytes[skipWhitespace(fieldStarts[i])] == quote) {
        return true;
      }
    }
    return false;
  }
}
