package io.arrowproof.engine.internal.kernel;

/** Constants and bit operations for string and binary views with inline values. */
public final class InlineViews {
  public static final int VIEW_BYTES = 16;

  /** The maximum size of an inline value. */
  public static final int MAX_SIZE = 12;

  /** The maximum number of views per kernel call. */
  public static final int MAX_VIEW_COUNT = ScratchMemory.CHUNK_BYTES / VIEW_BYTES;

  /** Kernel flag: a size is negative, or the padding after an inline value is not zero. */
  public static final int INVALID = 1;

  /** Kernel flag: an inline value is not ASCII. */
  public static final int NON_ASCII = 2;

  /** Kernel flag: a value is stored in a data buffer. */
  public static final int OUT_OF_LINE = 4;

  /** Indexed by size: the bits of a view's two words that must be zero. */
  private static final long[] LOW_PADDING = new long[16];

  private static final long[] HIGH_PADDING = new long[16];

  static {
    for (int size = 0; size < MAX_SIZE; size++) {
      LOW_PADDING[size] = size < 4 ? -1L << ((size + 4) * Byte.SIZE) : 0;
      HIGH_PADDING[size] = -1L << (Math.max(0, size - 4) * Byte.SIZE);
    }
  }

  private InlineViews() {}

  /** Returns the bits that are set in the padding of an inline view's two words. */
  public static long getPaddingBits(long lowWord, long highWord) {
    int size = (int) lowWord & 0xF;
    return (lowWord & LOW_PADDING[size]) | (highWord & HIGH_PADDING[size]);
  }

  /** Returns all ones if the view that starts with {@code lowWord} is inline; otherwise zero. */
  public static long getInlineMask(long lowWord) {
    return ((lowWord & 0xFFFFFFFFL) - MAX_SIZE - 1) >> 63;
  }

  /**
   * Branch-free, because the first use of a never-taken branch would deoptimize the compiled loop.
   */
  static int toFlags(long invalidBits, long textBits, long outOfLineBits) {
    return INVALID * isNonZero(invalidBits)
        | NON_ASCII * isNonZero(textBits & SwarMasks.NON_ASCII)
        | OUT_OF_LINE * isNonZero(outOfLineBits);
  }

  private static int isNonZero(long bits) {
    return (int) ((bits | -bits) >>> 63);
  }
}
