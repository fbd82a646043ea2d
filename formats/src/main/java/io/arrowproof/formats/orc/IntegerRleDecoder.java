package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import java.util.Arrays;
import org.apache.orc.OrcProto.ColumnEncoding;

/**
 * Decodes ORC's integer run-length encodings v1 and v2. orc-core's decoders read one byte per call,
 * and some decode the end-of-stream marker as data.
 */
final class IntegerRleDecoder {
  private static final int MAX_RUN_LENGTH = 512;
  private static final int MIN_REPEAT_COUNT = 3;
  private static final int[] BIT_WIDTHS = {
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28,
    30, 32, 40, 48, 56, 64
  };

  private final ByteCursor input;
  private final boolean isSigned;
  private final boolean isVersion1;
  private final long[] runValues = new long[MAX_RUN_LENGTH];
  private int runLength;
  private int runPosition;

  private IntegerRleDecoder(ByteCursor input, ColumnEncoding.Kind encoding, boolean isSigned) {
    this.input = input;
    this.isSigned = isSigned;
    this.isVersion1 =
        encoding == ColumnEncoding.Kind.DIRECT || encoding == ColumnEncoding.Kind.DICTIONARY;
  }

  static IntegerRleDecoder createSigned(ByteCursor input, ColumnEncoding.Kind encoding) {
    return new IntegerRleDecoder(input, encoding, true);
  }

  static IntegerRleDecoder createUnsigned(ByteCursor input, ColumnEncoding.Kind encoding) {
    return new IntegerRleDecoder(input, encoding, false);
  }

  void readValues(long[] target, int valueCount) {
    for (int readCount = 0; readCount < valueCount; ) {
      if (runPosition == runLength) {
        runLength = isVersion1 ? readV1Run() : readV2Run();
        runPosition = 0;
      }
      int batchSize = Math.min(runLength - runPosition, valueCount - readCount);
      System.arraycopy(runValues, runPosition, target, readCount, batchSize);
      runPosition += batchSize;
      readCount += batchSize;
    }
  }

  /** Decodes string or list lengths, which must be non-negative 32-bit integers. */
  void readLengths(long[] target, int valueCount) {
    readValues(target, valueCount);
    long bits = 0;
    for (int i = 0; i < valueCount; i++) {
      bits |= target[i];
    }
    if (bits >>> (Integer.SIZE - 1) != 0) {
      throw createPageError("a LENGTH stream value exceeds " + Integer.MAX_VALUE);
    }
  }

  private int readV1Run() {
    int header = (byte) input.readByte();
    if (header >= 0) {
      int delta = (byte) input.readByte();
      return fillSequence(readVarint(), delta, header + MIN_REPEAT_COUNT);
    }
    for (int i = 0; i < -header; i++) {
      runValues[i] = readVarint();
    }
    return -header;
  }

  private int readV2Run() {
    int header = input.readByte();
    int subEncoding = header >>> 6;
    if (subEncoding == 0) {
      long value = readBigEndian((header >>> 3) + 1);
      return fillSequence(
          isSigned ? ByteCursor.decodeZigZag(value) : value, 0, (header & 7) + MIN_REPEAT_COUNT);
    }
    int widthCode = (header >>> 1) & 0x1F;
    int valueCount = ((header & 1) << Byte.SIZE) + input.readByte() + 1;
    return switch (subEncoding) {
      case 1 -> readDirectRun(BIT_WIDTHS[widthCode], valueCount);
      case 2 -> readPatchedBaseRun(BIT_WIDTHS[widthCode], valueCount);
      default ->
          widthCode == 0
              ? fillSequence(readVarint(), input.readZigZag(), valueCount)
              : readDeltaRun(BIT_WIDTHS[widthCode], valueCount);
    };
  }

  private int fillSequence(long firstValue, long delta, int valueCount) {
    long value = firstValue;
    for (int i = 0; i < valueCount; i++, value += delta) {
      runValues[i] = value;
    }
    return valueCount;
  }

