package io.arrowproof.formats.text;

import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.io.ByteArrays;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;

/**
 * Validates text in a fixed buffer, independent of line length. LF, CRLF and CR each end a line.
 */
final class LineValidator {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_UTF8_SEQUENCE_BYTES = 4;
  private static final int MAX_CARRY_OVER_BYTES = 256;
  private static final long BYTE_BROADCAST = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7F * BYTE_BROADCAST;

  private final byte[] buffer = new byte[BUFFER_BYTES + ByteArrays.PADDING];
  private final Map<StringConstraint, InvalidRowCounter> lineCounters =
      new EnumMap<>(StringConstraint.class);
  private final CharsetEvidence charsetEvidence = new CharsetEvidence();
  private long lineIndex;

  /** The number of bytes of the current line that precede the buffer. */
  private long lineOffset;

  LineValidator(FileAuditContext context) {
    for (StringConstraint constraint :
        CheckTable.getStringConstraints(context.getScope().level())) {
      if (!context.isIgnored(constraint.code(), null)) {
        lineCounters.put(constraint, context.createRowCounter(constraint.code(), null));
      }
    }
  }

  /** Validates all of {@code text}, and returns its line count. */
  long validateLines(InputStream text) throws IOException {
    try {
      int byteCount = text.readNBytes(buffer, 0, BUFFER_BYTES);
      charsetEvidence.setHeader(
          Arrays.copyOf(buffer, Math.min(byteCount, CharsetEvidence.HEADER_BYTES)));
      while (byteCount == BUFFER_BYTES) {
        int endOffset = findSplitOffset();
        validateBuffer(endOffset);
        int carryOverBytes = byteCount - endOffset;
        System.arraycopy(buffer, endOffset, buffer, 0, carryOverBytes);
        byteCount =
            carryOverBytes + text.readNBytes(buffer, carryOverBytes, BUFFER_BYTES - carryOverBytes);
      }
      validateBuffer(byteCount);
      return lineIndex + (lineOffset > 0 ? 1 : 0);
    } finally {
      setHints();
    }
  }

  /** Spark's readers substitute U+FFFD while decoding, so the fix must precede any SQL function. */
  private void setHints() {
    lineCounters.forEach((constraint, counter) -> {
      if (constraint == StringConstraint.VALID_UTF8) {
        counter.setHint(charsetEvidence.getInvalidUtf8Hint());
      } else if (constraint == StringConstraint.NO_NUL_CHARACTER) {
        counter.setHint(charsetEvidence.getWideCharsetHint());
      }
    });
  }

  /** Returns an offset near the end of the full buffer that splits no character and no CRLF. */
  private int findSplitOffset() {
    // A split before an ASCII byte also preserves the characters of a double-encoded sequence.
    for (int endOffset = BUFFER_BYTES - 1;
        endOffset >= BUFFER_BYTES - MAX_CARRY_OVER_BYTES;
        endOffset--) {
      if (buffer[endOffset] >= 0) {
        return buffer[endOffset] == '\n' && buffer[endOffset - 1] == '\r'
            ? endOffset - 1
            : endOffset;
      }
    }
    for (int endOffset = BUFFER_BYTES - 1;
        endOffset >= BUFFER_BYTES - MAX_UTF8_SEQUENCE_BYTES;
        endOffset--) {
      if (!Utf8.isContinuation(buffer[endOffset])) {
        return endOffset;
      }
    }
    return BUFFER_BYTES - 1;
  }

  private void validateBuffer(int byteCount) {
    if (isBufferValid(byteCount)) {
      lineIndex += countLineEnds(byteCount);
      int lineStart = byteCount;
      while (lineStart > 0 && !isLineEnd(buffer[lineStart - 1])) {
        lineStart--;
      }
      lineOffset = lineStart == 0 ? lineOffset + byteCount : byteCount - lineStart;
      return;
    }
    int startOffset = 0;
    for (int offset = 0; offset < byteCount; offset++) {
      if (isLineEnd(buffer[offset])) {
        validateLine(startOffset, offset - startOffset);
        offset +=
            buffer[offset] == '\r' && offset + 1 < byteCount && buffer[offset + 1] == '\n' ? 1 : 0;
        startOffset = offset + 1;
        lineOffset = 0;
        lineIndex++;
      }
    }
    validateLine(startOffset, byteCount - startOffset);
    lineOffset += byteCount - startOffset;
  }

  private boolean isBufferValid(int byteCount) {
    return lineCounters.keySet().stream()
        .allMatch(constraint -> constraint.findViolation(buffer, 0, byteCount) == Utf8.NOT_FOUND);
  }

  /** Counts the line ends in a valid buffer, and records whether it has a non-ASCII character. */
  private long countLineEnds(int byteCount) {
    long lineEndCount = 0;
    long allBits = 0;
    int offset = 0;
    for (; offset < byteCount - Long.BYTES; offset += Long.BYTES) {
      long word = ByteArrays.getLong(buffer, offset);
      allBits |= word;
      long loneCarriageReturns =
          matchBytes(word, '\r') & ~matchBytes(ByteArrays.getLong(buffer, offset + 1), '\n');
      lineEndCount += Long.bitCount(matchBytes(word, '\n') | loneCarriageReturns);
    }
    for (; offset < byteCount; offset++) {
      boolean startsCrlf =
          buffer[offset] == '\r' && offset + 1 < byteCount && buffer[offset + 1] == '\n';
      lineEndCount += isLineEnd(buffer[offset]) && !startsCrlf ? 1 : 0;
      allBits |= buffer[offset];
    }
    if ((allBits & ~LOW_BITS) != 0) {
      charsetEvidence.addMultibyteUtf8();
    }
    return lineEndCount;
  }

  /**
   * Sets the high bit of each byte of {@code word} that equals {@code target}, and no other bit.
   */
  private static long matchBytes(long word, char target) {
    long difference = word ^ (target * BYTE_BROADCAST);
    return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
  }

  private static boolean isLineEnd(byte value) {
    return value == '\n' || value == '\r';
  }

  private void validateLine(int startOffset, int length) {
    charsetEvidence.addLine(buffer, startOffset, length);
    lineCounters.forEach((constraint, counter) -> {
      long offset = constraint.findViolation(buffer, startOffset, length);
      if (offset != Utf8.NOT_FOUND) {
        counter.addRow(lineIndex, counter.isEmpty() ? formatMessage(constraint, offset) : "");
      }
    });
  }

  private String formatMessage(StringConstraint constraint, long offset) {
    String charset = charsetEvidence.findByteOrderMark();
    return constraint == StringConstraint.VALID_UTF8 && charset != null
        ? "expected UTF-8 but found the byte-order mark of " + charset + " at the start of line 1"
        : constraint.formatMessage(lineOffset + offset) + " of line " + (lineIndex + 1);
  }
}
