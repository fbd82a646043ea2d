package io.arrowproof.formats.internal.io;

import java.io.IOException;

/** A reused, padded buffer over part of a file, which coalesces small reads. */
public final class ReadAheadBuffer {
  private final RandomAccessInput input;
  private final int readAheadSize;
  private byte[] bytes = new byte[ByteArrays.PADDING];
  private long start;
  private int size;

  public ReadAheadBuffer(RandomAccessInput input, int readAheadSize) {
    this.input = input;
    this.readAheadSize = readAheadSize;
  }

  /** Returns the buffer, which the next {@link #loadRange} may replace. */
  public byte[] getBytes() {
    return bytes;
  }

  /** Returns the number of buffered bytes from {@code position}, which must be loaded. */
  public int getAvailableByteCount(long position) {
    return (int) (start + size - position);
  }

  /**
   * Loads {@code length} bytes at {@code position}, and returns their offset in {@link #getBytes}.
   *
   * @param readAheadLimit the file offset at which read-ahead stops
   */
  public int loadRange(long position, int length, long readAheadLimit) throws IOException {
    boolean startsInBuffer = position >= start && position <= start + size;
    int retainedByteCount = startsInBuffer ? getAvailableByteCount(position) : 0;
    if (startsInBuffer && retainedByteCount >= length) {
      return (int) (position - start);
    }
    int newSize = (int) Math.max(length, Math.min(readAheadSize, readAheadLimit - position));
    byte[] target = ByteArrays.ensureCapacity(bytes, newSize);
    System.arraycopy(bytes, size - retainedByteCount, target, 0, retainedByteCount);
    bytes = target;
    start = position;
    size = retainedByteCount;
    input.readFully(
        position + retainedByteCount, target, retainedByteCount, newSize - retainedByteCount);
    size = newSize;
    return 0;
  }
}
