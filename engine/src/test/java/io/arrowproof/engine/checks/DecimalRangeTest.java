package io.arrowproof.engine.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecimalRangeTest {
  @Test
  void allRepresentationsHaveTheSameBounds() {
    for (int precision = 1; precision <= 76; precision++) {
      DecimalRange range = DecimalRange.of(precision);
      BigInteger exclusiveLimit = BigInteger.TEN.pow(precision);
      for (BigInteger magnitude :
          List.of(exclusiveLimit, exclusiveLimit.subtract(BigInteger.ONE))) {
        assertAllRepresentations(range, magnitude, magnitude.compareTo(exclusiveLimit) < 0);
        assertAllRepresentations(
            range, magnitude.negate(), magnitude.compareTo(exclusiveLimit) < 0);
      }
      BigInteger topWordBound = BigInteger.valueOf(range.getSafeTopWordLimit()).add(BigInteger.ONE);
      assertThat(topWordBound.shiftLeft(64 * range.getTopWordIndex())).isLessThan(exclusiveLimit);
    }
  }

  private static void assertAllRepresentations(
      DecimalRange range, BigInteger value, boolean isInRange) {
    byte[] bytes = value.toByteArray();
    assertThat(range.contains(value)).isEqualTo(isInRange);
    assertThat(range.containsBigEndian(bytes, 0, bytes.length)).isEqualTo(isInRange);
    assertThat(
            range.contains(
                getWord(value, 3), getWord(value, 2), getWord(value, 1), getWord(value, 0)))
        .isEqualTo(isInRange);
    if (value.bitLength() < 64) {
      assertThat(range.contains(value.longValue())).isEqualTo(isInRange);
    }
  }

  private static long getWord(BigInteger value, int index) {
    return value.shiftRight(64 * index).longValue();
  }
}
