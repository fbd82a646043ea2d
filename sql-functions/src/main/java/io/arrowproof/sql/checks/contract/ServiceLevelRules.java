package io.arrowproof.sql.checks.contract;

import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Period;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DateType;

/** Translates the {@code slaProperties} that concern one object. */
record ServiceLevelRules(List<ContractObject> objects, ContractObject object, PropertyScope row) {
  void addRules(RuleCollector rules, ContractNode contract) {
    String defaultElements = contract.getChild("slaDefaultElement").getText("");
    for (ContractNode entry : contract.getChild("slaProperties").getElements()) {
      String property = entry.getChild("property").getText();
      String name = entry.getChild("id").getText("sla." + property);
      for (String element : entry.getChild("element").getText(defaultElements).split(",", -1)) {
        String reference = element.strip();
        String prefix = StringUtils.substringBefore(reference, ".");
        boolean isQualified =
            reference.contains(".")
                && objects.stream().anyMatch(candidate -> candidate.hasName(prefix));
        if (!isQualified || object.hasName(prefix)) {
          rules.addCheck(
              name,
              property,
              () ->
                  createAssertion(
                      entry,
                      property,
                      isQualified ? StringUtils.substringAfter(reference, ".") : reference));
        }
      }
    }
  }

  private String createAssertion(ContractNode entry, String property, String reference) {
    boolean isFreshness = property.matches("(?i)latency|ly|freshness");
    if (!isFreshness && !property.matches("(?i)retention|re")) {
      throw new UnsupportedRuleException(
          "the service level " + property + " cannot be measured on the rows");
    }
    if (reference.isEmpty()) {
      throw new UnsupportedRuleException("the service level has no element");
    }
    PropertyScope column = object.resolveScope(reference, row);
    if (!SqlLiterals.isTemporal(column.getType())) {
      throw new UnsupportedRuleException(
          "the element has type " + column.getType().simpleString() + ", not date or timestamp");
    }
    String cutoff = "current_timestamp() - " + createInterval(entry);
    String bound = column.getType() instanceof DateType ? "to_date(" + cutoff + ")" : cutoff;
    return (isFreshness
            ? "ASSERT count(%1$s) > 0 AND max(%1$s) >= %2$s"
            : "ASSERT min(%1$s) >= %2$s")
        .formatted(column.sql(), bound);
  }

  /** The value is a number with a unit, in one key or two, or an ISO 8601 duration. */
  private static String createInterval(ContractNode entry) {
    ContractNode value = entry.getChild("value");
    String text = value.getText();
    try {
      if (text.matches("P.*T.*")) {
        return "INTERVAL " + Duration.parse(text).toSeconds() + " SECONDS";
      }
      if (text.startsWith("P")) {
        Period period = Period.parse(text);
        return "make_interval(%d, %d, 0, %d)"
            .formatted(period.getYears(), period.getMonths(), period.getDays());
      }
    } catch (DateTimeException e) {
      throw value.createError("an ISO 8601 duration");
    }
    Matcher durationMatcher =
        Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)\\s*(\\p{Alpha}*)").matcher(text);
    value.requireCondition(durationMatcher.matches(), "a duration");
    String unit = entry.getChild("unit").getText(durationMatcher.group(2)).toLowerCase(Locale.ROOT);
    BigDecimal unitCount = new BigDecimal(durationMatcher.group(1));
    return switch (unit) {
      case "y", "yr", "year", "years" -> formatInterval(unitCount, "YEARS", 12, "MONTHS");
      case "mo", "month", "months" -> formatInterval(unitCount, "MONTHS", 30, "DAYS");
      case "w", "week", "weeks" -> formatInterval(unitCount, "WEEKS", 168, "HOURS");
      case "d", "day", "days" -> formatInterval(unitCount, "DAYS", 1440, "MINUTES");
      case "h", "hr", "hour", "hours" -> formatInterval(unitCount, "HOURS", 3600, "SECONDS");
      case "m", "min", "minute", "minutes" -> formatInterval(unitCount, "MINUTES", 60, "SECONDS");
      case "s", "sec", "second", "seconds" ->
          formatInterval(unitCount, "SECONDS", 1000, "MILLISECONDS");
      default -> throw new UnsupportedRuleException("unknown unit '" + unit + "'");
    };
  }

  /** An interval literal needs an integer, so a fraction is expressed in {@code smallerUnit}. */
  private static String formatInterval(
      BigDecimal unitCount, String unit, int ratio, String smallerUnit) {
    return "INTERVAL "
        + (unitCount.scale() == 0
            ? unitCount + " " + unit
            : unitCount.multiply(BigDecimal.valueOf(ratio)).toBigInteger() + " " + smallerUnit);
  }
}
