package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import java.math.BigInteger;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The valid unscaled values of a decimal of precision p: strictly between -10^p and 10^p. */
public final class DecimalRange implements ValueConstraint {
  private static final Map<Integer, DecimalRange> RANGES_BY_PRECISION = new ConcurrentHashMap<>();

  private final int precision;
  private final BigInteger maxValue;
  private final long[] maxWords;
  private final long[] minWords;
  private final long minLong;
  private final long maxLong;

  private DecimalRange(int precision) {
    this.precision = precision;
    this.maxValue = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
    this.maxWords = toWords(maxValue);
    this.minWords = toWords(maxValue.negate());
    boolean fitsLong = maxValue.bitLength() < Long.SIZE;
    this.minLong = fitsLong ? -maxValue.longValue() : Long.MIN_VALUE;
    this.maxLong = fitsLong ? maxValue.longValue() : Long.MAX_VALUE;
  }

  /**
   * Returns the range of {@code precision}, which the caller has checked against its format's
   * limit.
   */
  public static DecimalRange of(int precision) {
    return RANGES_BY_PRECISION.computeIfAbsent(precision, DecimalRange::new);
  }

  @Override
  public Code code() {
    return Code.DECIMAL_PRECISION;
  }

  public int getPrecision() {
    return precision;
  }

  /** Returns the intersection of this range and the range of a long. */
  public LongRange toLongRange() {
    return new LongRange(minLong, maxLong);
  }

  /** Returns the index of the most significant non-zero 64-bit word of the maximum value. */
  public int getTopWordIndex() {
    return (maxValue.bitLength() - 1) / Long.SIZE;
  }

  /** Returns a limit such that any value whose top word is in [~limit, limit] is in range. */
  public long getSafeTopWordLimit() {
    long topWord = maxWords[getTopWordIndex()];
    return topWord < 0 ? Long.MAX_VALUE : topWord - 1;
  }

  public boolean contains(long unscaled) {
    return unscaled >= minLong && unscaled <= maxLong;
  }

  public boolean contains(BigInteger unscaled) {
    return unscaled.abs().compareTo(maxValue) <= 0;
  }

  /** Tests a 128-bit two's-complement value. */
  public boolean contains(long high, long low) {
    return contains(high >> 63, high >> 63, high, low);
  }

  /** Tests a 256-bit two's-complement value, most significant word first. */
  public boolean contains(long word3, long word2, long word1, long word0) {
    boolean isNegative = word3 < 0;
    long[] bound = isNegative ? minWords : maxWords;
    int comparison = Long.compare(word3, bound[3]);
    comparison = comparison != 0 ? comparison : Long.compareUnsigned(word2, bound[2]);
    comparison = comparison != 0 ? comparison : Long.compareUnsigned(word1, bound[1]);
    comparison = comparison != 0 ? comparison : Long.compareUnsigned(word0, bound[0]);
    return isNegative ? comparison >= 0 : comparison <= 0;
  }

  /** Tests a big-endian two's-complement value, as Parquet, Avro and Spark store them. */
  public boolean containsBigEndian(byte[] bytes, int offset, int length) {
    if (length > 2 * Long.BYTES) {
      return contains(new BigInteger(bytes, offset, length));
    }
    long low = length == 0 ? 0 : bytes[offset] >> 7;
    long high = low;
    for (int i = offset; i < offset + length; i++) {
      high = (high << Byte.SIZE) | (low >>> (Long.SIZE - Byte.SIZE));
      low = (low << Byte.SIZE) | (bytes[i] & 0xFF);
    }
    return high == low >> 63 ? contains(low) : contains(high, low);
  }

  /** Returns the message of {@code decimal_precision}. */
  public String formatMessage() {
    return "expected a decimal of at most " + precision + " digits but found more digits";
  }

  private static long[] toWords(BigInteger value) {
    // For a precision above 76, every 256-bit value is in range.
    BigInteger limit = BigInteger.ONE.shiftLeft(255);
    BigInteger clamped = value.min(limit.subtract(BigInteger.ONE)).max(limit.negate());
    long[] words = new long[4];
    for (int i = 0; i < words.length; i++) {
      words[i] = clamped.shiftRight(i * Long.SIZE).longValue();
    }
    return words;
  }
}
