package io.arrowproof.formats.internal.records;

import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.ParsePosition;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The decimals that Spark loads unchanged in a locale. Spark deletes grouping separators at any
 * position, so it reads {@code 1,5} as 15; here they must separate groups of three digits.
 */
final class DecimalSyntax {
  private static final int MAX_LENGTH = 1000;

  private final char decimalSeparator;
  private final char groupingSeparator;
  private final Pattern pattern;

  /** Null for the US locale, for which Spark uses the syntax of BigDecimal. */
  private final @Nullable DecimalFormat localizedFormat;

  DecimalSyntax(Locale locale) {
    DecimalFormatSymbols symbols = new DecimalFormatSymbols(locale);
    decimalSeparator = symbols.getDecimalSeparator();
    groupingSeparator = symbols.getGroupingSeparator();
    pattern =
        Pattern.compile(
            "[+-]?(?:[1-9]\\d{0,2}(?:%s\\d{3})++|\\d*+)(?:%s\\d*+)?(?:[eE][+-]?\\d{1,4})?"
                .formatted(
                    Pattern.quote(String.valueOf(groupingSeparator)),
                    Pattern.quote(String.valueOf(decimalSeparator))));
    localizedFormat = locale.equals(Locale.US) ? null : new DecimalFormat("", symbols);
    if (localizedFormat != null) {
      localizedFormat.setParseBigDecimal(true);
    }
  }

  /** Returns the decimal separator if this locale has the canonical syntax otherwise, or 0. */
  byte getCanonicalSeparator() {
    return parseDecimal("-1" + decimalSeparator + "5") != null && decimalSeparator < 0x80
        ? (byte) decimalSeparator
        : 0;
  }

  /** Returns the value of {@code text}, or null if it is not a decimal. */
  @Nullable BigDecimal parseDecimal(String text) {
    if (text.length() > MAX_LENGTH || !pattern.matcher(text).matches()) {
      return null;
    }
    if (localizedFormat != null) {
      ParsePosition position = new ParsePosition(0);
      return localizedFormat.parse(text, position) instanceof BigDecimal value
              && position.getIndex() == text.length()
          ? value
          : null;
    }
    try {
      return new BigDecimal(text.replace(",", ""));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /** Whether {@code text} would be a different number if its only comma were a decimal comma. */
  boolean isAmbiguous(String text) {
    return groupingSeparator == ','
        && text.indexOf(',') >= 0
        && text.indexOf(',') == text.lastIndexOf(',')
        && text.indexOf('.') < 0;
  }
}
