package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;

/** The maximum sizes of a message, which are checked before it is read. */
final class IpcLimits {
  private static final long MAX_METADATA_BYTES = 256L << 20;
  private static final long MAX_BATCH_BYTES = 8L << 30;

  private IpcLimits() {}

  static void checkMetadataSize(long byteCount) {
    checkSize(byteCount, MAX_METADATA_BYTES, "metadata");
  }

  /** Applies to the stored body, and to the total size of its uncompressed buffers. */
  static void checkBatchSize(long byteCount) {
    checkSize(byteCount, MAX_BATCH_BYTES, "a batch");
  }

  private static void checkSize(long byteCount, long limit, String description) {
    if (byteCount > limit) {
      throw new InvalidDataException(
          Code.LIMIT_EXCEEDED,
          "expected " + description + " of at most " + limit + " bytes but found " + byteCount);
    }
  }
}
