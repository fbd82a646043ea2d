package io.arrowproof.formats.avro;

import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;

/** A cursor over the current decompressed block. */
final class BlockCursor extends ByteCursor {
  private long zeroByteValueCount;

  BlockCursor() {
    super(new byte[0], 0, 0);
  }

  void setBuffer(byte[] buffer, int length) {
    bytes = buffer;
    position = 0;
    end = length;
  }

  /**
   * Nulls and empty records are encoded in zero bytes, so the file size does not bound their count.
   */
  void addZeroByteValues(int valueCount) {
    zeroByteValueCount += valueCount;
    FileLimits.checkLimit(
        zeroByteValueCount, FileLimits.MAX_ENTRY_COUNT, "values encoded in zero bytes");
  }
}
