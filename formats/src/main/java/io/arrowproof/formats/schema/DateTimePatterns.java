package io.arrowproof.formats.schema;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles Spark's datetime patterns for parsing. */
public final class DateTimePatterns {
  private static final Pattern QUOTED_TEXT = Pattern.compile("'[^']*'");

  /** Quoted text, a run of fraction letters, or a run of other characters. */
  private static final Pattern TOKEN = Pattern.compile("(?:'[^']*')+|S+|[^'S]+|'");

  /** The letters and lengths that Spark rejects in a pattern for parsing. */
  private static final Pattern REJECTED_LETTERS =
      Pattern.compile("[YWwuecABnNpEFqQ]|G{5}|M{5}|L{5}|y{7}");

  private DateTimePatterns() {}

  static boolean isSupported(String pattern) {
    try {
      compilePattern(pattern, Locale.US);
      return !pattern.isEmpty() && !REJECTED_LETTERS.matcher(removeQuotedText(pattern)).find();
    } catch (IllegalArgumentException | IllegalStateException e) {
      return false;
    }
  }

  /** As in Spark, {@code y} is the proleptic year and {@code SSS} accepts one to three digits. */
  public static DateTimeFormatter compilePattern(String pattern, Locale locale) {
    boolean hasEra = removeQuotedText(pattern).contains("G");
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    Matcher tokenMatcher = TOKEN.matcher(pattern);
    while (tokenMatcher.find()) {
      String token = tokenMatcher.group();
      if (token.startsWith("S")) {
        builder.appendFraction(ChronoField.NANO_OF_SECOND, 1, token.length(), false);
      } else {
        builder.appendPattern(hasEra || token.startsWith("'") ? token : token.replace('y', 'u'));
      }
    }
    return builder.toFormatter(locale).withResolverStyle(ResolverStyle.STRICT);
  }

  private static String removeQuotedText(String pattern) {
    return QUOTED_TEXT.matcher(pattern).replaceAll("");
  }
}
