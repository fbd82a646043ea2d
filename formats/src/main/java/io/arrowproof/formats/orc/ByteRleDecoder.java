package io.arrowproof.formats.orc;

import io.arrowproof.formats.internal.io.ByteCursor;

/**
 * Decodes ORC's byte run-length encoding: TINYINT values, union tags, booleans and PRESENT bits.
 */
final class ByteRleDecoder {
  private static final int MIN_REPEAT_COUNT = 3;

  private final ByteCursor input;
  private int remainingRunLength;
  private boolean isRepeated;
  private int currentByte;
  private int remainingBitCount;

  ByteRleDecoder(ByteCursor input) {
    this.input = input;
  }

  void readBytes(long[] target, int valueCount) {
    for (int i = 0; i < valueCount; i++) {
      target[i] = (byte) readNextByte();
    }
  }

  /** Decodes {@code valueCount} bits as 0 or 1, most significant bit first. */
  void readBits(long[] target, int valueCount) {
    int bits = currentByte;
    int unreadBitCount = remainingBitCount;
    for (int i = 0; i < valueCount; i++) {
      if (unreadBitCount == 0) {
        bits = readNextByte();
        unreadBitCount = Byte.SIZE;
      }
      target[i] = (bits >>> --unreadBitCount) & 1L;
    }
    remainingBitCount = unreadBitCount;
  }

  private int readNextByte() {
    if (remainingRunLength == 0) {
      int header = (byte) input.readByte();
      isRepeated = header >= 0;
      remainingRunLength = isRepeated ? header + MIN_REPEAT_COUNT : -header;
      currentByte = input.readByte();
    } else if (!isRepeated) {
      currentByte = input.readByte();
    }
    remainingRunLength--;
    return currentByte;
  }
}
