package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.DateTimePatterns;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The dates or timestamps that Spark loads unchanged. Spark also accepts a missing day or date, and
 * discards any text after the day in a DATE column.
 */
final class TemporalSyntax {
  private static final Pattern DEFAULT_SYNTAX =
      Pattern.compile(
          "(\\d{4})-(\\d\\d?)-(\\d\\d?)"
              + "(?:[ T](\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(?:\\.(\\d*+))?([^\\d.].*)?)?)?)?");

  private final ColumnType.Kind kind;
  private final @Nullable DateTimeFormatter formatter;

  TemporalSyntax(ColumnType.Kind kind, ReaderOptions options) {
    String pattern = options.get(getPatternKey(kind));
    this.kind = kind;
    // Spark applies the locale option to all but timestampNTZFormat.
    ReaderOptions localeSource =
        kind == ColumnType.Kind.TIMESTAMP_NTZ ? ReaderOptions.DEFAULTS : options;
    this.formatter =
        pattern.isEmpty()
            ? null
            : DateTimePatterns.compilePattern(pattern, localeSource.getLocale());
  }

  static ReaderOption getPatternKey(ColumnType.Kind kind) {
    return switch (kind) {
      case DATE -> ReaderOption.DATE_FORMAT;
      case TIMESTAMP -> ReaderOption.TIMESTAMP_FORMAT;
      default -> ReaderOption.TIMESTAMP_NTZ_FORMAT;
    };
  }

  boolean hasPattern() {
    return formatter != null;
  }

  boolean isValid(String text) {
    try {
      return formatter == null ? matchesDefaultSyntax(text) : matchesPattern(text, formatter);
    } catch (DateTimeException e) {
      return false;
    }
  }

  private boolean matchesDefaultSyntax(String text) {
    Matcher match = DEFAULT_SYNTAX.matcher(text.trim());
    if (!match.matches()) {
      return false;
    }
    LocalDate date = LocalDate.of(parseGroup(match, 1), parseGroup(match, 2), parseGroup(match, 3));
    LocalTime time = LocalTime.of(parseGroup(match, 4), parseGroup(match, 5), parseGroup(match, 6));
    boolean hasFraction = match.group(7) != null && !match.group(7).matches("0*");
    String zone = match.group(8);
    return isRepresentable(
        date,
        hasFraction || !time.equals(LocalTime.MIDNIGHT),
        zone == null ? null : ZoneId.of(zone.trim(), ZoneId.SHORT_IDS));
  }

  private boolean matchesPattern(String text, DateTimeFormatter pattern) {
    // Avoids the cost of an exception for most invalid values.
    if (pattern.parseUnresolved(text, new ParsePosition(0)) == null) {
      return false;
    }
    TemporalAccessor parsed = pattern.parse(text);
    LocalDate date = parsed.query(TemporalQueries.localDate());
    if (date == null) {
      date =
          LocalDate.of(
              getField(parsed, ChronoField.YEAR, 1970),
              getField(parsed, ChronoField.MONTH_OF_YEAR, 1),
              getField(parsed, ChronoField.DAY_OF_MONTH, 1));
    }
    // A dateFormat with a time of day is an explicit request to discard it.
    return isRepresentable(date, false, parsed.query(TemporalQueries.zone()));
  }

  private boolean isRepresentable(LocalDate date, boolean hasTimeOfDay, @Nullable ZoneId zone) {
    return date.getYear() >= 1
        && date.getYear() <= 9999
        && !(kind == ColumnType.Kind.DATE && hasTimeOfDay)
        && !(kind == ColumnType.Kind.TIMESTAMP_NTZ && zone != null);
  }

  private static int getField(TemporalAccessor parsed, ChronoField field, int defaultValue) {
    return parsed.isSupported(field) ? parsed.get(field) : defaultValue;
  }

  private static int parseGroup(Matcher match, int group) {
    return match.group(group) == null ? 0 : Integer.parseInt(match.group(group));
  }
}
