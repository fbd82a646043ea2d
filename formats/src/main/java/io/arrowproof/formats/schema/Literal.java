package io.arrowproof.formats.schema;

import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A bound or a partition value, in the units of its column's type. */
public sealed interface Literal extends Serializable {
  /** A boolean as 0 or 1, an integer, a date in days, or a time or timestamp in its unit. */
  static Literal of(long value) {
    return new DecimalLiteral(BigDecimal.valueOf(value));
  }

  static Literal of(BigDecimal value) {
    return new DecimalLiteral(value);
  }

  static Literal of(double value) {
    return new DoubleLiteral(value);
  }

  /** A string as its raw bytes, a binary, or a UUID in big-endian order. */
  static Literal of(byte[] value) {
    return new BinaryLiteral(value.clone());
  }

  /** Copies the remaining bytes of {@code value}. */
  static Literal of(ByteBuffer value) {
    byte[] bytes = new byte[value.remaining()];
    value.duplicate().get(bytes);
    return new BinaryLiteral(bytes);
  }

  /**
   * Whether this is greater than {@code other}. False for NaN and for different kinds of literal;
   * -0.0 equals 0.0.
   */
  boolean isGreaterThan(Literal other);

  default boolean isNaN() {
    return this instanceof DoubleLiteral literal && Double.isNaN(literal.number());
  }

  /** An integer or decimal. */
  record DecimalLiteral(BigDecimal number) implements Literal {
    @Override
    public boolean isGreaterThan(Literal other) {
      return other instanceof DecimalLiteral that && number.compareTo(that.number) > 0;
    }
  }

  /** A floating-point number. */
  record DoubleLiteral(double number) implements Literal {
    @Override
    public boolean isGreaterThan(Literal other) {
      return other instanceof DoubleLiteral that && number > that.number;
    }
  }

  /** Bytes, compared as unsigned. */
  final class BinaryLiteral implements Literal {
    private final byte[] bytes;

    private BinaryLiteral(byte[] bytes) {
      this.bytes = bytes;
    }

    public byte[] toArray() {
      return bytes.clone();
    }

    @Override
    public boolean isGreaterThan(Literal other) {
      return other instanceof BinaryLiteral that && Arrays.compareUnsigned(bytes, that.bytes) > 0;
    }
  }
}
