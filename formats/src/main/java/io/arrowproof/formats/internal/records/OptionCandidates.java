package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.ReaderOption;
import io.arrowproof.formats.schema.ReaderOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The candidate value formats for inference, as reader options. */
final class OptionCandidates {
  /** A locale with a decimal comma and a grouping dot. */
  static final String DECIMAL_COMMA_LOCALE = "de-DE";

  private static final List<String> DATE_PATTERNS =
      List.of(
          "yyyy/M/d",
          "yyyy.M.d",
          "yyyyMMdd",
          "d.M.yyyy",
          "d/M/yyyy",
          "M/d/yyyy",
          "d-M-yyyy",
          "M-d-yyyy",
          "d MMM yyyy",
          "d-MMM-yyyy",
          "MMM d, yyyy",
          "d MMMM yyyy",
          "MMMM d, yyyy",
          "d.M.yy",
          "d/M/yy",
          "M/d/yy",
          "d-MMM-yy");

  private static final List<String> TIMESTAMP_PATTERNS =
      Stream.concat(
              Stream.concat(DATE_PATTERNS.stream(), Stream.of("yyyy-MM-dd"))
                  .flatMap(
                      date -> Stream.of(date + "[ H:mm[:ss[.SSSSSS]]]", date + " h:mm[:ss] a")),
              Stream.of(
                  "yyyy-MM-dd'T'HH:mm[:ss[.SSSSSS]]XXX",
                  "yyyy-MM-dd HH:mm:ss,SSS",
                  "yyyyMMdd'T'HHmmss[X]",
                  "yyyyMMddHHmmss"))
          .toList();

  private static final Map<String, String> SWAPPED_PREFIXES =
      Map.of("d/M", "M/d", "M/d", "d/M", "d-M-", "M-d-", "M-d-", "d-M-");

  private static final List<ReaderOption> PATTERN_KEYS =
      List.of(
          ReaderOption.DATE_FORMAT,
          ReaderOption.TIMESTAMP_FORMAT,
          ReaderOption.TIMESTAMP_NTZ_FORMAT);

  /** Options with which Spark also loads the file, but with different values. */
  record Alternative(ReaderOptions options, String description) {}

  private OptionCandidates() {}

  /** Returns the variations of {@code options} with which {@code text} is a valid {@code type}. */
  static List<ReaderOptions> findAcceptingOptions(
      ColumnType type, String text, ReaderOptions options) {
    Stream<ReaderOptions> candidates =
        switch (type.kind()) {
          case DECIMAL -> Stream.of(options.withOption(ReaderOption.LOCALE, DECIMAL_COMMA_LOCALE));
          case DATE ->
              DATE_PATTERNS.stream()
                  .map(pattern -> options.withOption(ReaderOption.DATE_FORMAT, pattern));
          case TIMESTAMP, TIMESTAMP_NTZ ->
              TIMESTAMP_PATTERNS.stream()
                  .map(pattern ->
                      options.withOption(TemporalSyntax.getPatternKey(type.kind()), pattern));
          default -> Stream.empty();
        };
    return candidates
        .filter(candidate -> new ValueSyntax(type, candidate).findViolation(text) == null)
        .toList();
  }

  /** Returns the options that differ from the inferred {@code options} by day and month order. */
  static List<Alternative> swapDayAndMonth(ReaderOptions options) {
    List<Alternative> alternatives = new ArrayList<>();
    for (ReaderOption key : PATTERN_KEYS) {
      String pattern = options.get(key);
      SWAPPED_PREFIXES.forEach((prefix, swappedPrefix) -> {
        if (pattern.startsWith(prefix)) {
          String swappedPattern = swappedPrefix + pattern.substring(prefix.length());
          alternatives.add(
              new Alternative(
                  options.withOption(key, swappedPattern),
                  "the day or the month can be first: the values match both %s=%s and %s"
                      .formatted(key, pattern, swappedPattern)));
        }
      });
    }
    return alternatives;
  }

  /** Whether an inferred pattern has a two-digit year, whose century is unknown. */
  static boolean hasTwoDigitYear(ReaderOptions options) {
    return PATTERN_KEYS.stream()
        .map(options::get)
        .anyMatch(pattern -> pattern.contains("yy") && !pattern.contains("yyyy"));
  }
}
