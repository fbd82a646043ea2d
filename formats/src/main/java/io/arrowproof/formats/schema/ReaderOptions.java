package io.arrowproof.formats.schema;

import static java.util.stream.Collectors.toMap;

import io.arrowproof.engine.internal.text.SqlText;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options of Spark's CSV and JSON readers that affect parsing. Immutable. */
public final class ReaderOptions implements Serializable {
  public static final ReaderOptions DEFAULTS = new ReaderOptions(new TreeMap<>());

  private static final Map<String, ReaderOption> KEYS_BY_LOWER_CASE_NAME =
      Arrays.stream(ReaderOption.values())
          .collect(toMap(key -> toLowerCase(key.sparkName), key -> key));
  private static final Map<String, ReaderOption> ALIASES =
      Map.of("delimiter", ReaderOption.SEP, "charset", ReaderOption.ENCODING);

  /** Options that affect only writing, schema inference, or the handling of invalid records. */
  private static final Set<String> IRRELEVANT_NAMES =
      Set.of(
          ("codec columnnameofcorruptrecord columnpruning compression dropfieldifallnull"
                  + " escapequotes extension ignorenullfields inferschema infertimestamp"
                  + " inputbuffersize mode preferdate prefersdecimal pretty primitivesasstring"
                  + " quoteall samplingratio unescapedquotehandling")
              .split(" "));

  private final SortedMap<ReaderOption, String> values;

  private ReaderOptions(SortedMap<ReaderOption, String> values) {
    this.values = values;
  }

  /**
   * Parses options with case-insensitive names, as passed to Spark's reader.
   *
   * @throws IllegalArgumentException if an option is unknown, not implemented or has an invalid
   *     value
   */
  public static ReaderOptions parseOptions(Map<String, String> options) {
    SortedMap<ReaderOption, String> values = new TreeMap<>();
    options.forEach((name, value) -> {
      ReaderOption key = KEYS_BY_LOWER_CASE_NAME.get(toLowerCase(name));
      ReaderOption aliasedKey = ALIASES.get(toLowerCase(name));
      if (key != null) {
        values.put(key, value);
      } else if (aliasedKey != null) {
        values.putIfAbsent(aliasedKey, value);
      } else if (!IRRELEVANT_NAMES.contains(toLowerCase(name))) {
        throw new IllegalArgumentException(
            "The reader option '%s' is unknown or not implemented: expected one of %s"
                .formatted(SqlText.escapeControlCharacters(name), List.of(ReaderOption.values())));
      }
    });
    ReaderOptions parsedOptions = new ReaderOptions(values);
    values.forEach(parsedOptions::checkValue);
    return parsedOptions;
  }

  private void checkValue(ReaderOption key, String value) {
    switch (key) {
      case SEP -> {
        String delimiter = getDelimiter();
        boolean hasReservedCharacter =
            Stream.of("\r", "\n", get(ReaderOption.QUOTE))
                .anyMatch(reserved -> !reserved.isEmpty() && delimiter.contains(reserved));
        requireValidValue(
            !delimiter.isEmpty() && !hasReservedCharacter,
            key,
            "one or more characters other than the quote and line separators");
      }
      case QUOTE, ESCAPE ->
          requireValidValue(
              value.matches("[\\p{ASCII}&&[^\r\n]]?"), key, "at most one ASCII character");
      case COMMENT -> requireValidValue(value.length() <= 1, key, "at most one character");
      case LINE_SEP -> requireValidValue(value.matches("\r\n|\r|\n"), key, "LF, CR or CRLF");
      case ENCODING ->
          requireValidValue(
              value.matches("\\w[\\w.:+-]*") && Charset.isSupported(value), key, "a charset");
      case TIME_ZONE -> requireValidValue(isTimeZone(value), key, "a time zone id");
      case DATE_FORMAT, TIMESTAMP_FORMAT, TIMESTAMP_NTZ_FORMAT ->
          requireValidValue(DateTimePatterns.isSupported(value), key, "a Spark datetime pattern");
      default ->
          requireValidValue(
              !key.defaultValue.matches("true|false") || value.matches("(?i)true|false"),
              key,
              "true or false");
    }
  }

  private static boolean isTimeZone(String zoneId) {
    try {
      return ZoneId.of(zoneId, ZoneId.SHORT_IDS) != null;
    } catch (DateTimeException e) {
      return false;
    }
  }

  private void requireValidValue(boolean condition, ReaderOption key, String expected) {
    if (!condition) {
      throw new IllegalArgumentException(
          "Cannot parse the reader option %s='%s': expected %s"
              .formatted(key, SqlText.escapeControlCharacters(get(key)), expected));
    }
  }

  /** Returns the value of {@code key}, or its default; an empty string if it has neither. */
  public String get(ReaderOption key) {
    return values.getOrDefault(key, key.defaultValue);
  }

  public boolean isEnabled(ReaderOption key) {
    return Boolean.parseBoolean(get(key));
  }

  /**
   * Returns {@link ReaderOption#SEP} with its backslash escapes resolved; empty if one is invalid.
   */
  public String getDelimiter() {
    String text = get(ReaderOption.SEP);
    StringBuilder delimiter = new StringBuilder();
    int index = 0;
    while (index < text.length()) {
      char character = text.charAt(index++);
      if (character == '\\') {
        int escapeIndex = index < text.length() ? "trbf\"'\\".indexOf(text.charAt(index++)) : -1;
        if (escapeIndex < 0) {
          return "";
        }
        character = "\t\r\b\f\"'\\".charAt(escapeIndex);
      }
      delimiter.append(character);
    }
    return delimiter.toString();
  }

  public Charset getCharset() {
    return Charset.forName(get(ReaderOption.ENCODING));
  }

  public Locale getLocale() {
    return Locale.forLanguageTag(get(ReaderOption.LOCALE));
  }

  public ReaderOptions withOption(ReaderOption key, String value) {
    SortedMap<ReaderOption, String> newValues = new TreeMap<>(values);
    newValues.put(key, value);
    return new ReaderOptions(newValues);
  }

  /** Returns the options that were set, by Spark's names. */
  public Map<String, String> toSparkOptions() {
    SortedMap<String, String> options = new TreeMap<>();
    values.forEach((key, value) -> options.put(key.sparkName, value));
    return Collections.unmodifiableSortedMap(options);
  }

  private static String toLowerCase(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ReaderOptions options && values.equals(options.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
