package io.arrowproof.formats.json;

import static io.arrowproof.formats.internal.records.ByteScanner.broadcastByte;
import static io.arrowproof.formats.internal.records.ByteScanner.getFirstMatchIndex;
import static io.arrowproof.formats.internal.records.ByteScanner.matchBytesLessThan;
import static io.arrowproof.formats.internal.records.ByteScanner.matchEqualBytes;
import static io.arrowproof.formats.internal.records.ByteScanner.skipDigits;

import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.KeyHashSet;
import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.records.LineBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the lines of standard JSON that are provably valid, without allocating. It creates no
 * findings: {@link JsonRecordValidator} validates each line that it does not accept.
 *
 * <p>Each {@code skip} method returns the index after the accepted text, or {@link #REJECTED}. None
 * reads past a line end by more than the buffer's padding. A null field means any JSON.
 */
final class JsonFastPath {
  static final int REJECTED = -1;

  // These limits are lower than Jackson's StreamReadConstraints.
  private static final int MAX_DEPTH = 64;
  private static final int MAX_NUMBER_BYTES = 100;
  private static final int MAX_KEY_BYTES = 1000;
  private static final int MAX_STRING_BYTES = 1 << 20;

  private static final long QUOTE_PATTERN = broadcastByte('"');
  private static final long BACKSLASH_PATTERN = broadcastByte('\\');
  private static final long SPACE_PATTERN = broadcastByte(' ');
  private static final int NULL_BYTES = 0x6C6C756E;
  private static final int TRUE_BYTES = 0x65757274;
  private static final int FALSE_SUFFIX_BYTES = 0x65736C61;

  private final @Nullable JsonField root;
  private final boolean acceptsUnicodeEscapes;
  private final KeyHashSet[] keysByDepth = new KeyHashSet[MAX_DEPTH];
  private byte[] bytes = {};

  /** {@code acceptsUnicodeEscapes} must be false if string constraints apply to escaped text. */
  JsonFastPath(@Nullable JsonField root, boolean acceptsUnicodeEscapes) {
    this.root = root;
    this.acceptsUnicodeEscapes = acceptsUnicodeEscapes;
    Arrays.setAll(keysByDepth, depth -> new KeyHashSet());
  }

  /** Returns the index of the line end if the line at {@code start} is one valid object. */
  int skipLine(byte[] buffer, int start) {
    bytes = buffer;
    int index = skipSpaces(start);
    index = buffer[index] == '{' ? skipObject(root, index + 1, 0) : REJECTED;
    if (index == REJECTED) {
      return REJECTED;
    }
    index = skipSpaces(index);
    return LineBuffer.isLineEnd(buffer[index]) ? index : REJECTED;
  }

  private int skipValue(@Nullable JsonField field, int start, int depth) {
    byte[] buffer = bytes;
    byte firstByte = buffer[start];
    boolean acceptsAnyValue = field == null || field.isUnrestricted;
    if (firstByte == '"') {
      int end = skipString(start + 1);
      return end == REJECTED
              || field == null
              || acceptsAnyValue
              || isValidString(field, start + 1, end - 1)
          ? end
          : REJECTED;
    }
    if (firstByte <= '9') {
      int end = skipNumber(start);
      return end == REJECTED || field == null || acceptsAnyValue || isValidNumber(field, start, end)
          ? end
          : REJECTED;
    }
    return skipOtherValue(
        acceptsAnyValue ? null : field, field == null || field.isNullable, start, depth);
  }

  private int skipOtherValue(@Nullable JsonField field, boolean isNullable, int start, int depth) {
    Kind kind = field == null ? null : field.kind;
    return switch (bytes[start]) {
      case '{' ->
          depth + 1 < MAX_DEPTH && (kind == null || kind == Kind.STRUCT || isStringMap(field))
              ? skipObject(field, start + 1, depth + 1)
              : REJECTED;
      case '[' ->
          depth + 1 < MAX_DEPTH && (kind == null || kind == Kind.LIST)
              ? skipArray(field == null ? null : field.children[0], start + 1, depth + 1)
              : REJECTED;
      case 'n' ->
          isNullable && ByteArrays.getInt(bytes, start) == NULL_BYTES ? start + 4 : REJECTED;
      case 't' ->
          (kind == null || kind == Kind.BOOLEAN) && ByteArrays.getInt(bytes, start) == TRUE_BYTES
              ? start + 4
              : REJECTED;
      case 'f' ->
          (kind == null || kind == Kind.BOOLEAN)
                  && ByteArrays.getInt(bytes, start + 1) == FALSE_SUFFIX_BYTES
              ? start + 5
              : REJECTED;
      default -> REJECTED;
    };
  }

  private static boolean isStringMap(@Nullable JsonField field) {
    return field != null
        && field.kind == Kind.MAP
        && field.children[0].kind == Kind.STRING
        && field.children[0].isUnrestricted;
  }

  private boolean isValidString(JsonField field, int start, int end) {
    return switch (field.kind) {
      case STRING, DECIMAL, DATE, TIMESTAMP, TIMESTAMP_NTZ ->
          field.stringSyntax.isCanonical(bytes, start, end);
      default -> false;
    };
  }

  private boolean isValidNumber(JsonField field, int start, int end) {
    return switch (field.kind) {
      case INTEGER, FLOAT, DECIMAL -> field.numberSyntax.isCanonical(bytes, start, end);
      default -> false;
    };
  }

  private int skipObject(@Nullable JsonField field, int start, int depth) {
    return field != null && field.kind == Kind.STRUCT
        ? skipStruct(field, start, depth)
        : skipMap(field == null ? null : field.children[1], start, depth);
  }

  private int skipStruct(JsonField struct, int start, int depth) {
    byte[] buffer = bytes;
    long objectId = struct.startObject();
    int index = skipSpaces(start);
    int requiredKeyCount = 0;
    boolean hasUnknownKey = false;
    JsonField previousField = null;
    boolean hasNext = buffer[index] != '}';
    while (hasNext) {
      if (buffer[index++] != '"') {
        return REJECTED;
      }
      JsonField child =
          previousField == null ? struct.predictedFirstChild : previousField.predictedNextSibling;
      int keyEnd = child == null ? REJECTED : child.matchKey(buffer, index);
      if (keyEnd == REJECTED) {
        keyEnd = skipKey(index);
        child = keyEnd == REJECTED ? null : struct.findChildByHash(buffer, index, keyEnd - 1);
        if (keyEnd == REJECTED || (child != null && child.matchKey(buffer, index) == REJECTED)) {
          return REJECTED;
        }
        if (child == null) {
          if (!addKey(index, keyEnd - 1, depth, !hasUnknownKey)) {
            return REJECTED;
          }
          hasUnknownKey = true;
          struct.hasUnknownKey = true;
        } else if (previousField == null) {
          struct.predictedFirstChild = child;
        } else {
          previousField.predictedNextSibling = child;
        }
      }
      if (child != null) {
        if (child.lastObjectId == objectId) {
          return REJECTED;
        }
        child.lastObjectId = objectId;
        requiredKeyCount += child.isKeyRequired ? 1 : 0;
        previousField = child;
      }
      index = skipMemberValue(child, keyEnd, depth);
      if (index == REJECTED) {
        return REJECTED;
      }
      hasNext = buffer[index] == ',';
      index = hasNext ? skipSpaces(index + 1) : index;
    }
    return buffer[index] == '}' && requiredKeyCount == struct.requiredKeyCount
        ? index + 1
        : REJECTED;
  }

  private int skipMap(@Nullable JsonField valueField, int start, int depth) {
    int index = skipSpaces(start);
    boolean isFirstKey = true;
    boolean hasNext = bytes[index] != '}';
    while (hasNext) {
      int keyEnd = bytes[index] == '"' ? skipKey(index + 1) : REJECTED;
      if (keyEnd == REJECTED || !addKey(index + 1, keyEnd - 1, depth, isFirstKey)) {
        return REJECTED;
      }
      isFirstKey = false;
      index = skipMemberValue(valueField, keyEnd, depth);
      if (index == REJECTED) {
        return REJECTED;
      }
      hasNext = bytes[index] == ',';
      index = hasNext ? skipSpaces(index + 1) : index;
    }
    return bytes[index] == '}' ? index + 1 : REJECTED;
  }

  /** Returns false if the object at {@code depth} may already have the key in [start, end). */
  private boolean addKey(int start, int end, int depth, boolean isFirstKey) {
    KeyHashSet keys = keysByDepth[depth];
    if (isFirstKey) {
      keys.clear();
    }
    return keys.add(KeyHashes.of(bytes, start, end - start));
  }

  /** Skips a colon and a value, with the spaces around them. */
  private int skipMemberValue(@Nullable JsonField field, int start, int depth) {
    int index = skipSpaces(start);
    if (bytes[index] != ':') {
      return REJECTED;
    }
    index = skipValue(field, skipSpaces(index + 1), depth);
    return index == REJECTED ? REJECTED : skipSpaces(index);
  }

  private int skipArray(@Nullable JsonField element, int start, int depth) {
    int index = skipSpaces(start);
    boolean hasNext = bytes[index] != ']';
    while (hasNext) {
      index = skipValue(element, index, depth);
      if (index == REJECTED) {
        return REJECTED;
      }
      index = skipSpaces(index);
      hasNext = bytes[index] == ',';
      index = hasNext ? skipSpaces(index + 1) : index;
    }
    return bytes[index] == ']' ? index + 1 : REJECTED;
  }

  /** Rejects a key with an escape, since different bytes could then be the same key. */
  private int skipKey(int start) {
    int index = findSpecialByte(start);
    return bytes[index] == '"' && index - start <= MAX_KEY_BYTES ? index + 1 : REJECTED;
  }

  private int skipString(int start) {
    int index = findSpecialByte(start);
    while (bytes[index] == '\\') {
      index = skipEscape(index + 1);
      if (index == REJECTED) {
        return REJECTED;
      }
      index = findSpecialByte(index);
    }
    return bytes[index] == '"' && index - start <= MAX_STRING_BYTES ? index + 1 : REJECTED;
  }

  /** Returns the index of the next quote, backslash or control character. */
  private int findSpecialByte(int start) {
    byte[] buffer = bytes;
    int index = start;
    while (true) {
      long word = ByteArrays.getLong(buffer, index);
      long matchMask =
          matchEqualBytes(word, QUOTE_PATTERN)
              | matchEqualBytes(word, BACKSLASH_PATTERN)
              | matchBytesLessThan(word, SPACE_PATTERN);
      if (matchMask != 0) {
        return index + getFirstMatchIndex(matchMask);
      }
      index += Long.BYTES;
    }
  }

  private int skipEscape(int start) {
    if (bytes[start] != 'u') {
      return "\"\\/bfnrt".indexOf(bytes[start]) >= 0 ? start + 1 : REJECTED;
    }
    int codeUnit = acceptsUnicodeEscapes ? readHexCodeUnit(start + 1) : -1;
    if (codeUnit < 0 || !Character.isSurrogate((char) codeUnit)) {
      return codeUnit < 0 ? REJECTED : start + 5;
    }
    return Character.isHighSurrogate((char) codeUnit)
            && bytes[start + 5] == '\\'
            && bytes[start + 6] == 'u'
            && Character.isLowSurrogate((char) Math.max(0, readHexCodeUnit(start + 7)))
        ? start + 11
        : REJECTED;
  }

  /** Returns a negative number unless the four bytes at {@code start} are hexadecimal digits. */
  private int readHexCodeUnit(int start) {
    int codeUnit = 0;
    for (int index = start; index < start + 4; index++) {
      codeUnit = (codeUnit << 4) | Character.digit(bytes[index], 16);
    }
    return codeUnit;
  }

  private int skipNumber(int start) {
    byte[] buffer = bytes;
    int digitsStart = buffer[start] == '-' ? start + 1 : start;
    int index = skipDigits(buffer, digitsStart);
    if (index == digitsStart || (buffer[digitsStart] == '0' && index > digitsStart + 1)) {
      return REJECTED;
    }
    if (buffer[index] == '.') {
      digitsStart = index + 1;
      index = skipDigits(buffer, digitsStart);
    }
    if (index > digitsStart && (buffer[index] | 0x20) == 'e') {
      digitsStart = index + (buffer[index + 1] == '-' || buffer[index + 1] == '+' ? 2 : 1);
      index = skipDigits(buffer, digitsStart);
    }
    return index > digitsStart && index - start <= MAX_NUMBER_BYTES ? index : REJECTED;
  }

  private int skipSpaces(int start) {
    int index = start;
    while (bytes[index] == ' ') {
      index++;
    }
    return index;
  }
}
