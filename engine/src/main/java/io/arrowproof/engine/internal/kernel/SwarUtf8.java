package io.arrowproof.engine.internal.kernel;

import static io.arrowproof.engine.internal.kernel.SwarMasks.NON_ASCII;
import static io.arrowproof.engine.internal.kernel.SwarMasks.getNonAsciiBitsIn32Bytes;
import static io.arrowproof.engine.internal.kernel.Utf8Automaton.ACCEPT;
import static io.arrowproof.engine.internal.kernel.Utf8Automaton.consumeByte;
import static io.arrowproof.engine.internal.kernel.Utf8Automaton.isAccepting;

import org.jspecify.annotations.Nullable;

/** ASCII and UTF-8 validation without the Vector API. */
final class SwarUtf8 {
  /** Below this length, bytewise validation is faster than a copy. */
  static final int MIN_BULK_BYTES = 32;

  private static final int LINE_BYTES = 64;
  private static final int BLOCK_BYTES = 16 * LINE_BYTES;

  private SwarUtf8() {}

  static long findAsciiPrefixLength(long address, long length) {
    long prefixLength = 0;
    // If the first line is ASCII, testing many lines per branch is likely to be faster.
    if (length >= BLOCK_BYTES && getNonAsciiBits(address, LINE_BYTES) == 0) {
      while (prefixLength + BLOCK_BYTES <= length
          && getNonAsciiBits(address + prefixLength, BLOCK_BYTES) == 0) {
        prefixLength += BLOCK_BYTES;
      }
    }
    while (prefixLength + LINE_BYTES / 2 <= length
        && getNonAsciiBitsIn32Bytes(address + prefixLength) == 0) {
      prefixLength += LINE_BYTES / 2;
    }
    while (prefixLength + Long.BYTES <= length
        && (Memory.getLong(address + prefixLength) & NON_ASCII) == 0) {
      prefixLength += Long.BYTES;
    }
    while (prefixLength < length && Memory.getByte(address + prefixLength) >= 0) {
      prefixLength++;
    }
    return prefixLength;
  }

  private static long getNonAsciiBits(long address, int length) {
    long nonAsciiBits = 0;
    for (int position = 0; position < length; position += LINE_BYTES) {
      nonAsciiBits |=
          getNonAsciiBitsIn32Bytes(address + position)
              | getNonAsciiBitsIn32Bytes(address + position + LINE_BYTES / 2);
    }
    return nonAsciiBits;
  }

  static boolean isValid(long address, long length) {
    long position = address;
    long end = address + length;
    while (end - position >= MIN_BULK_BYTES) {
      int size = findChunkLength(null, position, end, SparseTextCompactor.MAX_BYTES);
      if (!isValidChunk(position, size)) {
        return false;
      }
      position += size;
    }
    return isValidBytewise(null, position, end);
  }

  static boolean isValidBytewise(@Nullable Object base, long start, long end) {
    return isAccepting(consumeBytes(ACCEPT, base, start, end));
  }

  /**
   * Returns the length of the next chunk, which ends on a character boundary if the text is valid.
   */
  static int findChunkLength(@Nullable Object base, long position, long end, int maxLength) {
    if (end - position <= maxLength) {
      return (int) (end - position);
    }
    int size = maxLength;
    while (size > maxLength - 3 && Memory.getByte(base, position + size) < (byte) 0xC0) {
      size--;
    }
    return size;
  }

  private static boolean isValidChunk(long address, int size) {
    if (size >= SparseTextCompactor.MIN_BYTES) {
      long copyAddress = ScratchMemory.getAddress(ScratchMemory.COMPACTED);
      int compactedSize = SparseTextCompactor.compactText(address, size, copyAddress);
      if (compactedSize != SparseTextCompactor.DENSE) {
        return isValidDense(copyAddress, compactedSize);
      }
    }
    return isValidDense(address, size);
  }

  /**
   * Each transition depends on the previous one, so interleaving two halves nearly doubles the
   * throughput.
   */
  private static boolean isValidDense(long address, int size) {
    int halfLength =
        size < MIN_BULK_BYTES ? 0 : findChunkLength(null, address, address + size, size / 2);
    int alignedLength = halfLength & -Long.BYTES;
    long firstState = ACCEPT;
    long secondState = ACCEPT;
    for (int position = 0; position < alignedLength; position += Long.BYTES) {
      firstState = Utf8Automaton.consumeWord(firstState, Memory.getLong(address + position));
      secondState =
          Utf8Automaton.consumeWord(secondState, Memory.getLong(address + halfLength + position));
    }
    return isAccepting(
            consumeBytes(firstState, null, address + alignedLength, address + halfLength))
        && isAccepting(
            consumeBytes(secondState, null, address + halfLength + alignedLength, address + size));
  }

  private static long consumeBytes(long initialState, @Nullable Object base, long start, long end) {
    long state = initialState;
    for (long position = start; position < end; position++) {
      state = consumeByte(state, Memory.getByte(base, position));
    }
    return state;
  }
}
