package io.arrowproof.engine.checks;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TemporalRangesTest {
  private static final long MILLIS_PER_DAY = 86_400_000;

  @Property(seed = "12")
  void remainderBitsAreZeroForMultiplesOfADay(@ForAll int dayCount) {
    assertThat(TemporalRanges.computeDayRemainderBits(dayCount * MILLIS_PER_DAY)).isZero();
  }

  @Property(seed = "13")
  void remainderBitsAreNonZeroForEveryTimeOfDay(@ForAll int dayCount, @ForAll long millis) {
    for (long value :
        new long[] {millis, dayCount * MILLIS_PER_DAY + millis, millis * 1024, millis * 84_375}) {
      assertThat(value % MILLIS_PER_DAY == 0 || TemporalRanges.computeDayRemainderBits(value) != 0)
          .isTrue();
    }
  }
}
