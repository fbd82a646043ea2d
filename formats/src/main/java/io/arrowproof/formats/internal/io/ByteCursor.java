package io.arrowproof.formats.internal.io;

/** A read position in a page, block or stream, over a padded buffer. */
public class ByteCursor {
  protected byte[] bytes;
  protected int position;
  protected int end;

  public ByteCursor(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.position = offset;
    this.end = offset + length;
  }

  /** Returns the buffer. Call it after {@link #consumeBytes}, which may replace the buffer. */
  public final byte[] getBytes() {
    return bytes;
  }

  public final int getPosition() {
    return position;
  }

  public final int getRemainingByteCount() {
    return end - position;
  }

  public final ByteCursor copyCursor() {
    return new ByteCursor(bytes, position, getRemainingByteCount());
  }

  /** Advances by {@code byteCount} and returns the previous offset, or throws if fewer remain. */
  public final int consumeBytes(long byteCount) {
    if (byteCount < 0 || byteCount > getRemainingByteCount()) {
      refillBuffer(byteCount);
    }
    position += (int) byteCount;
    return position - (int) byteCount;
  }

  /** Loads input until {@code byteCount} bytes remain, or throws. */
  protected void refillBuffer(long byteCount) {
    throw FormatErrors.createPageError(
        "the decoder needs %d bytes at offset %d, but %d remain"
            .formatted(byteCount, position, getRemainingByteCount()));
  }

  /** Consumes {@code byteCount} bytes and returns a cursor over them. */
  public final ByteCursor readSlice(long byteCount) {
    int offset = consumeBytes(byteCount);
    return new ByteCursor(bytes, offset, (int) byteCount);
  }

  /** Consumes a four-byte length and that many bytes, and returns a cursor over those bytes. */
  public final ByteCursor readLengthPrefixedSlice() {
    return readSlice(readInt());
  }

  public final int readByte() {
    int offset = consumeBytes(1);
    return bytes[offset] & 0xFF;
  }

  public final int readInt() {
    int offset = consumeBytes(Integer.BYTES);
    return ByteArrays.getInt(bytes, offset);
  }

  public final long readLong() {
    int offset = consumeBytes(Long.BYTES);
    return ByteArrays.getLong(bytes, offset);
  }

  public final long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int nextByte = readByte();
      value |= (long) (nextByte & 0x7F) << shift;
      if (nextByte < 0x80) {
        return value;
      }
    }
    throw FormatErrors.createPageError(
        "the varint that ends at offset " + position + " is longer than 10 bytes");
  }

  public final long readZigZag() {
    return decodeZigZag(readVarint());
  }

  public static long decodeZigZag(long value) {
    return (value >>> 1) ^ -(value & 1);
  }
}
