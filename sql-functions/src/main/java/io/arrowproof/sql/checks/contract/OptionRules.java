package io.arrowproof.sql.checks.contract;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/** Translates the {@code logicalTypeOptions} of one property. */
record OptionRules(ContractNode options, PropertyScope scope) {
  /** These only modify another option, or describe the data. */
  private static final Set<String> MODIFIERS =
      Set.of(
          "defaultTimezone",
          "elementType",
          "distanceMetric",
          "embeddingModel",
          "embeddingModelVersion");

  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final String IPV4 = OCTET + "(\\." + OCTET + "){3}";
  private static final String LABEL = "[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?";
  private static final String HEXTET = "\\p{XDigit}{1,4}";
  private static final Map<String, String> STRING_FORMATS =
      Map.of(
          "email", "[^@\\s]+@[^@\\s.]+\\.[^@\\s]+",
          "uuid", "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}",
          "uri", "[A-Za-z][A-Za-z0-9+.-]*:\\S*",
          "hostname", "(?=.{1,253}$)" + LABEL + "(\\." + LABEL + ")*",
          "ipv4", IPV4,
          "ipv6",
              "(H:){6}(H:H|V4)|(?!(.*:){9})(H(:H){0,6})?::((H:){0,6}(H|V4))?"
                  .replace("H", HEXTET)
                  .replace("V4", IPV4),
          "byte", "(?:[A-Za-z0-9+/]{4})*+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?");

  void addRules(RuleCollector rules) {
    options
        .getChildren()
        .forEach((key, option) -> {
          String name = scope.createRuleName(key);
          boolean isFlag =
              option.isBoolean()
                  && (key.startsWith("exclusive")
                      || (key.matches("uniqueItems|normalized") && !option.getBoolean()));
          if (key.equals("timezone")) {
            rules.addSchemaRule(
                name,
                key,
                () ->
                    TypeRules.describeMismatch(
                        scope.getType() instanceof TimestampType == option.getBoolean(),
                        option.getBoolean() ? "timestamp" : "timestamp_ntz",
                        scope.getType()));
          } else if (!MODIFIERS.contains(key) && !isFlag) {
            rules.addCheck(name, key, () -> scope.toRowCondition(createCondition(key, option)));
          }
        });
  }

  private String createCondition(String key, ContractNode option) {
    String value = scope.sql();
    String comparison = key.startsWith("min") ? " >= " : " <= ";
    return switch (key) {
      case "minLength", "maxLength" -> {
        scope.requireType(StringType.class, "a string");
        yield "length(" + value + ")" + comparison + option.getNumber();
      }
      case "pattern" -> SqlLiterals.createPatternCondition(scope, option.getText());
      case "format" -> createFormatCondition(option.getText());
      case "minimum" -> createBound(isExclusive("exclusiveMinimum") ? ">" : ">=", option);
      case "maximum" -> createBound(isExclusive("exclusiveMaximum") ? "<" : "<=", option);
      case "exclusiveMinimum" -> createBound(">", option);
      case "exclusiveMaximum" -> createBound("<", option);
      case "multipleOf" -> createMultipleCondition(option);
      case "minItems", "maxItems" -> createArraySize() + comparison + option.getNumber();
      case "dimensions" -> createArraySize() + " = " + option.getNumber();
      case "uniqueItems" -> createArraySize() + " = array_size(array_distinct(" + value + "))";
      case "normalized" ->
          "abs(sqrt(aggregate(%s, 0D, (total, element) -> total + pow(element, 2))) - 1) < 0.001"
              .formatted(value);
      case "minProperties", "maxProperties" ->
          value + " IS NULL OR " + createPropertyCount() + comparison + option.getNumber();
      case "required" ->
          value
              + " IS NULL OR "
              + option.getElements().stream()
                  .map(name -> createPresenceCondition(name.getText()))
                  .reduce("true", (left, right) -> left + " AND " + right)
                  .replaceFirst("true AND ", "");
      default ->
          throw new UnsupportedRuleException("unknown key " + key + " in logicalTypeOptions");
    };
  }

  /** In ODCS 3.0 the exclusive options are booleans that modify the inclusive ones. */
  private boolean isExclusive(String key) {
    return options.getChild(key).isBoolean() && options.getChild(key).getBoolean();
  }

  private String createBound(String comparisonOperator, ContractNode bound) {
    DataType type = scope.getType();
    if (!(type instanceof NumericType) && !SqlLiterals.isTemporal(type)) {
      throw new UnsupportedRuleException(
          "a bound applies to a number, date or timestamp, but the column has type "
              + type.simpleString());
    }
    ContractNode zoneName = options.getChild("defaultTimezone");
    ZoneId zone;
    try {
      zone = ZoneId.of(zoneName.getText("UTC"));
    } catch (DateTimeException e) {
      throw zoneName.createError("a time zone");
    }
    String literal =
        SqlLiterals.findLiteral(bound, type, zone)
            .orElseThrow(() ->
                bound.createError(
                    type instanceof NumericType ? "a number" : "an ISO 8601 date or timestamp"));
    return scope.sql() + " " + comparisonOperator + " " + literal;
  }

  private String createMultipleCondition(ContractNode option) {
    NumericType type = scope.requireType(NumericType.class, "a number");
    BigDecimal divisor = option.getNumber();
    option.requireCondition(divisor.signum() > 0, "a positive number");
    if (!(type instanceof FloatType || type instanceof DoubleType)) {
      return scope.sql() + " % " + divisor + " = 0";
    }
    // A binary float approximates a decimal multiple, so the comparison has a tolerance.
    return "abs(%1$s - round(%1$s / %2$s) * %2$s) <= abs(%1$s) * %3$s"
        .formatted(scope.sql(), divisor, type instanceof FloatType ? "1E-7" : "1E-15");
  }

  private String createFormatCondition(String format) {
    String pattern = STRING_FORMATS.get(format);
    if (pattern != null) {
      return SqlLiterals.createPatternCondition(scope, "^(" + pattern + ")$");
    }
    if (!format.matches("[iu](8|16|32|64|128)")) {
      throw new UnsupportedRuleException(
          "the format " + format + " defines no constraint that can be checked");
    }
    scope.requireType(NumericType.class, "a number");
    boolean isSigned = format.startsWith("i");
    BigInteger limit =
        BigInteger.ONE.shiftLeft(Integer.parseInt(format.substring(1)) - (isSigned ? 1 : 0));
    // Spark's integers have at most 38 digits, which is within the 128-bit ranges.
    BigInteger maxDecimal = BigInteger.TEN.pow(38).subtract(BigInteger.ONE);
    return scope.sql()
        + " BETWEEN "
        + (isSigned ? limit.min(maxDecimal).negate() : BigInteger.ZERO)
        + " AND "
        + limit.subtract(BigInteger.ONE).min(maxDecimal);
  }

  private String createArraySize() {
    scope.requireType(ArrayType.class, "an array");
    return "array_size(" + scope.sql() + ")";
  }

  private String createPropertyCount() {
    if (scope.getType() instanceof MapType) {
      return "size(" + scope.sql() + ")";
    }
    return Stream.of(scope.requireType(StructType.class, "a struct or map").fieldNames())
        .map(name -> "int(" + createPresenceCondition(name) + ")")
        .collect(Collectors.joining(" + "));
  }

  private String createPresenceCondition(String name) {
    if (scope.getType() instanceof MapType) {
      return "map_contains_key(" + scope.sql() + ", " + SqlText.toStringLiteral(name) + ")";
    }
    PropertyScope field = scope.enterField(name);
    return field.type() == null ? "false" : field.sql() + " IS NOT NULL";
  }
}
