package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Memory;
import org.jspecify.annotations.Nullable;

/** The fast path for the views of a block whose values are stored in data buffers. */
final class OutOfLineViewValidator {
  private static final int MAX_SPAN_PER_BYTE = 8;
  private static final int PROBE_VIEW_COUNT = 16;

  private static final short[] ALL_VIEW_OFFSETS = new short[InlineViews.MAX_VIEW_COUNT];

  static {
    for (int view = 0; view < ALL_VIEW_OFFSETS.length; view++) {
      ALL_VIEW_OFFSETS[view] = (short) (view * InlineViews.VIEW_BYTES);
    }
  }

  private final ViewReader views;
  private final @Nullable ViewUtf8Validator utf8Validator;

  private final short[] outOfLineOffsets;

  /** The byte offset in the block of each view to validate. */
  private short[] viewOffsets = ALL_VIEW_OFFSETS;

  /** The minimum start offset, maximum end offset and total size of the last run's values. */
  private long spanStart;

  private long spanEnd;
  private long runBytes;

  OutOfLineViewValidator(
      ViewReader views, @Nullable ViewUtf8Validator utf8Validator, long rowCount) {
    this.views = views;
    this.utf8Validator = utf8Validator;
    this.outOfLineOffsets = new short[(int) Math.min(InlineViews.MAX_VIEW_COUNT, rowCount)];
  }

  /** Whether all views of the block are out of line and valid. Requires no earlier pass. */
  boolean areAllOutOfLineAndValid(long blockAddress, int viewCount) {
    viewOffsets = ALL_VIEW_OFFSETS;
    return startsWithOutOfLineViews(blockAddress, Math.min(viewCount, PROBE_VIEW_COUNT))
        && areRunsValid(blockAddress, viewCount);
  }

  /** Whether the out-of-line views of the block are valid. All sizes must be non-negative. */
  boolean areViewsValid(long blockAddress, int viewCount) {
    viewOffsets = outOfLineOffsets;
    return areRunsValid(blockAddress, collectOutOfLineViews(blockAddress, viewCount));
  }

  private static boolean startsWithOutOfLineViews(long blockAddress, int viewCount) {
    for (int viewIndex = 0; viewIndex < viewCount; viewIndex++) {
      if (ViewReader.getSize(blockAddress + ALL_VIEW_OFFSETS[viewIndex]) <= InlineViews.MAX_SIZE) {
        return false;
      }
    }
    return true;
  }

  /**
   * Writers fill data buffers sequentially, so views are processed in runs with one buffer index.
   */
  private boolean areRunsValid(long blockAddress, int viewCount) {
    int runStart = 0;
    while (runStart < viewCount) {
      int bufferIndex = ViewReader.getBufferIndex(blockAddress + viewOffsets[runStart]);
      if (bufferIndex < 0 || bufferIndex >= views.dataSizes.length) {
        return false;
      }
      int runEnd = findValidRunEnd(blockAddress, runStart, viewCount, bufferIndex);
      if (runEnd == runStart
          || (utf8Validator != null
              && !isRunValidUtf8(utf8Validator, blockAddress, runStart, runEnd, bufferIndex))) {
        return false;
      }
      runStart = runEnd;
    }
    return true;
  }

  /** Branch-free, because the sizes are unpredictable. */
  private int collectOutOfLineViews(long blockAddress, int viewCount) {
    short[] offsets = viewOffsets;
    int outOfLineCount = 0;
    for (int viewOffset = 0;
        viewOffset < viewCount * InlineViews.VIEW_BYTES;
        viewOffset += InlineViews.VIEW_BYTES) {
      offsets[outOfLineCount] = (short) viewOffset;
      outOfLineCount +=
          (InlineViews.MAX_SIZE - ViewReader.getSize(blockAddress + viewOffset)) >>> 31;
    }
    return outOfLineCount;
  }

  /** Returns the end of the run of views that are within this buffer and match their prefixes. */
  private int findValidRunEnd(long blockAddress, int runStart, int viewCount, int bufferIndex) {
    short[] viewOffsets = this.viewOffsets;
    long dataAddress = views.dataAddresses[bufferIndex];
    long dataSize = views.dataSizes[bufferIndex];
    long minOffset = dataSize;
    long maxEnd = 0;
    long totalBytes = 0;
    int viewIndex = runStart;
    for (; viewIndex < viewCount; viewIndex++) {
      long viewAddress = blockAddress + viewOffsets[viewIndex];
      long offset = ViewReader.getOffset(viewAddress);
      long size = ViewReader.getSize(viewAddress);
      if (ViewReader.getBufferIndex(viewAddress) != bufferIndex
          || size <= InlineViews.MAX_SIZE
          || offset < 0
          || offset + size > dataSize
          || Memory.getInt(dataAddress + offset) != ViewReader.getPrefix(viewAddress)) {
        break;
      }
      minOffset = Math.min(minOffset, offset);
      maxEnd = Math.max(maxEnd, offset + size);
      totalBytes += size;
    }
    spanStart = minOffset;
    spanEnd = maxEnd;
    runBytes = totalBytes;
    return viewIndex;
  }

  /** Values within MAX_SPAN_PER_BYTE are validated as one span, including the gaps. */
  private boolean isRunValidUtf8(
      ViewUtf8Validator utf8Validator,
      long blockAddress,
      int runStart,
      int runEnd,
      int bufferIndex) {
    long dataAddress = views.dataAddresses[bufferIndex];
    if (utf8Validator.isEntireBufferValid(bufferIndex)) {
      return areViewsOnCharacterBoundaries(
          blockAddress, runStart, runEnd, dataAddress, views.dataSizes[bufferIndex]);
    }
    if (spanEnd - spanStart <= MAX_SPAN_PER_BYTE * runBytes) {
      if (utf8Validator.isAscii(dataAddress + spanStart, dataAddress + spanEnd)) {
        return true;
      }
      if (utf8Validator.checkValue(bufferIndex, dataAddress + spanStart, dataAddress + spanEnd)
          == null) {
        return areViewsOnCharacterBoundaries(blockAddress, runStart, runEnd, dataAddress, spanEnd);
      }
    }
    for (int i = runStart; i < runEnd; i++) {
      if (utf8Validator.checkValue(blockAddress + viewOffsets[i]) != null) {
        return false;
      }
    }
    return true;
  }

  private boolean areViewsOnCharacterBoundaries(
      long blockAddress, int runStart, int runEnd, long dataAddress, long textEnd) {
    for (int i = runStart; i < runEnd; i++) {
      long viewAddress = blockAddress + viewOffsets[i];
      long end = (long) ViewReader.getOffset(viewAddress) + ViewReader.getSize(viewAddress);
      if (Utf8.isContinuation((byte) ViewReader.getPrefix(viewAddress))
          || (end < textEnd && Utf8.isContinuation(Memory.getByte(dataAddress + end)))) {
        return false;
      }
    }
    return true;
  }
}
