package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import io.arrowproof.engine.internal.kernel.ScratchMemory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates the UTF-8 of string views that are in bounds. Views can overlap, so reading each value
 * could take quadratic time. Once the cost exceeds that of scanning the data buffers, each buffer
 * is validated entirely, and a value then only needs to start and end on a character boundary.
 */
final class ViewUtf8Validator {
  /** The read limit is this multiple of the data size, plus BASE_READ_LIMIT_BYTES. */
  private static final int MAX_REREAD_COUNT = 16;

  private static final long BASE_READ_LIMIT_BYTES = 1L << 30;

  /** The overhead of validating one value separately, in equivalent bytes of bulk validation. */
  private static final int BYTES_PER_CALL = 1024;

  private final ViewReader views;

  private final long dataBytes;
  private long bytesRead;
  private long callCount;
  private boolean @Nullable [] validBuffers;

  ViewUtf8Validator(ViewReader views) {
    this.views = views;

    long totalBytes = 0;
    for (long size : views.dataSizes) {
      totalBytes += size;
    }
    this.dataBytes = totalBytes;
  }

  /**
   * Sizes and padding are ASCII, so a block of inline views is valid if and only if each value is.
   */
  boolean areInlineViewsValid(long blockAddress, int viewCount) {
    return StringArrayValidator.checkValue(blockAddress, (long) viewCount * InlineViews.VIEW_BYTES)
        == null;
  }

  /** Like {@link #areInlineViewsValid}, on a copy of the block without its out-of-line views. */
  boolean areInlineViewsOfMixedBlockValid(long blockAddress, int viewCount) {
    long copyAddress = ScratchMemory.getAddress(ScratchMemory.INPUT);
    long writeAddress = copyAddress;
    for (int byteOffset = 0;
        byteOffset < viewCount * InlineViews.VIEW_BYTES;
        byteOffset += InlineViews.VIEW_BYTES) {
      long lowWord = Memory.getLong(blockAddress + byteOffset);
      Memory.putLong(writeAddress, lowWord);
      Memory.putLong(
          writeAddress + Long.BYTES, Memory.getLong(blockAddress + byteOffset + Long.BYTES));
      writeAddress += InlineViews.getInlineMask(lowWord) & InlineViews.VIEW_BYTES;
    }
    return StringArrayValidator.checkValue(copyAddress, writeAddress - copyAddress) == null;
  }

  /** Whether [start, end) is ASCII. Always false once scanning entire buffers is cheaper. */
  boolean isAscii(long start, long end) {
    if (isBufferScanCheaper()) {
      return false;
    }
    long asciiLength = Kernels.ACTIVE.findAsciiPrefixLength(start, end - start);
    bytesRead += asciiLength == end - start ? asciiLength : 0;
    return asciiLength == end - start;
  }

  @Nullable Code checkValue(long viewAddress) {
    long start = views.getValueAddress(viewAddress);
    int size = ViewReader.getSize(viewAddress);
    return size <= InlineViews.MAX_SIZE
        ? StringArrayValidator.checkValue(start, size)
        : checkValue(ViewReader.getBufferIndex(viewAddress), start, start + size);
  }

  @Nullable Code checkValue(int bufferIndex, long start, long end) {
    if (isEntireBufferValid(bufferIndex)) {
      long bufferEnd = views.dataAddresses[bufferIndex] + views.dataSizes[bufferIndex];
      return Utf8.isContinuation(Memory.getByte(start))
              || (end < bufferEnd && Utf8.isContinuation(Memory.getByte(end)))
          ? Code.INVALID_UTF8
          : null;
    }
    bytesRead += end - start;
    callCount++;
    return isReadLimitExceeded() ? null : StringArrayValidator.checkValue(start, end - start);
  }

  boolean isEntireBufferValid(int bufferIndex) {
    return isBufferScanCheaper() && getValidBuffers()[bufferIndex];
  }

  /** The factor 2 ensures that values which fill their buffers sequentially are read only once. */
  private boolean isBufferScanCheaper() {
    return bytesRead + BYTES_PER_CALL * callCount > 2 * dataBytes;
  }

  private boolean[] getValidBuffers() {
    if (validBuffers == null) {
      validBuffers = new boolean[views.dataSizes.length];
      for (int i = 0; i < validBuffers.length; i++) {
        validBuffers[i] =
            StringArrayValidator.checkValue(views.dataAddresses[i], views.dataSizes[i]) == null;
      }
    }
    return validBuffers;
  }

  private boolean isReadLimitExceeded() {
    return bytesRead > getReadLimitBytes(dataBytes);
  }

  static long getReadLimitBytes(long dataBytes) {
    return MAX_REREAD_COUNT * dataBytes + BASE_READ_LIMIT_BYTES;
  }

  void reportExceededReadLimit(List<ArrayViolation> violations) {
    if (isReadLimitExceeded()) {
      violations.add(createReadLimitViolation());
    }
  }

  static ArrayViolation createReadLimitViolation() {
    return ArrayViolation.of(
        Code.LIMIT_EXCEEDED,
        "expected overlapping views of a buffer with invalid text to total at most "
            + MAX_REREAD_COUNT
            + " times its size but found more");
  }
}
