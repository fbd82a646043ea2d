package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.schema.Literal;
import java.math.BigInteger;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tests values against the bounds that metadata declares. The bounds use the file's representation:
 * decimals are unscaled, and times have the file's unit. A NaN value passes, and a NaN bound is
 * ignored.
 */
final class BoundsPredicate implements BatchPredicate {
  private static final BigInteger TWO_TO_THE_64 = BigInteger.ONE.shiftLeft(Long.SIZE);

  /** A bound and the metadata that declares it, such as "the page index". */
  private record Bound(Literal value, String source) {
    BigInteger toBigInteger() {
      return ((Literal.DecimalLiteral) value).number().toBigInteger();
    }

    double toDouble() {
      return ((Literal.DoubleLiteral) value).number();
    }

    byte[] toByteArray() {
      return ((Literal.BinaryLiteral) value).toArray();
    }
  }

  /** A search specialized for the representation and the bounds. */
  @FunctionalInterface
  private interface ViolationSearch {
    int findFirstViolation(ValueBatch values, int from, int to);
  }

  private final Code code;
  private final ValueRepresentation representation;
  private final @Nullable Bound lowerBound;
  private final @Nullable Bound upperBound;
  private @Nullable ViolationSearch search;
  private @Nullable BinaryBounds binaryBounds;

  private BoundsPredicate(
      Code code,
      ValueRepresentation representation,
      @Nullable Bound lowerBound,
      @Nullable Bound upperBound) {
    this.code = code;
    this.representation = representation;
    this.lowerBound = lowerBound;
    this.upperBound = upperBound;
  }

  static BoundsPredicate createUnbounded(Code code, ValueRepresentation representation) {
    return new BoundsPredicate(code, representation, null, null);
  }

  boolean isUnbounded() {
    return lowerBound == null && upperBound == null;
  }

  /**
   * Returns the intersection of these bounds and the {@code range} that {@code source} declares.
   */
  BoundsPredicate intersectRange(LiteralRange range, String source) {
    Literal min = range.min();
    Literal max = range.max();
    boolean narrowsLowerBound =
        min != null
            && isComparable(min)
            && (lowerBound == null || min.isGreaterThan(lowerBound.value()));
    boolean narrowsUpperBound =
        max != null
            && isComparable(max)
            && (upperBound == null || upperBound.value().isGreaterThan(max));
    if (!narrowsLowerBound && !narrowsUpperBound) {
      return this;
    }
    return new BoundsPredicate(
        code,
        representation,
        min != null && narrowsLowerBound ? new Bound(min, source) : lowerBound,
        max != null && narrowsUpperBound ? new Bound(max, source) : upperBound);
  }

  /** Whether every value from {@code min} to {@code max} violates these bounds. */
  boolean isDisjointFrom(Literal min, Literal max) {
    return (upperBound != null && min.isGreaterThan(upperBound.value()))
        || (lowerBound != null && lowerBound.value().isGreaterThan(max));
  }

  private boolean isComparable(Literal value) {
    return switch (representation) {
      case LONG, UNSIGNED_LONG, BIG_INTEGER -> value instanceof Literal.DecimalLiteral;
      case DOUBLE ->
          value instanceof Literal.DoubleLiteral doubleLiteral
              && !Double.isNaN(doubleLiteral.number());
      case BYTES -> value instanceof Literal.BinaryLiteral;
    };
  }

  @Override
  public Code code() {
    return code;
  }

  @Override
  public int findFirstViolation(ValueBatch values, int from, int to) {
    if (search == null) {
      search = isUnbounded() ? (batch, first, end) -> end : compileSearch();
    }
    return search.findFirstViolation(values, from, to);
  }

  @Override
  public String describeViolation(ValueBatch values, int index) {
    boolean isBelowLower =
        new BoundsPredicate(code, representation, lowerBound, null)
                .findFirstViolation(values, index, index + 1)
            == index;
    Bound violatedBound = isBelowLower || upperBound == null ? lowerBound : upperBound;
    return (isBelowLower
            ? "the value is less than the lower bound in "
            : "the value is greater than the upper bound in ")
        + Objects.requireNonNull(violatedBound).source();
  }

  private ViolationSearch compileSearch() {
    return switch (representation) {
      case LONG -> compileLongSearch(BigInteger.valueOf(Long.MIN_VALUE));
      case UNSIGNED_LONG -> compileLongSearch(BigInteger.ZERO);
      case DOUBLE -> compileDoubleSearch();
      case BYTES -> compileBinarySearch();
      case BIG_INTEGER -> compileBigIntegerSearch();
    };
  }

  private ViolationSearch compileLongSearch(BigInteger typeMin) {
    BigInteger typeMax = typeMin.add(TWO_TO_THE_64).subtract(BigInteger.ONE);
    BigInteger min = lowerBound == null ? typeMin : lowerBound.toBigInteger().max(typeMin);
    BigInteger max = upperBound == null ? typeMax : upperBound.toBigInteger().min(typeMax);
    if (min.compareTo(max) > 0) {
      return (values, from, to) -> from;
    }
    long low = min.longValue();
    long high = max.longValue();
    return (values, from, to) ->
        NumericPredicates.findFirstOutOfRange(values.longs, from, to, low, high);
  }

  private ViolationSearch compileDoubleSearch() {
    double min = lowerBound == null ? Double.NEGATIVE_INFINITY : lowerBound.toDouble();
    double max = upperBound == null ? Double.POSITIVE_INFINITY : upperBound.toDouble();
    return (values, from, to) -> {
      double[] doubles = values.doubles;
      for (int i = from; i < to; i++) {
        if (doubles[i] < min || doubles[i] > max) {
          return i;
        }
      }
      return to;
    };
  }

  private ViolationSearch compileBinarySearch() {
    binaryBounds =
        new BinaryBounds(
            lowerBound == null ? new byte[0] : lowerBound.toByteArray(),
            upperBound == null ? null : upperBound.toByteArray());
    return binaryBounds::findFirstOutOfBounds;
  }

  /** Returns {@link BinaryBounds#getSlowPathCount}, or 0 if no binary value was validated. */
  long getSlowPathCount() {
    return binaryBounds == null ? 0 : binaryBounds.getSlowPathCount();
  }

  private ViolationSearch compileBigIntegerSearch() {
    BigInteger min = lowerBound == null ? null : lowerBound.toBigInteger();
    BigInteger max = upperBound == null ? null : upperBound.toBigInteger();
    long[] low = toWords(min);
    long[] high = toWords(max);
    return (values, from, to) -> {
      for (int i = from; i < to; i++) {
        if ((min != null && compareToBound(values, i, min, low) < 0)
            || (max != null && compareToBound(values, i, max, high) > 0)) {
          return i;
        }
      }
      return to;
    };
  }

  /** Returns the high and low 64 bits, or an empty array if {@code value} is null or wider. */
  private static long[] toWords(@Nullable BigInteger value) {
    return value == null || value.bitLength() >= 2 * Long.SIZE
        ? new long[0]
        : new long[] {value.shiftRight(Long.SIZE).longValue(), value.longValue()};
  }

  private static int compareToBound(ValueBatch values, int index, BigInteger bound, long[] words) {
    int offset = values.starts[index];
    int length = values.lengths[index];
    if (words.length == 0 || length > 2 * Long.BYTES) {
      return values.getBigInteger(index).compareTo(bound);
    }
    long high = ByteArrays.getHighWord(values.bytes, offset, length);
    return high != words[0]
        ? Long.compare(high, words[0])
        : Long.compareUnsigned(ByteArrays.getLowWord(values.bytes, offset, length), words[1]);
  }
}
