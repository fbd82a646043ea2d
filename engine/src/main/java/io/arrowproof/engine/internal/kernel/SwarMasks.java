package io.arrowproof.engine.internal.kernel;

/** Masks for treating a 64-bit word as lanes of 1, 2, 4 or 8 bytes. */
final class SwarMasks {
  static final long NON_ASCII = 0x8080808080808080L;

  private SwarMasks() {}

  /** Returns zero if and only if the 32 bytes at {@code address} are ASCII. */
  static long getNonAsciiBitsIn32Bytes(long address) {
    return ((Memory.getLong(address) | Memory.getLong(address + 8))
            | (Memory.getLong(address + 16) | Memory.getLong(address + 24)))
        & NON_ASCII;
  }

  /** Returns a word with the value 1 in each lane. */
  static long getLowBits(int width) {
    return switch (width) {
      case 1 -> 0x0101010101010101L;
      case 2 -> 0x0001000100010001L;
      case 4 -> 0x0000000100000001L;
      default -> 1L;
    };
  }

  /** Returns a word with the sign bit of each lane set. */
  static long getSignBits(int width) {
    return getLowBits(width) << getSignShift(width);
  }

  static int getSignShift(int width) {
    return width * Byte.SIZE - 1;
  }

  /**
   * Returns the addend that makes each non-negative lane above {@code max} overflow into its sign
   * bit.
   */
  static long getOverflowBias(int width, long max) {
    long maxLaneValue = (1L << getSignShift(width)) - 1;
    return (maxLaneValue - Math.min(max, maxLaneValue)) * getLowBits(width);
  }
}
