package io.arrowproof.formats.internal.records;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The literals that Spark loads unchanged into a column of one primitive type. Not thread-safe. */
public final class ValueSyntax {
  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d++");
  private static final Pattern FLOATING_POINT =
      Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");
  private static final Pattern NON_FINITE = Pattern.compile("[+-]?(?:NaN|Infinity)");
  private static final Pattern DECIMAL_COMMA = Pattern.compile("[+-]?[\\d.]*+,\\d++");
  private static final Pattern UUID =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private final ColumnType type;
  private final ColumnType.Kind kind;
  private final ReaderOptions options;
  private final long maxInteger;
  private final byte[] maxIntegerDigits;
  private final @Nullable DecimalSyntax decimalSyntax;
  private final byte decimalSeparator;
  private final @Nullable TemporalSyntax temporalSyntax;
  private final boolean hasPattern;

  public ValueSyntax(ColumnType type, ReaderOptions options) {
    this.type = type;
    this.kind = type.kind();
    this.options = options;
    this.maxInteger =
        kind == ColumnType.Kind.INTEGER ? Long.MAX_VALUE >> (Long.SIZE - type.size()) : 0;
    this.maxIntegerDigits = Long.toString(maxInteger).getBytes(US_ASCII);
    this.decimalSyntax =
        kind == ColumnType.Kind.DECIMAL ? new DecimalSyntax(options.getLocale()) : null;
    this.decimalSeparator = decimalSyntax == null ? 0 : decimalSyntax.getCanonicalSeparator();
    this.temporalSyntax =
        kind == ColumnType.Kind.DATE || type.isTimestamp()
            ? new TemporalSyntax(kind, options)
            : null;
    this.hasPattern = temporalSyntax != null && temporalSyntax.hasPattern();
  }

  ColumnType getType() {
    return type;
  }

  /** Whether this class can validate the values of the type. */
  boolean isSupported() {
    return switch (kind) {
      case BOOLEAN, INTEGER, FLOAT, DECIMAL, STRING, BINARY, UUID, VARIANT -> true;
      case DATE, TIMESTAMP, TIMESTAMP_NTZ -> true;
      default -> false;
    };
  }

  /** Whether every text is valid. */
  public boolean isUnrestricted() {
    return kind == ColumnType.Kind.VARIANT
        || ((kind == ColumnType.Kind.STRING || kind == ColumnType.Kind.BINARY) && type.size() == 0);
  }

  /** The fast path: whether the UTF-8 bytes in [start, end) are a canonical, valid literal. */
  public boolean isCanonical(byte[] bytes, int start, int end) {
    return switch (kind) {
      case INTEGER -> CanonicalValues.isInteger(bytes, start, end, maxIntegerDigits);
      case FLOAT -> CanonicalValues.isFloatingPoint(bytes, start, end);
      case DECIMAL ->
          decimalSeparator != 0
              && CanonicalValues.isDecimal(
                  bytes, start, end, type.size() - type.scale(), type.scale(), decimalSeparator);
      case DATE -> !hasPattern && CanonicalValues.isDate(bytes, start, end);
      case TIMESTAMP -> !hasPattern && CanonicalValues.isTimestamp(bytes, start, end, true);
      case TIMESTAMP_NTZ -> !hasPattern && CanonicalValues.isTimestamp(bytes, start, end, false);
      case BOOLEAN -> CanonicalValues.isBoolean(bytes, start, end);
      case STRING -> type.size() == 0 || end - start <= type.size();
      default -> isUnrestricted();
    };
  }

  /** Describes {@code text} without quoting it if it is invalid, and otherwise returns null. */
  public @Nullable String findViolation(String text) {
    if (temporalSyntax != null) {
      return temporalSyntax.isValid(text) ? null : describeTemporalViolation();
    }
    if (decimalSyntax != null) {
      BigDecimal value = decimalSyntax.parseDecimal(text);
      return value == null ? describeNonNumber(text) : findDecimalViolation(value);
    }
    return switch (kind) {
      case BOOLEAN ->
          text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")
              ? null
              : "a value other than true and false";
      case INTEGER -> findIntegerViolation(text);
      case FLOAT -> findFloatingPointViolation(text);
      case STRING -> findLengthViolation(text);
      case UUID -> UUID.matcher(text).matches() ? null : "a value that is not a UUID";
      default -> null;
    };
  }

  /** Whether the valid {@code text} has a comma that could be a decimal comma. */
  boolean isAmbiguous(String text) {
    return decimalSyntax != null && decimalSyntax.isAmbiguous(text);
  }

  private @Nullable String findIntegerViolation(String text) {
    if (!INTEGER.matcher(text).matches()) {
      return "a value that is not an integer";
    }
    try {
      long value = Long.parseLong(text);
      return value >= ~maxInteger && value <= maxInteger ? null : "an integer out of range";
    } catch (NumberFormatException e) {
      return "an integer out of range";
    }
  }

  private @Nullable String findFloatingPointViolation(String text) {
    String number = text.trim();
    if (FLOATING_POINT.matcher(number).matches()) {
      double value =
          type.size() == Float.SIZE ? Float.parseFloat(number) : Double.parseDouble(number);
      return Double.isInfinite(value) ? "a number out of range" : null;
    }
    boolean isNonFinite =
        NON_FINITE.matcher(number).matches()
            || List.of(ReaderOption.NAN_VALUE, ReaderOption.POSITIVE_INF, ReaderOption.NEGATIVE_INF)
                .stream()
                .anyMatch(key -> options.get(key).equals(text));
    return isNonFinite ? null : describeNonNumber(text);
  }

  /** Like {@link #findViolation}, for a number in a decimal column. */
  public @Nullable String findDecimalViolation(BigDecimal number) {
    BigDecimal value = number.stripTrailingZeros();
    long integerDigitCount = (long) value.precision() - value.scale();
    if (value.signum() != 0 && integerDigitCount > type.size() - type.scale()) {
      return integerDigitCount + " digits before the decimal separator";
    }
    return value.scale() > type.scale()
        ? value.scale() + " digits after the decimal separator, which Spark would round"
        : null;
  }

  /** Excludes the trailing spaces of {@code text}, since a VARCHAR column removes them. */
  private @Nullable String findLengthViolation(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    int characterCount = text.codePointCount(0, end);
    return type.size() > 0 && characterCount > type.size() ? characterCount + " characters" : null;
  }

  private static String describeNonNumber(String text) {
    return DECIMAL_COMMA.matcher(text).matches()
        ? "a decimal comma, which Spark reads only in a decimal column with the locale option"
        : "a value that is not a number";
  }

  private String describeTemporalViolation() {
    ReaderOption key = TemporalSyntax.getPatternKey(kind);
    String expected =
        switch (kind) {
          case DATE -> "yyyy-MM-dd without a time of day";
          case TIMESTAMP -> "yyyy-MM-dd HH:mm:ss";
          default -> "yyyy-MM-dd HH:mm:ss without a time zone";
        };
    return hasPattern
        ? "a value that does not match " + key + " " + options.get(key)
        : "a value that is not a valid " + expected + ", and " + key + " is not set";
  }
}
