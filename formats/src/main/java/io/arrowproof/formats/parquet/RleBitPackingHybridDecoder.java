package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FormatErrors;
import java.util.Arrays;

/**
 * Decodes the RLE/bit-packing hybrid encoding of levels, dictionary indices and booleans.
 * parquet-java's decoder returns one value per call, and allocates the untrusted run length.
 */
final class RleBitPackingHybridDecoder {
  private final ByteCursor input;
  private final int bitWidth;
  private long remainingRunLength;
  private boolean isPacked;
  private int repeatedValue;
  private long bitOffset;

  RleBitPackingHybridDecoder(ByteCursor input, int bitWidth) {
    if (bitWidth > Integer.SIZE) {
      throw FormatErrors.createPageError("RLE bit width " + bitWidth + " exceeds 32");
    }
    this.input = input;
    this.bitWidth = bitWidth;
  }

  static int getBitWidth(int maxValue) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(maxValue);
  }

  /** Skips {@code valueCount} values and returns true if they are one RLE run of {@code value}. */
  boolean skipRepeatedValue(int value, int valueCount) {
    while (remainingRunLength == 0) {
      startRun();
    }
    boolean isRepeated = !isPacked && repeatedValue == value && remainingRunLength >= valueCount;
    remainingRunLength -= isRepeated ? valueCount : 0;
    return isRepeated;
  }

  /** Skips {@code valueCount} values of bit width 1, and returns the number of ones. */
  int countOnes(int valueCount) {
    int oneCount = 0;
    for (int readCount = 0; readCount < valueCount; ) {
      if (remainingRunLength == 0) {
        startRun();
      }
      int batchSize = (int) Math.min(remainingRunLength, valueCount - readCount);
      if (isPacked) {
        for (int remainingBitCount = batchSize; remainingBitCount > 0; remainingBitCount -= 56) {
          int bitCount = Math.min(remainingBitCount, 56);
          long word =
              ByteArrays.getLong(input.getBytes(), (int) (bitOffset >>> 3)) >>> (bitOffset & 7);
          oneCount += Long.bitCount(word & ((1L << bitCount) - 1));
          bitOffset += bitCount;
        }
      } else if (repeatedValue > 1 && batchSize > 0) {
        throw FormatErrors.createPageError(
            "definition level " + repeatedValue + " exceeds the maximum of 1");
      } else {
        oneCount += repeatedValue * batchSize;
      }
      remainingRunLength -= batchSize;
      readCount += batchSize;
    }
    return oneCount;
  }

  /** Returns an independent decoder at the same position. */
  RleBitPackingHybridDecoder copyDecoder() {
    RleBitPackingHybridDecoder decoderCopy =
        new RleBitPackingHybridDecoder(input.copyCursor(), bitWidth);
    decoderCopy.remainingRunLength = remainingRunLength;
    decoderCopy.isPacked = isPacked;
    decoderCopy.repeatedValue = repeatedValue;
    decoderCopy.bitOffset = bitOffset;
    return decoderCopy;
  }

  void readValues(int[] target, int valueCount) {
    for (int readCount = 0; readCount < valueCount; ) {
      if (remainingRunLength == 0) {
        startRun();
      }
      int batchSize = (int) Math.min(remainingRunLength, valueCount - readCount);
      if (isPacked) {
        unpackValues(target, readCount, readCount + batchSize);
      } else {
        Arrays.fill(target, readCount, readCount + batchSize, repeatedValue);
      }
      remainingRunLength -= batchSize;
      readCount += batchSize;
    }
  }

  /** Whether unread values remain, other than the padding of the current bit-packed run. */
  boolean hasRemainingValues() {
    // Zero bytes are empty runs. fastparquet appends eight of them to a page.
    return (!isPacked && remainingRunLength > 0)
        || (input.getRemainingByteCount() > 0 && input.copyCursor().readByte() != 0);
  }

  /** Whether the rest of the current bit-packed run cannot be zero padding to a multiple of 8. */
  boolean hasNonZeroPadding() {
    if (!isPacked) {
      return false;
    }
    if (remainingRunLength >= Byte.SIZE) {
      return true;
    }
    int[] padding = new int[(int) remainingRunLength];
    copyDecoder().readValues(padding, padding.length);
    return Arrays.stream(padding).anyMatch(value -> value != 0);
  }

  private void startRun() {
    long header = input.readVarint();
    if (header >>> Integer.SIZE != 0) {
      throw FormatErrors.createPageError(
          "RLE run header " + Long.toUnsignedString(header) + " exceeds 32 bits");
    }
    isPacked = (header & 1) != 0;
    remainingRunLength = header >>> 1;
    if (isPacked) {
      // Some writers omit the padding of the last run.
      int byteCount = (int) Math.min(remainingRunLength * bitWidth, input.getRemainingByteCount());
      bitOffset = (long) input.consumeBytes(byteCount) * Byte.SIZE;
      remainingRunLength =
          bitWidth == 0 ? remainingRunLength * Byte.SIZE : (long) byteCount * Byte.SIZE / bitWidth;
    } else {
      int byteCount = (bitWidth + 7) / Byte.SIZE;
      repeatedValue =
          (int)
              (ByteArrays.getLong(input.getBytes(), input.consumeBytes(byteCount))
                  & ((1L << (byteCount * Byte.SIZE)) - 1));
    }
  }

  private void unpackValues(int[] target, int from, int to) {
    byte[] bytes = input.getBytes();
    int bitCount = bitWidth;
    long mask = (1L << bitCount) - 1;
    long bitPosition = bitOffset;
    int i = from;
    // A word has at least 57 bits from any bit offset, enough for four values of up to 14 bits.
    for (; bitCount <= 14 && i < to - 3; i += 4, bitPosition += 4L * bitCount) {
      long word = ByteArrays.getLong(bytes, (int) (bitPosition >>> 3)) >>> (bitPosition & 7);
      target[i] = (int) (word & mask);
      target[i + 1] = (int) ((word >>> bitCount) & mask);
      target[i + 2] = (int) ((word >>> (2 * bitCount)) & mask);
      target[i + 3] = (int) ((word >>> (3 * bitCount)) & mask);
    }
    for (; i < to; i++, bitPosition += bitCount) {
      target[i] =
          (int)
              ((ByteArrays.getLong(bytes, (int) (bitPosition >>> 3)) >>> (bitPosition & 7)) & mask);
    }
    bitOffset = bitPosition;
  }
}
