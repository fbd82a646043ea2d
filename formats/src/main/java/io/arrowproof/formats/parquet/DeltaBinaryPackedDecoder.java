package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FormatErrors;

/**
 * Decodes DELTA_BINARY_PACKED in batches. parquet-java's decoder allocates an array of the value
 * count in the header, which is untrusted.
 */
final class DeltaBinaryPackedDecoder {
  private final ByteCursor input;
  private final int miniblocksPerBlock;
  private final int valuesPerMiniblock;
  private long remainingValueCount;
  private boolean hasReadFirstValue;
  private long previousValue;
  private long minDelta;
  private int bitWidthsOffset;
  private int miniblockIndex;
  private int bitWidth;
  private long remainingMiniblockValueCount;
  private long bitOffset;

  DeltaBinaryPackedDecoder(ByteCursor input) {
    this.input = input;
    long valuesPerBlock = input.readVarint();
    long miniblockCount = input.readVarint();
    if (valuesPerBlock <= 0
        || valuesPerBlock > Integer.MAX_VALUE
        || miniblockCount <= 0
        || miniblockCount > valuesPerBlock
        || valuesPerBlock % (miniblockCount * Byte.SIZE) != 0) {
      throw FormatErrors.createPageError(
          "a delta block of "
              + valuesPerBlock
              + " values cannot be divided into "
              + miniblockCount
              + " miniblocks of a multiple of 8 values");
    }
    this.miniblocksPerBlock = (int) miniblockCount;
    this.valuesPerMiniblock = (int) (valuesPerBlock / miniblockCount);
    this.miniblockIndex = miniblocksPerBlock;
    this.remainingValueCount = input.readVarint();
    this.previousValue = input.readZigZag();
  }

  /** Returns a decoder for the integers at {@code input}, and advances {@code input} past them. */
  static DeltaBinaryPackedDecoder sliceDecoder(ByteCursor input) {
    DeltaBinaryPackedDecoder decoder = new DeltaBinaryPackedDecoder(input.copyCursor());
    DeltaBinaryPackedDecoder skippingDecoder = new DeltaBinaryPackedDecoder(input);
    for (skippingDecoder.remainingValueCount--;
        skippingDecoder.remainingValueCount > 0;
        skippingDecoder.remainingValueCount -= skippingDecoder.valuesPerMiniblock) {
      skippingDecoder.startMiniblock();
    }
    return decoder;
  }

  void readValues(long[] target, int valueCount) {
    if (valueCount > remainingValueCount) {
      throw FormatErrors.createPageError(
          "the levels require "
              + valueCount
              + " more values, but the delta encoding has "
              + remainingValueCount);
    }
    int readCount = 0;
    if (!hasReadFirstValue) {
      hasReadFirstValue = true;
      target[readCount++] = previousValue;
      remainingValueCount--;
    }
    while (readCount < valueCount) {
      if (remainingMiniblockValueCount == 0) {
        startMiniblock();
      }
      int batchSize = (int) Math.min(remainingMiniblockValueCount, valueCount - readCount);
      unpackValues(target, readCount, readCount + batchSize);
      remainingMiniblockValueCount -= batchSize;
      remainingValueCount -= batchSize;
      readCount += batchSize;
    }
  }

  boolean hasRemainingValues() {
    return remainingValueCount > 0;
  }

  private void startMiniblock() {
    if (miniblockIndex == miniblocksPerBlock) {
      minDelta = input.readZigZag();
      bitWidthsOffset = input.consumeBytes(miniblocksPerBlock);
      miniblockIndex = 0;
    }
    bitWidth = input.getBytes()[bitWidthsOffset + miniblockIndex++] & 0xFF;
    if (bitWidth > Long.SIZE) {
      throw FormatErrors.createPageError("delta miniblock bit width " + bitWidth + " exceeds 64");
    }
    remainingMiniblockValueCount = Math.min(remainingValueCount, valuesPerMiniblock);
    // Some writers omit the padding of the last miniblock of a page.
    long requiredByteCount = (remainingMiniblockValueCount * bitWidth + 7) / Byte.SIZE;
    long paddedByteCount = (long) valuesPerMiniblock * bitWidth / Byte.SIZE;
    bitOffset =
        (long)
                input.consumeBytes(
                    Math.max(
                        requiredByteCount,
                        Math.min(paddedByteCount, input.getRemainingByteCount())))
            * Byte.SIZE;
  }

  private void unpackValues(long[] target, int from, int to) {
    byte[] bytes = input.getBytes();
    int valueBitWidth = bitWidth;
    long mask = valueBitWidth == 0 ? 0 : -1L >>> (Long.SIZE - valueBitWidth);
    long value = previousValue;
    long bitPosition = bitOffset;
    for (int i = from; i < to; i++, bitPosition += valueBitWidth) {
      int index = (int) (bitPosition >>> 3);
      int shift = (int) (bitPosition & 7);
      long delta = ByteArrays.getLong(bytes, index) >>> shift;
      if (valueBitWidth + shift > Long.SIZE) {
        delta |= (long) bytes[index + Long.BYTES] << (Long.SIZE - shift);
      }
      value += minDelta + (delta & mask);
      target[i] = value;
    }
    previousValue = value;
    bitOffset = bitPosition;
  }
}
