package io.arrowproof.engine.internal.kernel;

import static io.arrowproof.engine.internal.kernel.Species.INTS;
import static io.arrowproof.engine.internal.kernel.Species.LONGS;
import static io.arrowproof.engine.internal.kernel.Species.VECTOR_BYTES;
import static io.arrowproof.engine.internal.kernel.VectorLoadHandles.LOAD_LONGS;
import static jdk.incubator.vector.VectorOperators.AND;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;

/**
 * Vector API versions of the loops of {@link SwarKernels}. Two rules, here and in {@link
 * VectorUtf8}, prevent vectors from being allocated. First, a loop calls no helper method, only
 * constant handles, which are always inlined. Second, an accumulator is the argument of its update,
 * never the receiver: after the JDK's methods have been deoptimized a few times, the JIT compiler
 * stops speculating on a receiver's class. A benchmark with {@code -XX:PerMethodTrapLimit=0}
 * reproduces that state.
 */
final class VectorLoops {
  /** Indexed by words per value and top word index: all ones in the lanes of the top word. */
  private static final long[][][] TOP_WORD_MASKS = new long[5][4][LONGS.length()];

  /**
   * Indexed in the same way: all ones in the lanes whose next word must be their sign extension.
   */
  private static final long[][][] SIGN_EXTENSION_MASKS = new long[5][4][LONGS.length()];

  static {
    for (int words = 2; words <= 4; words += 2) {
      for (int topWordIndex = 0; topWordIndex < words; topWordIndex++) {
        for (int lane = 0; lane < LONGS.length(); lane++) {
          TOP_WORD_MASKS[words][topWordIndex][lane] = lane % words == topWordIndex ? -1 : 0;
          SIGN_EXTENSION_MASKS[words][topWordIndex][lane] =
              lane % words >= topWordIndex && lane % words < words - 1 ? -1 : 0;
        }
      }
    }
  }

  private VectorLoops() {}

  static long findDecreaseBits(long address, int size, int width, long minIncrement)
      throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    LongVector signBits = LongVector.zero(LONGS);
    for (int byteOffset = 0; byteOffset < size; byteOffset += VECTOR_BYTES) {
      LongVector nextWords = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset + width);
      LongVector words = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset);
      signBits = nextWords.or(nextWords.sub(words).sub(minIncrement)).or(signBits);
    }
    return signBits.reduceLanes(OR);
  }

  static long findOverflowBits(long address, int size, long bias) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    LongVector signBits = LongVector.zero(LONGS);
    for (int byteOffset = 0; byteOffset < size; byteOffset += VECTOR_BYTES) {
      LongVector words = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset);
      signBits = words.or(words.add(bias)).or(signBits);
    }
    return signBits.reduceLanes(OR);
  }

  static long findSignedOverflowBits(long address, int size, long bias, long signMask, int shift)
      throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    LongVector signBits = LongVector.zero(LONGS);
    for (int byteOffset = 0; byteOffset < size; byteOffset += VECTOR_BYTES) {
      LongVector words = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset);
      LongVector negativeLanes = words.and(signMask);
      LongVector complementMask =
          negativeLanes.or(negativeLanes.sub(negativeLanes.lanewise(LSHR, shift)));
      signBits = words.lanewise(XOR, complementMask).add(bias).or(signBits);
    }
    return signBits.reduceLanes(OR);
  }

  static long findWideOverflowBits(
      long address, int size, int wordsPerValue, int topWordIndex, long max) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    LongVector limit = LongVector.broadcast(LONGS, max);
    LongVector overflowBits = LongVector.zero(LONGS);
    LongVector signExtensionErrors = LongVector.zero(LONGS);
    for (int byteOffset = 0; byteOffset < size; byteOffset += VECTOR_BYTES) {
      LongVector word = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset);
      LongVector nextWord = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset + Long.BYTES);
      overflowBits = limit.sub(word.lanewise(XOR, word.lanewise(ASHR, 63))).or(overflowBits);
      signExtensionErrors = nextWord.lanewise(XOR, word.lanewise(ASHR, 63)).or(signExtensionErrors);
    }
    LongVector topWordMask =
        LongVector.fromArray(LONGS, TOP_WORD_MASKS[wordsPerValue][topWordIndex], 0);
    LongVector signExtensionMask =
        LongVector.fromArray(LONGS, SIGN_EXTENSION_MASKS[wordsPerValue][topWordIndex], 0);
    return overflowBits
        .and(topWordMask)
        .and(Long.MIN_VALUE)
        .or(signExtensionErrors.and(signExtensionMask))
        .reduceLanes(OR);
  }

  /** Loads two vectors per iteration, and separates the views' low and high words. */
  static int scanInlineViews(long address, int length) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    LongVector oddLaneMask = LongVector.fromArray(LONGS, TOP_WORD_MASKS[2][1], 0);
    LongVector minOutOfLineSize = LongVector.broadcast(LONGS, InlineViews.MAX_SIZE + 1);
    IntVector minOutOfLineSizeAsInts = (IntVector) minOutOfLineSize.reinterpretShape(INTS, 0);
    LongVector padding = LongVector.zero(LONGS);
    LongVector textBits = LongVector.zero(LONGS);
    LongVector sizes = LongVector.zero(LONGS);
    LongVector allInline = LongVector.broadcast(LONGS, -1);
    for (int byteOffset = 0; byteOffset < length; byteOffset += 2 * VECTOR_BYTES) {
      LongVector evenLow = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset);
      LongVector evenHigh = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset + Long.BYTES);
      LongVector oddLow =
          (LongVector) LOAD_LONGS.invokeExact(window, byteOffset + VECTOR_BYTES - Long.BYTES);
      LongVector oddHigh = (LongVector) LOAD_LONGS.invokeExact(window, byteOffset + VECTOR_BYTES);
      LongVector low = evenLow.bitwiseBlend(oddLow, oddLaneMask);
      LongVector high = evenHigh.bitwiseBlend(oddHigh, oddLaneMask);
      // AVX2 has min and max instructions for ints, but not for longs.
      IntVector size = (IntVector) low.and(0xFFFFFFFFL).reinterpretShape(INTS, 0);
      IntVector cappedSize = size.min(minOutOfLineSizeAsInts);
      // Shifting out the value's bytes leaves the padding. Java cannot shift by 64 or more, so the
      // shift is done in two halves.
      IntVector halfBits = cappedSize.lanewise(LSHL, 2);
      LongVector lowHalf = (LongVector) halfBits.reinterpretShape(LONGS, 0);
      LongVector highHalf =
          (LongVector) halfBits.sub(Integer.SIZE / 2).max(0).reinterpretShape(LONGS, 0);
      LongVector lowPadding =
          low.lanewise(LSHR, Integer.SIZE).lanewise(LSHR, lowHalf).lanewise(LSHR, lowHalf);
      padding = high.lanewise(LSHR, highHalf).lanewise(LSHR, highHalf).or(lowPadding).or(padding);
      // Zero for an out-of-line view; otherwise a small negative number, so each byte's high bit is
      // set.
      LongVector inlineMask =
          ((LongVector) cappedSize.reinterpretShape(LONGS, 0)).sub(minOutOfLineSize);
      textBits = low.or(high).and(inlineMask).or(textBits);
      sizes = low.or(sizes);
      allInline = inlineMask.and(allInline);
    }
    long invalidBits = padding.reduceLanes(OR) | (int) sizes.reduceLanes(OR) >> 31;
    return InlineViews.toFlags(
        invalidBits, textBits.reduceLanes(OR), ~allInline.reduceLanes(AND) >> 63);
  }
}
