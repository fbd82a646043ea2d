package io.arrowproof.engine.internal.kernel;

import static io.arrowproof.engine.internal.kernel.InlineViews.VIEW_BYTES;
import static io.arrowproof.engine.internal.kernel.Species.VECTOR_BYTES;

import java.util.Objects;

/** Processes full vectors with the vector loops, and the remainder with the SWAR kernels. */
final class VectorKernels extends SwarKernels {
  /** Below this length, the SWAR loops are faster than setting up a vector loop. */
  private static final int MIN_VECTOR_INPUT_BYTES = 256;

  /** The length of the prefix that is tested before TWO_BYTE_UTF8_LOOP is selected. */
  private static final int PROBE_BYTES = 128;

  /** The maximum number of bytes that are read again when the loop for two-byte text fails. */
  private static final int TEXT_BLOCK_BYTES = 16 * 1024;

  /** Long enough to contain CONTEXT_BYTES after it is shortened to a character boundary. */
  private static final int HEAD_BYTES = 2 * VectorUtf8.CONTEXT_BYTES;

  private static final VectorLoop ASCII_LOOP = VectorUtf8::findAsciiPrefixLength;
  private static final VectorLoop TWO_BYTE_UTF8_LOOP = VectorUtf8::findTwoByteErrors;
  private static final VectorLoop UTF8_LOOP = VectorUtf8::findErrors;
  private static final VectorLoop VIEW_LOOP = VectorLoops::scanInlineViews;

  private final Warmup asciiWarmup = new Warmup();
  private final Warmup twoByteUtf8Warmup = new Warmup();
  private final Warmup utf8Warmup = new Warmup();
  private final Warmup decreaseWarmup = new Warmup();
  private final Warmup overflowWarmup = new Warmup();
  private final Warmup signedOverflowWarmup = new Warmup();
  private final Warmup wideOverflowWarmup = new Warmup();
  private final Warmup viewWarmup = new Warmup();

  VectorKernels() {
    if (Species.BITS < 128) {
      throw new UnsupportedOperationException("the processor has no 128-bit vectors");
    }
    // On an unsupported JDK this fails now, when KernelLoader can still fall back to SWAR.
    Objects.requireNonNull(VectorLoadHandles.LOAD_BYTES);
  }

  @Override
  public String getName() {
    return "vector (" + Species.BITS + " bits)";
  }

  @Override
  public long findAsciiPrefixLength(long address, long length) {
    long processedBytes = 0;
    if (length >= MIN_VECTOR_INPUT_BYTES
        && SwarMasks.getNonAsciiBitsIn32Bytes(address) == 0
        && asciiWarmup.isReady(length, ASCII_LOOP)) {
      long asciiBytes;
      do {
        asciiBytes =
            InliningBarrier.invokeLoop(
                ASCII_LOOP,
                address + processedBytes,
                (int) Math.min(BLOCK_BYTES, length - processedBytes));
        processedBytes += asciiBytes;
      } while (asciiBytes == BLOCK_BYTES);
    }
    return processedBytes
        + super.findAsciiPrefixLength(address + processedBytes, length - processedBytes);
  }

  @Override
  boolean isUtf8(long address, long length) {
    if (length < HEAD_BYTES + VECTOR_BYTES || !utf8Warmup.isReady(length, UTF8_LOOP)) {
      return super.isUtf8(address, length);
    }
    long end = address + length;
    long start = address + SwarUtf8.findChunkLength(null, address, end, HEAD_BYTES);
    boolean isTwoByteText =
        length >= 4 * PROBE_BYTES
            && twoByteUtf8Warmup.isReady(length, TWO_BYTE_UTF8_LOOP)
            && InliningBarrier.invokeLoop(TWO_BYTE_UTF8_LOOP, start, PROBE_BYTES) == 0;
    long nextAddress = start;
    while (nextAddress < end) {
      // The last vector overlaps the one before it.
      long blockAddress = Math.min(nextAddress, end - VECTOR_BYTES);
      int size = (int) Math.min(TEXT_BLOCK_BYTES, end - blockAddress) & -VECTOR_BYTES;
      nextAddress = blockAddress + size;
      isTwoByteText =
          isTwoByteText && InliningBarrier.invokeLoop(TWO_BYTE_UTF8_LOOP, blockAddress, size) == 0;
      if (!isTwoByteText && InliningBarrier.invokeLoop(UTF8_LOOP, blockAddress, size) != 0) {
        return false;
      }
    }
    return SwarUtf8.isValidBytewise(null, address, start)
        && VectorUtf8.endsOnCharacterBoundary(end);
  }

  @Override
  long findDecreaseBits(long address, int length, int width, long minIncrement) {
    VectorLoop loop =
        (blockAddress, size) ->
            VectorLoops.findDecreaseBits(blockAddress, size, width, minIncrement);
    int processedBytes = getVectorizedLength(length, decreaseWarmup, loop);
    return runLoop(loop, address, processedBytes)
        | super.findDecreaseBits(
            address + processedBytes, length - processedBytes, width, minIncrement);
  }

  @Override
  long findOverflowBits(long address, int length, long bias) {
    VectorLoop loop =
        (blockAddress, size) -> VectorLoops.findOverflowBits(blockAddress, size, bias);
    int processedBytes = getVectorizedLength(length, overflowWarmup, loop);
    return runLoop(loop, address, processedBytes)
        | super.findOverflowBits(address + processedBytes, length - processedBytes, bias);
  }

  @Override
  long findSignedOverflowBits(long address, int length, long bias, long signMask, int shift) {
    VectorLoop loop =
        (blockAddress, size) ->
            VectorLoops.findSignedOverflowBits(blockAddress, size, bias, signMask, shift);
    int processedBytes = getVectorizedLength(length, signedOverflowWarmup, loop);
    return runLoop(loop, address, processedBytes)
        | super.findSignedOverflowBits(
            address + processedBytes, length - processedBytes, bias, signMask, shift);
  }

  @Override
  public boolean areWideInSignedRange(
      long address, int valueCount, int width, int topWordIndex, long max) {
    VectorLoop loop =
        (blockAddress, size) ->
            VectorLoops.findWideOverflowBits(
                blockAddress, size, width / Long.BYTES, topWordIndex, max);
    // The loop reads one word ahead, so it must not process the last integer.
    int processedBytes =
        width <= VECTOR_BYTES
            ? getVectorizedLength((valueCount - 1) * width, wideOverflowWarmup, loop)
            : 0;
    return runLoop(loop, address, processedBytes) == 0
        && super.areWideInSignedRange(
            address + processedBytes,
            valueCount - processedBytes / width,
            width,
            topWordIndex,
            max);
  }

  @Override
  public int scanInlineViews(long address, int viewCount) {
    int processedBytes =
        getVectorizedLength(viewCount * VIEW_BYTES, viewWarmup, VIEW_LOOP) & -2 * VECTOR_BYTES;
    return (int) runLoop(VIEW_LOOP, address, processedBytes)
        | super.scanInlineViews(address + processedBytes, viewCount - processedBytes / VIEW_BYTES);
  }

  /**
   * Returns the length for {@code loop}: a multiple of the vector size, or 0 if {@code length} is
   * too small or the loop is not compiled yet.
   */
  private static int getVectorizedLength(int length, Warmup warmup, VectorLoop loop) {
    return length >= MIN_VECTOR_INPUT_BYTES && warmup.isReady(length, loop)
        ? length & -VECTOR_BYTES
        : 0;
  }

  private static long runLoop(VectorLoop loop, long address, int size) {
    return size == 0 ? 0 : InliningBarrier.invokeLoop(loop, address, size);
  }
}
