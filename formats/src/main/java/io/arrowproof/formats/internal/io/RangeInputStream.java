package io.arrowproof.formats.internal.io;

import java.io.IOException;
import java.io.InputStream;

/** A buffered stream over a byte range of a file. Closing it does not close the file. */
public final class RangeInputStream extends InputStream {
  private final ReadAheadBuffer buffer;
  private final long end;
  private long position;
  private boolean readPastEnd;

  public RangeInputStream(RandomAccessInput input, long start, long end) {
    this.buffer = new ReadAheadBuffer(input, 1 << 20);
    this.position = start;
    this.end = end;
  }

  /** Returns the file offset of the next byte. */
  public long getPosition() {
    return position;
  }

  /** Whether a read was attempted at the end of the range. */
  public boolean wasReadPastEnd() {
    return readPastEnd;
  }

  @Override
  public int read() throws IOException {
    if (position >= end) {
      readPastEnd = true;
      return -1;
    }
    int bufferOffset = buffer.loadRange(position++, 1, end);
    return buffer.getBytes()[bufferOffset] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (position >= end) {
      readPastEnd |= length > 0;
      return length == 0 ? 0 : -1;
    }
    int bufferOffset = buffer.loadRange(position, 1, end);
    int byteCount =
        (int) Math.min(Math.min(length, buffer.getAvailableByteCount(position)), end - position);
    System.arraycopy(buffer.getBytes(), bufferOffset, target, offset, byteCount);
    position += byteCount;
    return byteCount;
  }

  @Override
  public long skip(long byteCount) {
    long skippedByteCount = Math.max(0, Math.min(byteCount, end - position));
    position += skippedByteCount;
    return skippedByteCount;
  }

  @Override
  public int available() {
    return (int) Math.min(end - position, Integer.MAX_VALUE);
  }
}