  private int readDirectRun(int bitWidth, int valueCount) {
    unpackValues(runValues, 0, valueCount, bitWidth);
    if (isSigned) {
      for (int i = 0; i < valueCount; i++) {
        runValues[i] = ByteCursor.decodeZigZag(runValues[i]);
      }
    }
    return valueCount;
  }

  /** The first delta is signed, and its sign applies to all following deltas. */
  private int readDeltaRun(int bitWidth, int valueCount) {
    if (valueCount < 2) {
      throw createPageError(
          "a DELTA run with packed deltas has " + valueCount + " values, fewer than 2");
    }
    runValues[0] = readVarint();
    long delta = input.readZigZag();
    long value = runValues[0] + delta;
    runValues[1] = value;
    unpackValues(runValues, 2, valueCount, bitWidth);
    long sign = delta < 0 ? -1 : 1;
    for (int i = 2; i < valueCount; i++) {
      value += sign * runValues[i];
      runValues[i] = value;
    }
    return valueCount;
  }

  /** Decodes offsets from a base, followed by a patch list with the high bits of the outliers. */
  private int readPatchedBaseRun(int bitWidth, int valueCount) {
    int thirdHeaderByte = input.readByte();
    int fourthHeaderByte = input.readByte();
    int baseByteCount = (thirdHeaderByte >>> 5) + 1;
    int patchWidth = BIT_WIDTHS[thirdHeaderByte & 0x1F];
    int entryWidth = patchWidth + (fourthHeaderByte >>> 5) + 1;
    long[] patches = new long[fourthHeaderByte & 0x1F];
    if (entryWidth > Long.SIZE || patches.length == 0) {
      throw createPageError(
          "a PATCHED_BASE run has "
              + patches.length
              + " patches of "
              + entryWidth
              + " bits; it requires 1 or more of at most 64 bits");
    }
    long signBit = 1L << (baseByteCount * Byte.SIZE - 1);
    long encodedBase = readBigEndian(baseByteCount);
    long base = (encodedBase & signBit) == 0 ? encodedBase : -(encodedBase ^ signBit);
    unpackValues(runValues, 0, valueCount, bitWidth);
    int widthIndex = Arrays.binarySearch(BIT_WIDTHS, entryWidth);
    unpackValues(patches, 0, patches.length, BIT_WIDTHS[widthIndex < 0 ? ~widthIndex : widthIndex]);
    long patchIndex = 0;
    for (long patch : patches) {
      patchIndex += patch >>> patchWidth;
      if (patchIndex >= valueCount) {
        throw createPageError(
            "patch index "
                + patchIndex
                + " is out of range for a PATCHED_BASE run of "
                + valueCount
                + " values");
      }
      runValues[(int) patchIndex] |= (patch & ((1L << patchWidth) - 1)) << bitWidth;
    }
    for (int i = 0; i < valueCount; i++) {
      runValues[i] += base;
    }
    return valueCount;
  }

  /** Every bit width above 32 is a multiple of 8, so a value never spans two 64-bit loads. */
  private void unpackValues(long[] target, int from, int to, int bitWidth) {
    int start = input.consumeBytes(((long) (to - from) * bitWidth + 7) / Byte.SIZE);
    byte[] bytes = input.getBytes();
    for (int i = from, bitOffset = 0; i < to; i++, bitOffset += bitWidth) {
      target[i] =
          ByteArrays.getBigEndianLong(bytes, start + (bitOffset >>> 3))
              << (bitOffset & 7)
              >>> (Long.SIZE - bitWidth);
    }
  }

  private long readBigEndian(int length) {
    int offset = input.consumeBytes(length);
    return ByteArrays.getBigEndianLong(input.getBytes(), offset)
        >>> (Long.SIZE - length * Byte.SIZE);
  }

  private long readVarint() {
    return isSigned ? input.readZigZag() : input.readVarint();
  }
}
