package io.arrowproof.formats.parquet;

import java.util.HashMap;
import java.util.Map;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/**
 * Parses parquet-java's Thrift structs from an array. Unlike parquet-java's own entry points, it
 * rejects a declared size that exceeds the remaining bytes. Binary fields are views of the array.
 */
final class BoundedThriftReader extends TTransport {
  static final int MALFORMED = -1;

  private final byte[] bytes;
  private final int end;
  private int position;

  private BoundedThriftReader(byte[] bytes, int startOffset, int length) {
    this.bytes = bytes;
    this.position = startOffset;
    this.end = startOffset + length;
  }

  /** Fills {@code struct}, and returns the number of bytes consumed, or {@link #MALFORMED}. */
  static int tryParseStruct(TBase<?, ?> struct, byte[] bytes, int startOffset, int length) {
    try {
      BoundedThriftReader transport = new BoundedThriftReader(bytes, startOffset, length);
      readStruct(struct, new TCompactProtocol(transport, length, length));
      return transport.position - startOffset;
    } catch (TException e) {
      return MALFORMED;
    }
  }

  /** Fills a footer or column index, and returns its NaN counts by chunk or page ordinal. */
  static Map<Integer, Long> parseWithNanCounts(
      TBase<?, ?> struct, byte[] bytes, int startOffset, int length) throws TException {
    Map<Integer, Long> nanCounts = new HashMap<>();
    BoundedThriftReader transport = new BoundedThriftReader(bytes, startOffset, length);
    readStruct(struct, new NanCountProtocol(transport, length, struct, nanCounts));
    return nanCounts;
  }

  private static void readStruct(TBase<?, ?> struct, TCompactProtocol protocol) throws TException {
    try {
      struct.read(protocol);
    } catch (RuntimeException | StackOverflowError e) {
      throw new TException(e);
    }
  }

  @Override
  public int read(byte[] target, int offset, int length) throws TTransportException {
    checkReadBytesAvailable(length);
    System.arraycopy(bytes, position, target, offset, length);
    position += length;
    return length;
  }

  @Override
  public void checkReadBytesAvailable(long byteCount) throws TTransportException {
    if (byteCount > end - position) {
      throw new TTransportException(TTransportException.END_OF_FILE);
    }
  }

  @Override
  public byte[] getBuffer() {
    return bytes;
  }

  @Override
  public int getBufferPosition() {
    return position;
  }

  @Override
  public int getBytesRemainingInBuffer() {
    return end - position;
  }

  @Override
  public void consumeBuffer(int byteCount) {
    position += byteCount;
  }

  @Override
  public TConfiguration getConfiguration() {
    return TConfiguration.DEFAULT;
  }

  @Override
  public void updateKnownMessageSize(long size) {}

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void open() {}

  @Override
  public void close() {}

  @Override
  public void write(byte[] source, int offset, int length) {
    throw new UnsupportedOperationException("BoundedThriftReader is read-only");
  }
}
