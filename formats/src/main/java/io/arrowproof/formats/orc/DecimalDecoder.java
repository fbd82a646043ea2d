package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.values.ValueBatch;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;
import org.apache.orc.TypeDescription;

/**
 * Decodes decimals, each stored with its own scale, to unscaled values at the column's scale. A
 * value that overflows the representation saturates, so it exceeds every precision.
 */
final class DecimalDecoder {
  private static final int MAX_LONG_PRECISION = 18;
  private static final int INT128_BYTES = 2 * Long.BYTES;
  private static final int WORD_BITS = 63;
  private static final int MAX_VARINT_BIT_COUNT = 256;
  private static final int MAX_ABSOLUTE_SCALE = 76;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(MAX_LONG_PRECISION + 1).toArray();

  private final ByteCursor input;
  private final IntegerRleDecoder scaleDecoder;
  private final int scale;
  private final long[] scales;
  private final boolean isLongBacked;
  private final ByteBuffer int128Buffer;

  DecimalDecoder(
      ByteCursor input,
      IntegerRleDecoder scaleDecoder,
      TypeDescription type,
      long[] scratchBuffer) {
    this.input = input;
    this.scaleDecoder = scaleDecoder;
    this.scale = type.getScale();
    this.scales = scratchBuffer;
    this.isLongBacked = isLongPrecision(type.getPrecision());
    this.int128Buffer =
        ByteBuffer.allocate(
            isLongBacked ? 0 : OrcColumnDecoder.BATCH_SIZE * INT128_BYTES + ByteArrays.PADDING);
  }

  static boolean isLongPrecision(int precision) {
    return precision <= MAX_LONG_PRECISION;
  }

  /** Rounds half up, as readers do, if {@code value} has a larger scale than {@code scale}. */
  static BigInteger toUnscaledValue(BigDecimal value, int scale) {
    return value.setScale(scale, RoundingMode.HALF_UP).unscaledValue();
  }

  void readValues(ValueBatch output, int valueCount) {
    scaleDecoder.readValues(scales, valueCount);
    output.bytes = int128Buffer.array();
    for (int i = 0; i < valueCount; i++) {
      long word = 0;
      int bitCount = 0;
      int nextByte;
      do {
        nextByte = input.readByte();
        word |= (long) (nextByte & 0x7F) << bitCount;
        bitCount += 7;
      } while (nextByte >= 0x80 && bitCount < WORD_BITS);
      long value = ByteCursor.decodeZigZag(word);
      long scaleDifference = scale - scales[i];
      long factor =
          scaleDifference >= 0 && scaleDifference <= MAX_LONG_PRECISION
              ? POWERS_OF_TEN[(int) scaleDifference]
              : 0;
      long sign = (value * factor) >> (Long.SIZE - 1);
      if (nextByte < 0x80 && factor > 0 && Math.multiplyHigh(value, factor) == sign) {
        putValue(output, i, sign, value * factor);
      } else {
        putBigInteger(output, i, readBigVarint(word, nextByte >= 0x80));
      }
    }
  }

  private BigInteger readBigVarint(long word, boolean hasMoreBytes) {
    BigInteger zigZag = BigInteger.valueOf(word);
    for (int bitCount = WORD_BITS, nextByte = hasMoreBytes ? 0x80 : 0;
        nextByte >= 0x80;
        bitCount += 7) {
      if (bitCount > MAX_VARINT_BIT_COUNT) {
        throw createPageError("a decimal varint exceeds " + MAX_VARINT_BIT_COUNT + " bits");
      }
      nextByte = input.readByte();
      zigZag = zigZag.or(BigInteger.valueOf(nextByte & 0x7F).shiftLeft(bitCount));
    }
    return zigZag.testBit(0) ? zigZag.shiftRight(1).not() : zigZag.shiftRight(1);
  }

  private void putBigInteger(ValueBatch output, int index, BigInteger unscaledValue) {
    if (scales[index] < -MAX_ABSOLUTE_SCALE || scales[index] > MAX_ABSOLUTE_SCALE) {
      throw createPageError(
          "the magnitude of decimal scale " + scales[index] + " exceeds " + MAX_ABSOLUTE_SCALE);
    }
    BigInteger value = toUnscaledValue(new BigDecimal(unscaledValue, (int) scales[index]), scale);
    if (value.bitLength() < (isLongBacked ? Long.SIZE : 2 * Long.SIZE)) {
      putValue(output, index, value.shiftRight(Long.SIZE).longValue(), value.longValue());
    } else {
      long saturatedValue = value.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
      putValue(output, index, saturatedValue, saturatedValue);
    }
  }

  private void putValue(ValueBatch output, int index, long high, long low) {
    if (isLongBacked) {
      output.longs[index] = low;
    } else {
      int128Buffer
          .putLong(index * INT128_BYTES, high)
          .putLong(index * INT128_BYTES + Long.BYTES, low);
      output.starts[index] = index * INT128_BYTES;
      output.lengths[index] = INT128_BYTES;
    }
  }
}
