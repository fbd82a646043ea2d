package io.arrowproof.formats.text;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.formats.internal.io.CorruptFileException;
import io.arrowproof.formats.internal.io.RangeInputStream;
import io.arrowproof.formats.internal.io.StreamCodec;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Decompresses a file, and converts the codec's exceptions to findings. */
final class DecompressedTextStream extends InputStream {
  private final StreamCodec codec;
  private final RangeInputStream fileStream;
  private final InputStream textStream;

  DecompressedTextStream(StreamCodec codec, RangeInputStream fileStream) {
    this.codec = codec;
    this.fileStream = fileStream;
    try {
      this.textStream = codec.openDecompressor(fileStream);
    } catch (IOException | RuntimeException e) {
      throw wrapReadError(e);
    }
  }

  @Override
  public int read() {
    byte[] target = new byte[1];
    return read(target, 0, 1) < 0 ? -1 : target[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    try {
      int byteCount = textStream.readNBytes(target, offset, length);
      return byteCount == 0 && length > 0 ? -1 : byteCount;
    } catch (IOException | RuntimeException e) {
      throw wrapReadError(e);
    }
  }

  private InvalidDataException wrapReadError(Exception error) {
    InvalidDataException decodeError = codec.wrapError(error);
    boolean isTruncated = error instanceof EOFException || fileStream.wasReadPastEnd();
    return isTruncated && decodeError instanceof CorruptFileException
        ? new CorruptFileException(
            Code.FILE_TRUNCATED,
            "the %s stream is incomplete at offset %d".formatted(codec, fileStream.getPosition()))
        : decodeError;
  }

  @Override
  public void close() throws IOException {
    textStream.close();
  }
}
