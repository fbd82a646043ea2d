package io.arrowproof.engine.internal.kernel;

import org.jspecify.annotations.Nullable;

/**
 * Kernels that process one 64-bit word per iteration (SWAR). They are the fallback, the reference
 * for the vector kernels, and their implementation for tails and short inputs.
 */
class SwarKernels implements Kernels {
  /**
   * Inner loops use an int index, which the JIT compiler unrolls, so they process one block per
   * call.
   */
  static final int BLOCK_BYTES = 1 << 16;

  @Override
  public String getName() {
    return "word-at-a-time";
  }

  @Override
  public long findAsciiPrefixLength(long address, long length) {
    return SwarUtf8.findAsciiPrefixLength(address, length);
  }

  @Override
  public final boolean isUtf8(@Nullable Object base, long offset, long length) {
    if (base == null) {
      return isUtf8(offset, length);
    }
    long position = offset;
    long end = offset + length;
    while (end - position >= SwarUtf8.MIN_BULK_BYTES) {
      int size = SwarUtf8.findChunkLength(base, position, end, ScratchMemory.CHUNK_BYTES);
      long copyAddress = ScratchMemory.getAddress(ScratchMemory.INPUT);
      Memory.copyBytes(base, position, copyAddress, size);
      if (!isUtf8(copyAddress, size)) {
        return false;
      }
      position += size;
    }
    return SwarUtf8.isValidBytewise(base, position, end);
  }

  boolean isUtf8(long address, long length) {
    return SwarUtf8.isValid(address, length);
  }

  @Override
  public final boolean isNonDecreasing(long address, long valueCount, int width) {
    return increasesByAtLeast(address, valueCount, width, 0);
  }

  @Override
  public final boolean isStrictlyIncreasing(long address, long valueCount, int width) {
    return increasesByAtLeast(address, valueCount, width, 1);
  }

  private boolean increasesByAtLeast(long address, long valueCount, int width, int minIncrement) {
    long byteCount = (valueCount - 1) * width;
    long alignedBytes = byteCount & -Long.BYTES;
    long signBits = 0;
    for (long processedBytes = 0; processedBytes < alignedBytes; processedBytes += BLOCK_BYTES) {
      int length = (int) Math.min(BLOCK_BYTES, alignedBytes - processedBytes);
      signBits |=
          findDecreaseBits(
              address + processedBytes, length, width, minIncrement * SwarMasks.getLowBits(width));
    }
    for (long position = address + alignedBytes;
        position < address + byteCount;
        position += width) {
      long next = Memory.getSignedInteger(position + width, width);
      signBits |= (next | (next - Memory.getSignedInteger(position, width) - minIncrement)) >> 63;
    }
    return (signBits & SwarMasks.getSignBits(width)) == 0;
  }

  /**
   * Sets the sign bit of each lane that is negative or exceeds its predecessor by less than {@code
   * minIncrement}. A borrow between lanes occurs only after a lane that has already failed.
   */
  long findDecreaseBits(long address, int length, int width, long minIncrement) {
    long signBits = 0;
    int position = 0;
    // Unrolled manually: the JIT compiler does not unroll it after profiling many short arrays.
    for (; position + 4 * Long.BYTES <= length; position += 4 * Long.BYTES) {
      long wordAddress = address + position;
      signBits |=
          (getDecreaseBits(wordAddress, width, minIncrement)
                  | getDecreaseBits(wordAddress + 8, width, minIncrement))
              | (getDecreaseBits(wordAddress + 16, width, minIncrement)
                  | getDecreaseBits(wordAddress + 24, width, minIncrement));
    }
    for (; position < length; position += Long.BYTES) {
      signBits |= getDecreaseBits(address + position, width, minIncrement);
    }
    return signBits;
  }

  private static long getDecreaseBits(long wordAddress, int width, long minIncrement) {
    long next = Memory.getLong(wordAddress + width);
    return next | (next - Memory.getLong(wordAddress) - minIncrement);
  }

  @Override
  public final boolean areInUnsignedRange(long address, long valueCount, int width, long max) {
    return areValuesInRange(address, valueCount, width, max, 0);
  }

  @Override
  public final boolean areInSignedRange(long address, long valueCount, int width, long max) {
    return areValuesInRange(address, valueCount, width, max, SwarMasks.getSignBits(width));
  }

  /** Negative lanes whose sign bit is set in {@code signMask} are complemented first. */
  private boolean areValuesInRange(
      long address, long valueCount, int width, long max, long signMask) {
    long byteCount = valueCount * width;
    long alignedBytes = byteCount & -Long.BYTES;
    long bias = SwarMasks.getOverflowBias(width, max);
    int shift = SwarMasks.getSignShift(width);
    long signBits = 0;
    for (long processedBytes = 0; processedBytes < alignedBytes; processedBytes += BLOCK_BYTES) {
      int length = (int) Math.min(BLOCK_BYTES, alignedBytes - processedBytes);
      signBits |=
          signMask == 0
              ? findOverflowBits(address + processedBytes, length, bias)
              : findSignedOverflowBits(address + processedBytes, length, bias, signMask, shift);
    }
    for (long position = address + alignedBytes;
        position < address + byteCount;
        position += width) {
      long value =
          complementNegativeLanes(Memory.getUnsignedInteger(position, width), signMask, shift);
      signBits |= value | (value + bias);
    }
    return (signBits & SwarMasks.getSignBits(width)) == 0;
  }

