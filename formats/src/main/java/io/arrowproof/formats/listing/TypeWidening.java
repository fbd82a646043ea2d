package io.arrowproof.formats.listing;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import java.math.BigInteger;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Identifies pairs of types in which one represents every value of the other exactly. */
final class TypeWidening {
  private TypeWidening() {}

  /** Returns the type that the other converts to without loss, or empty for a conflict. */
  static Optional<ColumnType> findWiderType(ColumnType firstType, ColumnType secondType) {
    if (isLossless(firstType, secondType)) {
      return Optional.of(secondType);
    }
    return isLossless(secondType, firstType) ? Optional.of(firstType) : Optional.empty();
  }

  private static boolean isLossless(ColumnType source, ColumnType target) {
    return switch (source.kind()) {
      case NULL -> true;
      case INTEGER, UNSIGNED -> isLosslessForInteger(source, target);
      case FLOAT -> target.kind() == Kind.FLOAT && source.size() <= target.size();
      case DECIMAL ->
          target.kind() == Kind.DECIMAL
              && source.scale() <= target.scale()
              && source.size() - source.scale() <= target.size() - target.scale();
      case BINARY -> target.equals(ColumnType.BINARY);
      case TIME -> target.kind() == Kind.TIME && target.unit().compareTo(source.unit()) <= 0;
      // Nanoseconds are more precise, but only cover the years 1677 to 2262.
      case TIMESTAMP, TIMESTAMP_NTZ ->
          target.kind() == source.kind()
              && target.unit() != TimeUnit.NANOSECONDS
              && target.unit().compareTo(source.unit()) <= 0;
      default -> false;
    };
  }

  private static boolean isLosslessForInteger(ColumnType source, ColumnType target) {
    int magnitudeBitCount = source.kind() == Kind.UNSIGNED ? source.size() : source.size() - 1;
    return switch (target.kind()) {
      case INTEGER -> magnitudeBitCount < target.size();
      case UNSIGNED -> source.kind() == Kind.UNSIGNED && magnitudeBitCount <= target.size();
      case FLOAT -> magnitudeBitCount <= getSignificandBitCount(target.size());
      case DECIMAL ->
          BigInteger.ONE.shiftLeft(magnitudeBitCount).toString().length()
              <= target.size() - target.scale();
      default -> false;
    };
  }

  private static int getSignificandBitCount(int floatBitWidth) {
    return switch (floatBitWidth) {
      case Double.SIZE -> 53;
      case Float.SIZE -> 24;
      default -> 11;
    };
  }
}
