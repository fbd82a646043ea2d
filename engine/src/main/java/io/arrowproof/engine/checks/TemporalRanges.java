package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import java.math.BigInteger;
import java.time.Instant;
import java.util.concurrent.TimeUnit;

/** The valid ranges of times, date64 values and timestamps. */
public final class TemporalRanges {
  /** The message of {@code time_out_of_range}. */
  private static final String TIME_MESSAGE =
      "expected a time of day from 0 to under 24 hours but found a value out of range";

  /** The message of {@code timestamp_range}. */
  private static final String TIMESTAMP_MESSAGE =
      "expected a timestamp in the years 1 to 9999 but found a value out of range";

  /** The message of {@code date64_not_whole_days}. */
  public static final String DATE64_MESSAGE =
      "expected a multiple of 86400000 milliseconds but found a non-zero remainder";

  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final int DAY_TRAILING_ZEROS = Long.numberOfTrailingZeros(MILLIS_PER_DAY);
  private static final long ODD_FACTOR_INVERSE =
      BigInteger.valueOf(MILLIS_PER_DAY >> DAY_TRAILING_ZEROS)
          .modInverse(BigInteger.ONE.shiftLeft(Long.SIZE))
          .longValue();
  private static final long MIN_EPOCH_SECOND =
      Instant.parse("0001-01-01T00:00:00Z").getEpochSecond();
  private static final long END_EPOCH_SECOND =
      Instant.parse("+10000-01-01T00:00:00Z").getEpochSecond();

  private TemporalRanges() {}

  /** Returns the valid times of day in {@code unit}. */
  static LongRange getTimeOfDayRange(TimeUnit unit) {
    return new LongRange(0, unit.convert(1, TimeUnit.DAYS) - 1);
  }

  /** Returns the timestamps of the years 1 to 9999, in {@code unit} since the epoch. */
  public static LongRange getPortableTimestampRange(TimeUnit unit) {
    long end = unit.convert(END_EPOCH_SECOND, TimeUnit.SECONDS);
    return new LongRange(
        unit.convert(MIN_EPOCH_SECOND, TimeUnit.SECONDS), end == Long.MAX_VALUE ? end : end - 1);
  }

  static RangeConstraint createTimeOfDayConstraint(TimeUnit unit) {
    return new RangeConstraint(Code.TIME_OUT_OF_RANGE, getTimeOfDayRange(unit), TIME_MESSAGE);
  }

  static RangeConstraint createTimestampConstraint(TimeUnit unit) {
    return new RangeConstraint(
        Code.TIMESTAMP_RANGE, getPortableTimestampRange(unit), TIMESTAMP_MESSAGE);
  }

  public static boolean isMultipleOfDay(long millis) {
    return millis % MILLIS_PER_DAY == 0;
  }

  /**
   * Returns zero if {@code millis} is a multiple of a day within 2^32 days of the epoch, and
   * non-zero for any non-multiple. Multiplying by the modular inverse yields the exact quotient for
   * a multiple, and a large number otherwise.
   */
  public static long computeDayRemainderBits(long millis) {
    long biasedDays = millis * ODD_FACTOR_INVERSE + (1L << (Integer.SIZE + DAY_TRAILING_ZEROS));
    return biasedDays & ~(((2L << Integer.SIZE) - 1) << DAY_TRAILING_ZEROS);
  }
}
