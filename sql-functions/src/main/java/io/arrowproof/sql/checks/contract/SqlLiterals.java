package io.arrowproof.sql.checks.contract;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/** Converts a contract's scalars and patterns to SQL for the type of a column. */
final class SqlLiterals {
  /** An escape, a character class, or a dollar sign outside both. */
  private static final Pattern REGEX_TOKEN =
      Pattern.compile("(?s)\\\\.|\\[(?:\\\\.|[^\\]\\\\])*+]|\\$");

  private SqlLiterals() {}

  /**
   * Returns empty if no value of {@code type} equals {@code scalar}. {@code zone} is the default.
   */
  static Optional<String> findLiteral(ContractNode scalar, DataType type, ZoneId zone) {
    String text = scalar.getText();
    if (type instanceof NumericType) {
      // A decimal literal is compared with a float as a double, which a float such as 0.1 exceeds.
      return scalar
          .findNumber()
          .map(number ->
              type instanceof FloatType ? "CAST(" + number + " AS FLOAT)" : number.toString());
    } else if (type instanceof BooleanType) {
      return Optional.of(text.toLowerCase(Locale.ROOT))
          .filter(value -> value.matches("true|false"));
    } else if (type instanceof StringType) {
      return Optional.of(SqlText.toStringLiteral(text));
    } else if (isTemporal(type)) {
      return parseDateTime(text, zone).map(dateTime -> formatTemporal(dateTime, type));
    }
    throw new UnsupportedRuleException(
        "values of type " + type.simpleString() + " cannot be compared");
  }

  /** Returns "value IN (...)", for those of {@code scalars} that are not null and have its type. */
  static String createInCondition(PropertyScope scope, List<ContractNode> scalars) {
    List<String> literals =
        scalars.stream()
            .filter(ContractNode::isPresent)
            .flatMap(scalar -> findLiteral(scalar, scope.getType(), ZoneOffset.UTC).stream())
            .toList();
    return literals.isEmpty()
        ? scope.sql() + " <> " + scope.sql()
        : scope.sql() + " IN (" + String.join(", ", literals) + ")";
  }

  /**
   * Returns an unanchored search for an ECMA-262 pattern, whose $ does not match before a newline.
   */
  static String createPatternCondition(PropertyScope scope, String ecmaPattern) {
    scope.requireType(StringType.class, "a string");
    String pattern =
        REGEX_TOKEN
            .matcher(ecmaPattern)
            .replaceAll(token ->
                Matcher.quoteReplacement(token.group().equals("$") ? "\\z" : token.group()));
    try {
      Pattern.compile(pattern);
    } catch (PatternSyntaxException e) {
      throw new UnsupportedRuleException("Java cannot compile the pattern: " + e.getDescription());
    }
    return scope.sql() + " RLIKE " + SqlText.toStringLiteral(pattern);
  }

  static boolean isTemporal(DataType type) {
    return type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType;
  }

  private static Optional<ZonedDateTime> parseDateTime(String text, ZoneId zone) {
    try {
      String isoText =
          text.length() <= "yyyy-mm-dd".length()
              ? text + "T00:00"
              : text.replaceFirst(" ", "T").replace(" ", "");
      boolean hasOffset = isoText.matches(".*T.*[Z+-].*");
      return Optional.of(
          hasOffset ? ZonedDateTime.parse(isoText) : LocalDateTime.parse(isoText).atZone(zone));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  private static String formatTemporal(ZonedDateTime dateTime, DataType type) {
    if (type instanceof TimestampType) {
      return "TIMESTAMP '" + dateTime.toInstant() + "'";
    }
    boolean isDate = type instanceof DateType && dateTime.toLocalTime().toNanoOfDay() == 0;
    return isDate
        ? "DATE '" + dateTime.toLocalDate() + "'"
        : "TIMESTAMP_NTZ '" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(dateTime) + "'";
  }
}
