package io.arrowproof.formats.internal.io;

import io.arrowproof.engine.Code;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * Decodes Hadoop's LZ4 and Snappy framing: a block's uncompressed size, then its chunks, each
 * prefixed by its compressed size. Hadoop's decoder is not used because it treats truncation as the
 * end of the stream.
 */
final class HadoopBlockInputStream extends InputStream {
  private final DataInputStream in;
  private final boolean isSnappy;
  private final BlockDecompressor decompressor = new BlockDecompressor();
  private int remainingBlockBytes;
  private int position;
  private int size;

  /** {@code in.available()} must be 0 only at the end of the stream. */
  HadoopBlockInputStream(InputStream in, boolean isSnappy) {
    this.in = new DataInputStream(in);
    this.isSnappy = isSnappy;
  }

  @Override
  public int read() throws IOException {
    return fillBuffer() ? decompressor.getOutput()[position++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (!fillBuffer()) {
      return -1;
    }
    int byteCount = Math.min(length, size - position);
    System.arraycopy(decompressor.getOutput(), position, target, offset, byteCount);
    position += byteCount;
    return byteCount;
  }

  private boolean fillBuffer() throws IOException {
    while (position == size) {
      if (remainingBlockBytes > 0) {
        readChunk();
      } else if (remainingBlockBytes < 0) {
        throw new CorruptFileException(
            Code.PAGE_CORRUPT,
            "the chunks of a block exceed its declared size by "
                + -(long) remainingBlockBytes
                + " bytes");
      } else if (in.available() == 0) {
        return false;
      } else {
        remainingBlockBytes = in.readInt();
      }
    }
    return true;
  }

  private void readChunk() throws IOException {
    int length = in.readInt();
    if (length <= 0 || length > in.available()) {
      throw new EOFException(
          "Chunk length " + length + " exceeds the " + in.available() + " remaining bytes");
    }
    byte[] chunk =
        in.readNBytes(
            FileLimits.checkLimit(length, FileLimits.MAX_BLOCK_BYTES, "bytes in a block"));
    size =
        isSnappy
            ? decompressor.decompressSnappy(chunk, 0, length)
            : decompressor.decompressLz4(chunk, 0, length, remainingBlockBytes);
    position = 0;
    remainingBlockBytes -= size;
  }

  @Override
  public void close() {
    decompressor.close();
  }
}
