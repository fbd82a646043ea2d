package io.arrowproof.engine.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Escapes user-supplied names and strings for error messages and for suggested Spark SQL. */
public final class SqlText {
  private static final Pattern REGULAR_IDENTIFIER = Pattern.compile("[A-Za-z_]\\w*");

  /** Control characters, line separators and bidirectional overrides. */
  private static final Pattern CONTROL_CHARACTER =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  /** Spark substitutes variables before it parses a statement, even inside quotes. */
  private static final String VARIABLE_PREFIX = "${";

  /** Words that Spark can parse as a literal, a function or a clause where a name is expected. */
  private static final Set<String> KEYWORDS =
      Set.of(
          ("all and any as authorization both call case cast check collate collation column"
                  + " constraint create cross current_date current_path current_time"
                  + " current_timestamp current_user distinct else end escape except execute false"
                  + " fetch filter for foreign from full grant group having in inner intersect"
                  + " interval into is join lateral leading left natural not null offset on only or"
                  + " order outer overlaps primary recursive references right select session_user"
                  + " some sql table then time to trailing true union unique unknown user using"
                  + " when where with within")
              .split(" "));

  private SqlText() {}

  /** Replaces each control character with its Unicode escape, so that a message stays one line. */
  public static String escapeControlCharacters(String text) {
    return CONTROL_CHARACTER
        .matcher(text)
        .replaceAll(
            match -> Matcher.quoteReplacement("\\u%04X".formatted((int) match.group().charAt(0))));
  }

  /** Returns {@code name} in backticks. */
  public static String quoteName(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /**
   * Returns a reference to a column or table with these name parts. Backticks have no escape for a
   * control character or a variable, so such a name is passed to an {@code IDENTIFIER} clause.
   */
  public static String toIdentifier(List<String> parts) {
    String identifier = parts.stream().map(SqlText::quoteNameIfNeeded).collect(joining("."));
    return identifier.contains(VARIABLE_PREFIX) || CONTROL_CHARACTER.matcher(identifier).find()
        ? "IDENTIFIER(" + toStringLiteral(identifier) + ")"
        : identifier;
  }

  /** Returns a single-line string literal whose value is {@code text}. */
  public static String toStringLiteral(String text) {
    String escapedText =
        text.replace("\\", "\\\\").replace("'", "\\'").replace(VARIABLE_PREFIX, "\\u0024{");
    return "'" + escapeControlCharacters(escapedText) + "'";
  }

  private static String quoteNameIfNeeded(String name) {
    return REGULAR_IDENTIFIER.matcher(name).matches()
            && !KEYWORDS.contains(name.toLowerCase(Locale.ROOT))
        ? name
        : quoteName(name);
  }
}
