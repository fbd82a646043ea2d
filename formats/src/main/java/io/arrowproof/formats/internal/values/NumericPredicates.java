package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.DecimalRange;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.formats.internal.io.ByteArrays;

/** Batch predicates on numbers. */
public final class NumericPredicates {
  private NumericPredicates() {}

  /** Each long is within {@code range}. */
  public record InRange(Code code, LongRange range, String messageText) implements BatchPredicate {
    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      return findFirstOutOfRange(values.longs, from, to, range.min(), range.max());
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return messageText;
    }
  }

  /** Each big-endian unscaled decimal is within the precision of {@code range}. */
  record InPrecision(DecimalRange range) implements BatchPredicate {
    @Override
    public Code code() {
      return Code.DECIMAL_PRECISION;
    }

    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      for (int i = from; i < to; i++) {
        if (!isWithinPrecision(values.bytes, values.starts[i], values.lengths[i])) {
          return i;
        }
      }
      return to;
    }

    private boolean isWithinPrecision(byte[] bytes, int offset, int length) {
      if (length > 2 * Long.BYTES) {
        return range.containsBigEndian(bytes, offset, length);
      }
      long high = ByteArrays.getHighWord(bytes, offset, length);
      long low = ByteArrays.getLowWord(bytes, offset, length);
      return high == low >> (Long.SIZE - 1) ? range.contains(low) : range.contains(high, low);
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return range.formatMessage();
    }
  }

  /** No value is NaN. */
  record NotNan(Code code, String messageText) implements BatchPredicate {
    @Override
    public int findFirstViolation(ValueBatch values, int from, int to) {
      double[] doubles = values.doubles;
      for (int i = from; i < to; i++) {
        if (Double.isNaN(doubles[i])) {
          return i;
        }
      }
      return to;
    }

    @Override
    public String describeViolation(ValueBatch values, int index) {
      return messageText;
    }
  }

  /** Whether any of the first {@code valueCount} values is negative or greater than {@code max}. */
  public static boolean isAnyOutOfRange(int[] values, int valueCount, int max) {
    int signBits = 0;
    for (int i = 0; i < valueCount; i++) {
      signBits |= values[i] | (max - values[i]);
    }
    return signBits < 0;
  }

  /** Valid for signed and unsigned longs, provided that {@code min} does not exceed {@code max}. */
  static int findFirstOutOfRange(long[] values, int from, int to, long min, long max) {
    long shift = Long.MIN_VALUE - min;
    long limit = max + shift;
    for (int i = from; i < to; i++) {
      if (values[i] + shift > limit) {
        return i;
      }
    }
    return to;
  }
}
