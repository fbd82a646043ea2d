package io.arrowproof.engine.internal.kernel;

/**
 * Compacts mostly-ASCII text to its non-ASCII 32-byte lines. One ASCII byte replaces each omitted
 * range, so the copy is valid UTF-8 if and only if the text is.
 */
final class SparseTextCompactor {
  static final int DENSE = -1;
  static final int MIN_BYTES = 1024;
  static final int MAX_BYTES = 3 * ScratchMemory.CHUNK_BYTES;

  private static final int LINE_BYTES = 32;
  private static final int GROUP_BYTES = LINE_BYTES * Long.SIZE;
  private static final int PROBE_LINE_COUNT = 4;

  private SparseTextCompactor() {}

  /** Returns the length of the copy at {@code target}, or DENSE if too many lines are non-ASCII. */
  static int compactText(long address, int length, long target) {
    if (findNonAsciiLines(address, PROBE_LINE_COUNT) == (1 << PROBE_LINE_COUNT) - 1) {
      return DENSE;
    }
    int alignedLength = length & -LINE_BYTES;
    long writeAddress = target;
    long copiedEnd = address;
    for (int byteOffset = 0; byteOffset < alignedLength; byteOffset += GROUP_BYTES) {
      long lineMask =
          findNonAsciiLines(
              address + byteOffset, Math.min(GROUP_BYTES, alignedLength - byteOffset) / LINE_BYTES);
      if (Long.bitCount(lineMask) > Long.SIZE / 4) {
        return DENSE;
      }
      for (; lineMask != 0; lineMask &= lineMask - 1) {
        long lineAddress =
            address + byteOffset + (long) LINE_BYTES * Long.numberOfTrailingZeros(lineMask);
        writeAddress = writeSeparator(writeAddress, lineAddress - copiedEnd);
        for (int wordOffset = 0; wordOffset < LINE_BYTES; wordOffset += Long.BYTES) {
          Memory.putLong(writeAddress + wordOffset, Memory.getLong(lineAddress + wordOffset));
        }
        writeAddress += LINE_BYTES;
        copiedEnd = lineAddress + LINE_BYTES;
      }
    }
    writeAddress = writeSeparator(writeAddress, address + alignedLength - copiedEnd);
    Memory.copyBytes(null, address + alignedLength, writeAddress, length - alignedLength);
    return (int) (writeAddress - target) + length - alignedLength;
  }

  private static long writeSeparator(long writeAddress, long skippedBytes) {
    Memory.putLong(writeAddress, 0);
    return writeAddress + (-skippedBytes >>> 63);
  }

  /** Returns one bit per non-ASCII line. Branch-free, because such lines are unpredictable. */
  private static long findNonAsciiLines(long address, int lineCount) {
    long lineMask = 0;
    for (int lineIndex = 0; lineIndex < lineCount; lineIndex++) {
      long nonAsciiBits =
          SwarMasks.getNonAsciiBitsIn32Bytes(address + (long) lineIndex * LINE_BYTES);
      lineMask |= ((nonAsciiBits | -nonAsciiBits) >>> 63) << lineIndex;
    }
    return lineMask;
  }
}
