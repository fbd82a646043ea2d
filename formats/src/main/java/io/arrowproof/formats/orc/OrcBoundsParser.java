package io.arrowproof.formats.orc;

import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.schema.Literal;
import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.apache.orc.OrcFile.WriterVersion;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnStatistics;
import org.apache.orc.TypeDescription;
import org.apache.orc.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** Extracts from the statistics of a column the bounds that readers use. */
record OrcBoundsParser(TypeDescription type, WriterVersion writerVersion) {
  private static final Pattern DECIMAL_PATTERN = Pattern.compile("-?\\d{1,76}(\\.\\d{1,76})?");

  /** The Java writer truncates string bounds to this length. The C++ writer does not. */
  private static final int MAX_BOUND_BYTES = 1024;

  private static final byte[] UPPER_BOUND_SUFFIX = {-1};

  /** Prevents overflow when a timestamp bound is converted to microseconds. */
  private static final long MAX_TIMESTAMP_MILLIS = Long.MAX_VALUE / 2000;

  LiteralRange parseBounds(ColumnStatistics statistics) {
    return switch (type.getCategory()) {
      case BYTE, SHORT, INT, LONG -> {
        OrcProto.IntegerStatistics integerStatistics = statistics.getIntStatistics();
        yield integerStatistics.hasMinimum() && integerStatistics.hasMaximum()
            ? new LiteralRange(
                Literal.of(integerStatistics.getMinimum()),
                Literal.of(integerStatistics.getMaximum()))
            : LiteralRange.NONE;
      }
      case DATE -> {
        OrcProto.DateStatistics dateStatistics = statistics.getDateStatistics();
        yield dateStatistics.hasMinimum() && dateStatistics.hasMaximum()
            ? new LiteralRange(
                Literal.of((long) dateStatistics.getMinimum()),
                Literal.of((long) dateStatistics.getMaximum()))
            : LiteralRange.NONE;
      }
      case FLOAT, DOUBLE -> {
        OrcProto.DoubleStatistics doubleStatistics = statistics.getDoubleStatistics();
        // NaN invalidates the bounds. Readers detect that from the sum.
        yield doubleStatistics.hasMinimum()
                && doubleStatistics.hasMaximum()
                && Double.isFinite(doubleStatistics.getSum())
            ? new LiteralRange(
                Literal.of(doubleStatistics.getMinimum()),
                Literal.of(doubleStatistics.getMaximum()))
            : LiteralRange.NONE;
      }
      case DECIMAL -> {
        OrcProto.DecimalStatistics decimalStatistics = statistics.getDecimalStatistics();
        yield new LiteralRange(
            parseDecimalBound(decimalStatistics.getMinimum()),
            parseDecimalBound(decimalStatistics.getMaximum()));
      }
      case STRING, VARCHAR -> {
        OrcProto.StringStatistics stringStatistics = statistics.getStringStatistics();
        yield new LiteralRange(
            stringStatistics.hasMinimum()
                ? parseStringBound(stringStatistics.getMinimumBytes(), new byte[0])
                : null,
            stringStatistics.hasMaximum()
                ? parseStringBound(stringStatistics.getMaximumBytes(), UPPER_BOUND_SUFFIX)
                : null);
      }
      case BOOLEAN -> parseBooleanBounds(statistics);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          parseTimestampBounds(statistics.getTimestampStatistics());
      default -> LiteralRange.NONE;
    };
  }

  private static LiteralRange parseBooleanBounds(ColumnStatistics statistics) {
    if (statistics.getBucketStatistics().getCountCount() == 0
        || statistics.getNumberOfValues() == 0) {
      return LiteralRange.NONE;
    }
    long trueCount = statistics.getBucketStatistics().getCount(0);
    return new LiteralRange(
        Literal.of(trueCount == statistics.getNumberOfValues() ? 1L : 0L),
        Literal.of(trueCount == 0 ? 0L : 1L));
  }

  /** Widens the bounds by 1 second, the offset between writers for times before 1970 (ORC-763). */
  private LiteralRange parseTimestampBounds(OrcProto.TimestampStatistics timestampStatistics) {
    if (!writerVersion.includes(WriterVersion.ORC_135)
        || !timestampStatistics.hasMinimumUtc()
        || !timestampStatistics.hasMaximumUtc()) {
      return LiteralRange.NONE;
    }
    long minMillis = timestampStatistics.getMinimumUtc();
    long maxMillis = timestampStatistics.getMaximumUtc();
    return new LiteralRange(
        minMillis < -MAX_TIMESTAMP_MILLIS
            ? null
            : Literal.of((Math.min(minMillis, MAX_TIMESTAMP_MILLIS) - 1000) * 1000),
        maxMillis > MAX_TIMESTAMP_MILLIS
            ? null
            : Literal.of((Math.max(maxMillis, -MAX_TIMESTAMP_MILLIS) + 1001) * 1000 - 1));
  }

  private @Nullable Literal parseDecimalBound(String bound) {
    // Readers ignore the decimal bounds of this writer version (ORC-517).
    return writerVersion != WriterVersion.ORC_135 && DECIMAL_PATTERN.matcher(bound).matches()
        ? Literal.of(
            new BigDecimal(DecimalDecoder.toUnscaledValue(new BigDecimal(bound), type.getScale())))
        : null;
  }

  /** Writers and readers decode a bound as UTF-8, so one that contains U+FFFD is unreliable. */
  private static @Nullable Literal parseStringBound(
      ByteString encodedBound, byte[] truncationSuffix) {
    int length = Math.min(encodedBound.size(), MAX_BOUND_BYTES);
    while (length > 0
        && length < encodedBound.size()
        && Utf8.isContinuation(encodedBound.byteAt(length))) {
      length--;
    }
    ByteString prefix = encodedBound.substring(0, length);
    if (prefix.toStringUtf8().contains("\uFFFD")) {
      return null;
    }
    ByteString bound =
        length < encodedBound.size()
            ? prefix.concat(ByteString.copyFrom(truncationSuffix))
            : prefix;
    return Literal.of(bound.toByteArray());
  }
}
