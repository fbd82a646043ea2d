package io.arrowproof.formats.internal.io;

import io.arrowproof.engine.Code;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Records a storage failure, which a format library could rethrow as a decoding error, and rejects
 * out-of-bounds reads before they are sent to the storage.
 */
public final class FailureTrackingInput implements RandomAccessInput {
  private final RandomAccessInput delegate;
  private final long fileLength;
  private @Nullable Exception failure;

  public FailureTrackingInput(RandomAccessInput delegate, long fileLength) {
    this.delegate = delegate;
    this.fileLength = fileLength;
  }

  public @Nullable Exception getFailure() {
    return failure;
  }

  public long getLength() {
    return fileLength;
  }

  @Override
  public void readFully(long position, byte[] target, int offset, int length) throws IOException {
    if (position < 0 || length < 0 || position > fileLength - length) {
      throw new CorruptFileException(
          Code.FOOTER_CORRUPT,
          "the metadata references %d bytes at offset %d, but the file length is %d"
              .formatted(length, position, fileLength));
    }
    try {
      delegate.readFully(position, target, offset, length);
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw e;
    }
  }
}
