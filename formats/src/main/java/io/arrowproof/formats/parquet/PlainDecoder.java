package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** Decodes the PLAIN encoding of every physical type. Binary values are not copied. */
final class PlainDecoder implements ValueDecoder {
  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  static final long MAX_EPOCH_DAY = 100_000_000;
  private static final int HIGH_BITS = 0x80808080;

  private final LeafType type;
  private final ByteCursor input;
  private int packedBits;
  private int remainingBitCount;

  PlainDecoder(LeafType type, ByteCursor input) {
    this.type = type;
    this.input = input;
  }

  @Override
  public void readValues(ValueBatch output, int valueCount) {
    output.valueCount = valueCount;
    switch (type.physicalType()) {
      case BOOLEAN -> readBooleans(output.longs, valueCount);
      case INT32 -> readInts(input.getBytes(), consumeValues(valueCount), output.longs, valueCount);
      case INT64 ->
          ByteBuffer.wrap(input.getBytes(), consumeValues(valueCount), valueCount * Long.BYTES)
              .order(ByteOrder.LITTLE_ENDIAN)
              .asLongBuffer()
              .get(output.longs, 0, valueCount);
      case INT96 ->
          readTimestamps(input.getBytes(), consumeValues(valueCount), output.longs, valueCount);
      case FLOAT, DOUBLE -> output.readFloatingPointValues(input, valueCount, type.byteWidth());
      case BYTE_ARRAY -> readByteArrays(output, valueCount);
      case FIXED_LEN_BYTE_ARRAY ->
          readFixedLengthValues(input.getBytes(), consumeValues(valueCount), output, valueCount);
    }
  }

  @Override
  public boolean hasRemainingValues() {
    return input.getRemainingByteCount() >= type.getMinEncodedSize();
  }

  private int consumeValues(int valueCount) {
    return input.consumeBytes((long) valueCount * type.byteWidth());
  }

  private void readBooleans(long[] target, int valueCount) {
    for (int i = 0; i < valueCount; i++, packedBits >>= 1, remainingBitCount--) {
      if (remainingBitCount == 0) {
        packedBits = input.readByte();
        remainingBitCount = Byte.SIZE;
      }
      target[i] = packedBits & 1;
    }
  }

  private void readInts(byte[] bytes, int offset, long[] target, int valueCount) {
    long mask = type.getRepresentation() == ValueRepresentation.UNSIGNED_LONG ? 0xFFFFFFFFL : -1L;
    for (int i = 0; i < valueCount; i++) {
      target[i] = ByteArrays.getInt(bytes, offset + i * Integer.BYTES) & mask;
    }
  }

  /**
   * Converts INT96 (nanoseconds, Julian day) to microseconds, clamping the day to avoid overflow.
   */
  private void readTimestamps(byte[] bytes, int startOffset, long[] target, int valueCount) {
    long microsPerDay = TimeUnit.DAYS.toMicros(1);
    for (int i = 0, offset = startOffset; i < valueCount; i++, offset += type.byteWidth()) {
      long epochDay = ByteArrays.getInt(bytes, offset + Long.BYTES) - JULIAN_DAY_OF_EPOCH;
      epochDay = Math.max(-MAX_EPOCH_DAY, Math.min(epochDay, MAX_EPOCH_DAY));
      target[i] = epochDay * microsPerDay + ByteArrays.getLong(bytes, offset) / 1000;
    }
  }

  private void readByteArrays(ValueBatch output, int valueCount) {
    byte[] bytes = input.getBytes();
    int[] starts = output.starts;
    int[] lengths = output.lengths;
    int offset = input.getPosition();
    int end = offset + input.getRemainingByteCount();
    for (int i = 0; i < valueCount; i++) {
      int length = ByteArrays.getInt(bytes, offset);
      offset += Integer.BYTES;
      if (length < 0 || length > end - offset) {
        throw FormatErrors.createPageError(
            "the length of a BYTE_ARRAY value is negative or exceeds the remaining "
                + Math.max(0, end - offset)
                + " bytes");
      }
      if ((length & HIGH_BITS) != 0) {
        // Zero the length prefix, so that one UTF-8 pass can cover all values.
        Arrays.fill(bytes, offset - Integer.BYTES, offset, (byte) 0);
      }
      starts[i] = offset;
      lengths[i] = length;
      offset += length;
    }
    input.consumeBytes(offset - input.getPosition());
    output.bytes = bytes;
  }

  private void readFixedLengthValues(byte[] bytes, int offset, ValueBatch output, int valueCount) {
    int byteWidth = type.byteWidth();
    if (type.isWideTimestamp()) {
      for (int i = 0; i < valueCount; i++) {
        output.longs[i] = decodeWideTimestamp(type, bytes, offset + i * byteWidth);
      }
    } else if (type.getRepresentation() == ValueRepresentation.LONG) {
      for (int i = 0; i < valueCount; i++) {
        output.longs[i] = ByteArrays.getLowWord(bytes, offset + i * byteWidth, byteWidth);
      }
    } else if (type.getRepresentation() == ValueRepresentation.DOUBLE) {
      for (int i = 0; i < valueCount; i++) {
        output.doubles[i] = decodeFloat16(ByteArrays.getInt(bytes, offset + i * byteWidth));
      }
    } else {
      output.bytes = bytes;
      for (int i = 0; i < valueCount; i++) {
        output.starts[i] = offset + i * byteWidth;
        output.lengths[i] = byteWidth;
      }
    }
  }

  /** Decodes the IEEE 754 half-precision number in the low 16 bits of {@code bits}. */
  static double decodeFloat16(int bits) {
    int exponent = (bits >> 10) & 0x1F;
    int fraction = bits & 0x3FF;
    double magnitude;
    if (exponent == 0x1F) {
      magnitude = fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
    } else {
      double significand = exponent == 0 ? fraction : 0x400 + fraction;
      magnitude = Math.scalb(significand, Math.max(exponent, 1) - 25);
    }
    return (bits & 0x8000) == 0 ? magnitude : -magnitude;
  }

  /** Decodes a 96-bit little-endian integer in the unit of the logical type, saturating a long. */
  static long decodeWideTimestamp(LeafType type, byte[] bytes, int offset) {
    long low = ByteArrays.getLong(bytes, offset);
    int high = ByteArrays.getInt(bytes, offset + Long.BYTES);
    int divisor = type.annotation() == LeafType.Annotation.WIDE_NANOSECOND_TIMESTAMP ? 1000 : 1;
    if (high == low >> (Long.SIZE - 1)) {
      return low / divisor;
    }
    BigInteger value =
        new BigInteger(ByteBuffer.allocate(type.byteWidth()).putInt(high).putLong(low).array())
            .divide(BigInteger.valueOf(divisor));
    return value.bitLength() < Long.SIZE
        ? value.longValue()
        : high < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
  }
}
