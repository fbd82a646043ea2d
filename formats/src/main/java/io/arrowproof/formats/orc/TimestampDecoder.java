package io.arrowproof.formats.orc;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.TimeZone;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;

/** Decodes timestamps to microseconds. TIMESTAMP is the local time in the writer's time zone. */
final class TimestampDecoder {
  private static final LocalDate EPOCH = LocalDate.of(2015, 1, 1);
  private static final TimeZone UTC = TimeZone.getTimeZone(ZoneOffset.UTC);

  /**
   * Outside the portable range, but small enough that conversion to microseconds cannot overflow.
   */
  private static final long MAX_EPOCH_SECOND = Long.MAX_VALUE / 1_000_000 - 2_000_000_000;

  /**
   * Indexed by the low three bits of the encoded nanoseconds, which count removed trailing zeros.
   */
  private static final int[] NANO_FACTORS = {
    1, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000
  };

  private final IntegerRleDecoder secondsDecoder;
  private final IntegerRleDecoder nanosDecoder;
  private final long[] encodedNanos;
  private final TimeZone zone;
  private final boolean isUtc;
  private final long epochSecond;

  TimestampDecoder(StripeReader stripe, TypeDescription type, long[] scratchBuffer) {
    this.secondsDecoder = stripe.openSignedDecoder(type, Kind.DATA);
    this.nanosDecoder = stripe.openUnsignedDecoder(type, Kind.SECONDARY);
    this.encodedNanos = scratchBuffer;
    boolean isLocal = type.getCategory() == TypeDescription.Category.TIMESTAMP;
    this.zone = isLocal ? TimeZone.getTimeZone(stripe.getWriterTimeZone()) : UTC;
    this.isUtc = zone.hasSameRules(UTC);
    this.epochSecond = EPOCH.atStartOfDay(zone.toZoneId()).toEpochSecond();
  }

  void readValues(long[] target, int valueCount) {
    secondsDecoder.readValues(target, valueCount);
    nanosDecoder.readValues(encodedNanos, valueCount);
    for (int i = 0; i < valueCount; i++) {
      int nanos = (int) (encodedNanos[i] >>> 3) * NANO_FACTORS[(int) encodedNanos[i] & 7];
      long second =
          Math.max(-MAX_EPOCH_SECOND, Math.min(target[i], MAX_EPOCH_SECOND)) + epochSecond;
      // For negative timestamps, writers round the seconds toward zero.
      second -= second < 0 && nanos > 999_999 ? 1 : 0;
      second += isUtc ? 0 : zone.getOffset(second * 1000) / 1000;
      target[i] = second * 1_000_000 + nanos / 1000;
    }
  }
}
