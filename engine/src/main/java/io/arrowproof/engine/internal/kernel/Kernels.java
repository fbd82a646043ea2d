package io.arrowproof.engine.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * The hot loops. They only detect a violation, which a scalar pass then locates. They do not check
 * bounds, and they ignore validity bitmaps. Each {@code width} is in bytes.
 */
public interface Kernels {
  /** The fastest kernels that this JVM can run. */
  Kernels ACTIVE = KernelLoader.loadKernels();

  /** Returns a name for logs and status output, such as "vector (512 bits)". */
  String getName();

  /**
   * Returns the length of an ASCII prefix, not necessarily the longest. It equals {@code length} if
   * and only if all bytes are ASCII.
   */
  long findAsciiPrefixLength(long address, long length);

  /** Whether the bytes, as one value, are valid UTF-8. */
  boolean isUtf8(@Nullable Object base, long offset, long length);

  /** Whether {@code valueCount} integers are non-decreasing. The first must be non-negative. */
  boolean isNonDecreasing(long address, long valueCount, int width);

  /** Whether {@code valueCount} integers strictly increase. The first must be non-negative. */
  boolean isStrictlyIncreasing(long address, long valueCount, int width);

  /** Whether {@code valueCount} signed integers are all in [0, max]. */
  boolean areInUnsignedRange(long address, long valueCount, int width, long max);

  /** Whether {@code valueCount} signed integers are all in [~max, max]. */
  boolean areInSignedRange(long address, long valueCount, int width, long max);

  /**
   * Whether, in each of {@code valueCount} integers of 16 or 32 bytes, the 64-bit word at {@code
   * topWordIndex} is in [~max, max] and the higher words are its sign extension.
   */
  boolean areWideInSignedRange(long address, int valueCount, int width, int topWordIndex, long max);

  /**
   * Whether all offsets and sizes of 4 or 8 bytes are non-negative, and no sum exceeds {@code
   * limit}.
   */
  boolean areRangesInBounds(
      long offsetsAddress, long sizesAddress, long rangeCount, int width, long limit);

  /** Returns the {@link InlineViews} flags of {@code viewCount} views, at most MAX_VIEW_COUNT. */
  int scanInlineViews(long address, int viewCount);

  long countSetBits(long address, long bitCount);
}