  long findOverflowBits(long address, int length, long bias) {
    long signBits = 0;
    for (int position = 0; position < length; position += Long.BYTES) {
      long word = Memory.getLong(address + position);
      signBits |= word | (word + bias);
    }
    return signBits;
  }

  long findSignedOverflowBits(long address, int length, long bias, long signMask, int shift) {
    long signBits = 0;
    for (int position = 0; position < length; position += Long.BYTES) {
      signBits |=
          complementNegativeLanes(Memory.getLong(address + position), signMask, shift) + bias;
    }
    return signBits;
  }

  private static long complementNegativeLanes(long word, long signMask, int shift) {
    long negativeLanes = word & signMask;
    return word ^ (negativeLanes | (negativeLanes - (negativeLanes >>> shift)));
  }

  @Override
  public boolean areWideInSignedRange(
      long address, int valueCount, int width, int topWordIndex, long max) {
    long overflowBits = 0;
    long signExtensionErrors = 0;
    long end = address + (long) valueCount * width;
    long topWordAddress = address + (long) topWordIndex * Long.BYTES;
    for (long position = topWordAddress; position < end; position += width) {
      long word = Memory.getLong(position);
      overflowBits |= max - (word ^ word >> 63);
    }
    for (long higherWordAddress = topWordAddress + Long.BYTES;
        higherWordAddress < address + width;
        higherWordAddress += Long.BYTES) {
      for (long position = higherWordAddress; position < end; position += width) {
        signExtensionErrors |=
            Memory.getLong(position) ^ Memory.getLong(position - Long.BYTES) >> 63;
      }
    }
    return overflowBits >= 0 && signExtensionErrors == 0;
  }

  @Override
  public boolean areRangesInBounds(
      long offsetsAddress, long sizesAddress, long rangeCount, int width, long limit) {
    long byteCount = rangeCount * width;
    long alignedBytes = byteCount & -Long.BYTES;
    long bias = SwarMasks.getOverflowBias(width, limit);
    long signBits = 0;
    for (long position = 0; position < alignedBytes; position += Long.BYTES) {
      long offset = Memory.getLong(offsetsAddress + position);
      long size = Memory.getLong(sizesAddress + position);
      signBits |= offset | size | (offset + size) | (offset + size + bias);
    }
    for (long position = alignedBytes; position < byteCount; position += width) {
      long offset = Memory.getSignedInteger(offsetsAddress + position, width);
      long size = Memory.getSignedInteger(sizesAddress + position, width);
      signBits |= (offset | size | (limit - offset - size)) >> 63;
    }
    return (signBits & SwarMasks.getSignBits(width)) == 0;
  }

  @Override
  public int scanInlineViews(long address, int viewCount) {
    long invalidBits = 0;
    long textBits = 0;
    long sizes = 0;
    long allInline = -1;
    for (int position = 0;
        position < viewCount * InlineViews.VIEW_BYTES;
        position += InlineViews.VIEW_BYTES) {
      long lowWord = Memory.getLong(address + position);
      long highWord = Memory.getLong(address + position + Long.BYTES);
      long inlineMask = InlineViews.getInlineMask(lowWord);
      invalidBits |= InlineViews.getPaddingBits(lowWord, highWord) & inlineMask;
      textBits |= (lowWord | highWord) & inlineMask;
      sizes |= lowWord;
      allInline &= inlineMask;
    }
    return InlineViews.toFlags(invalidBits | ((int) sizes >> 31), textBits, ~allInline);
  }

  /**
   * Shared with the vector kernels: JDK 17 has no vector bit count, and the scalar one is as fast.
   */
  @Override
  public final long countSetBits(long address, long bitCount) {
    long setBitCount = 0;
    long wordCount = bitCount / Long.SIZE;
    for (long wordIndex = 0; wordIndex < wordCount; wordIndex++) {
      setBitCount += Long.bitCount(Memory.getLong(address + wordIndex * Long.BYTES));
    }
    for (long bitIndex = wordCount * Long.SIZE; bitIndex < bitCount; bitIndex += Byte.SIZE) {
      int usedBitsMask = (1 << Math.min(Byte.SIZE, bitCount - bitIndex)) - 1;
      setBitCount +=
          Integer.bitCount(Memory.getByte(address + bitIndex / Byte.SIZE) & usedBitsMask);
    }
    return setBitCount;
  }
}
