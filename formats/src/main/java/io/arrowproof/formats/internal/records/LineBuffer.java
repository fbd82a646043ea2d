package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.io.ByteArrays;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;

/**
 * Buffers complete lines of UTF-8 text, without its byte-order mark. The byte before {@link
 * #getLimit()} is always a line end, and padding follows it, so a scanner needs no bounds checks.
 */
public final class LineBuffer {
  /** The maximum size of a record. */
  public static final int MAX_RECORD_BYTES = 64 << 20;

  /** Small enough for the L2 cache. Also the size of the sample for option inference. */
  static final int CHUNK_BYTES = 256 << 10;

  /** A record exceeds {@link #MAX_RECORD_BYTES}. */
  public static final class RecordTooLongException extends RuntimeException {
    RecordTooLongException() {
      super("the record exceeds " + MAX_RECORD_BYTES + " bytes", null, false, false);
    }
  }

  private final InputStream input;
  private final List<StringConstraint> constraints;
  private final boolean isSample;
  private byte[] bytes;
  private int position;
  private int limit;
  private int size;
  private long discardedByteCount;
  private long lineIndex;
  private boolean isInputExhausted;
  private boolean hasAppendedLineEnd;
  private boolean hasStringViolation;
  private boolean isIncomplete;

  /**
   * @param sizeHint the expected size of the text, to avoid a large buffer for a small file
   * @param isSample whether to stop after the records that start in the first chunk
   */
  LineBuffer(
      InputStream input, long sizeHint, List<StringConstraint> constraints, boolean isSample) {
    this.input = input;
    this.constraints = constraints;
    this.isSample = isSample;
    this.bytes = new byte[(int) Math.min(CHUNK_BYTES, sizeHint + 4) + 2 * ByteArrays.PADDING];
  }

  /** Whether a line starts at the position. Loads more lines if necessary. */
  public boolean hasNextLine() throws IOException {
    if (isSample && getOffset() >= CHUNK_BYTES) {
      isIncomplete = true;
      return false;
    }
    return position < limit || loadMoreLines();
  }

  /**
   * Advances the limit by at least one line, or returns false at the end of the text. Retains the
   * bytes from {@code position}, but can move them and replace the array.
   */
  public boolean loadMoreLines() throws IOException {
    System.arraycopy(bytes, position, bytes, 0, size - position);
    discardedByteCount += position;
    size -= position;
    limit -= position;
    position = 0;
    int previousLimit = limit;
    while (limit == previousLimit && !isInputExhausted) {
      readChunk();
    }
    if (discardedByteCount == 0 && previousLimit == 0 && limit > 3 && hasByteOrderMark()) {
      position = 3;
    }
    for (StringConstraint constraint : constraints) {
      hasStringViolation =
          hasStringViolation
              || constraint.findViolation(bytes, previousLimit, limit - previousLimit)
                  != Utf8.NOT_FOUND;
    }
    return limit > previousLimit;
  }

  private void readChunk() throws IOException {
    int capacity = bytes.length - 2 * ByteArrays.PADDING;
    // Doubling keeps the cost of rescanning a long record linear.
    if (size > capacity / 2) {
      if (size >= MAX_RECORD_BYTES) {
        throw new RecordTooLongException();
      }
      capacity = Math.min(MAX_RECORD_BYTES, Math.max(CHUNK_BYTES, 2 * capacity));
      bytes = Arrays.copyOf(bytes, capacity + 2 * ByteArrays.PADDING);
    }
    size += input.readNBytes(bytes, size, capacity - size);
    if (size < capacity) {
      isInputExhausted = true;
      if (size > limit && !isLineEnd(bytes[size - 1])) {
        bytes[size++] = '\n';
        hasAppendedLineEnd = true;
      }
      // A stale LF must not follow a final CR.
      bytes[size] = 0;
      limit = size;
      return;
    }
    // A final CR may be the first half of a CRLF.
    int end = bytes[size - 1] == '\r' ? size - 1 : size;
    while (end > limit && !isLineEnd(bytes[end - 1])) {
      end--;
    }
    limit = end;
  }

  private boolean hasByteOrderMark() {
    return ByteArrays.hasMagic(bytes, 0, "\357\273\277");
  }

  public static boolean isLineEnd(byte value) {
    return value == '\n' || value == '\r';
  }

  /** Returns the index of the first line end at or after {@code start}. */
  public int findLineEnd(int start) {
    int index = start;
    while (!isLineEnd(bytes[index])) {
      index++;
    }
    return index;
  }

  /**
   * Moves the position past the line end at {@code lineEnd}, which ends {@code lineCount} lines.
   */
  public void advancePastLineEnd(int lineEnd, int lineCount) {
    position = lineEnd + (bytes[lineEnd] == '\r' && bytes[lineEnd + 1] == '\n' ? 2 : 1);
    lineIndex += lineCount;
  }

  /** Whether the line end at {@code index} was appended because the text ends without one. */
  public boolean isAppendedLineEnd(int index) {
    return hasAppendedLineEnd && index == size - 1;
  }

  public byte[] getBytes() {
    return bytes;
  }

  public int getPosition() {
    return position;
  }

  public int getLimit() {
    return limit;
  }

  /** Returns the index of the line at the position, from 0. */
  public long getLineIndex() {
    return lineIndex;
  }

  /** Returns the offset of the position in the text. */
  public long getOffset() {
    return discardedByteCount + position;
  }

  /** Whether a loaded line violates one of the string constraints. */
  boolean hasStringViolation() {
    return hasStringViolation;
  }

  /** Whether this is a sample that stopped before the end of the text. */
  boolean isIncomplete() {
    return isIncomplete;
  }
}
