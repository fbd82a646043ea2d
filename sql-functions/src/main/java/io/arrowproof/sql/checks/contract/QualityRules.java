package io.arrowproof.sql.checks.contract;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Translates the {@code quality} list of an object or a property. */
record QualityRules(ContractObject object, PropertyScope scope) {
  private static final Pattern WARNING_SEVERITY =
      Pattern.compile("(?i)info|warning|warn|low|minor|trivial");
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$?\\{(object|table|property|column)}");
  private static final Pattern ACTION_CLAUSE =
      Pattern.compile("(?i)\\bON\\s+VIOLATION\\s+\\w+\\s*$");

  void addRules(RuleCollector rules, ContractNode owner) {
    for (ContractNode rule : owner.getChild("quality").getElements()) {
      // ODCS 3.0 calls the metric "rule".
      String metric = rule.getChild("metric").getText(rule.getChild("rule").getText(""));
      String type = rule.getChild("type").getText("library");
      String kind = type.equals("library") && !metric.isEmpty() ? metric : type;
      String name =
          rule.getChild("id").getText(rule.getChild("name").getText(scope.createRuleName(kind)));
      ContractNode description = rule.getChild("description");
      rules.addRule(
          name,
          description.isPresent() ? description.getRawText().strip() : kind,
          uniqueName -> translateRule(uniqueName, rule, type, metric));
    }
  }

  private ContractRule translateRule(String name, ContractNode rule, String type, String metric) {
    return switch (type) {
      case "library" -> translateMetric(name, rule, metric);
      case "sql" -> createQuery(name, rule, replacePlaceholders(rule.getChild("query")));
      case "custom" -> translateCustomRule(name, rule);
      case "text" -> throw new UnsupportedRuleException("a text rule is not executable");
      default -> throw new UnsupportedRuleException("unknown rule type " + type);
    };
  }

  private ContractRule translateCustomRule(String name, ContractNode rule) {
    String engine = rule.getChild("engine").getText();
    if (!engine.equalsIgnoreCase("arrowproof")) {
      throw new UnsupportedRuleException("the rule is for the engine " + engine);
    }
    String definition = rule.getChild("implementation").getText().strip();
    return ACTION_CLAUSE.matcher(definition).find()
        ? new ContractRule.Check(name, definition)
        : createCheck(name, rule, definition + (definition.contains("--") ? "\n" : ""));
  }

  private ContractRule translateMetric(String name, ContractNode rule, String metric) {
    if (!metric.matches("rowCount|duplicateValues|(null|missing|invalid)Values")) {
      throw new UnsupportedRuleException("unknown metric '" + metric + "'");
    }
    String unit = rule.getChild("unit").getText("rows");
    boolean isPercent = unit.matches("(?i)percent(age)?|%");
    Comparison comparison = new Comparison(rule);
    if (metric.equals("rowCount")) {
      rule.getChild("unit").requireCondition(!isPercent, "rows");
      return createCheck(name, rule, "ASSERT " + comparison.toSql("count(*)"));
    }
    if (metric.equals("duplicateValues")) {
      return translateDuplicates(name, rule, comparison, isPercent);
    }
    rule.requireCondition(!scope.isRow(), "the metric " + metric + " to be on a property");
    String validCondition = createValidCondition(metric, rule.getChild("arguments"));
    if (comparison.requiresZero(isPercent)) {
      return createCheck(name, rule, scope.toRowCondition(validCondition));
    }
    scope.getColumnSql();
    String countSql = "count_if(NOT (" + validCondition + "))";
    return createCheck(
        name,
        rule,
        "ASSERT " + comparison.toSql(isPercent ? toPercentage(countSql, "count(*)") : countSql));
  }

  private String createValidCondition(String metric, ContractNode arguments) {
    if (metric.equals("nullValues")) {
      return scope.sql() + " IS NOT NULL";
    }
    if (metric.equals("missingValues")) {
      return scope.sql()
          + " IS NOT NULL AND NOT "
          + SqlLiterals.createInCondition(scope, arguments.getChild(metric).getElements());
    }
    List<String> conditions = new ArrayList<>();
    if (arguments.getChild("validValues").isPresent()) {
      conditions.add(
          SqlLiterals.createInCondition(scope, arguments.getChild("validValues").getElements()));
    }
    if (arguments.getChild("pattern").isPresent()) {
      conditions.add(
          SqlLiterals.createPatternCondition(scope, arguments.getChild("pattern").getText()));
    }
    arguments.requireCondition(!conditions.isEmpty(), "validValues or pattern");
    return String.join(" AND ", conditions);
  }

  /** The metric counts the keys that occur more than once, without those that have a null part. */
  private ContractRule translateDuplicates(
      String name, ContractNode rule, Comparison comparison, boolean isPercent) {
    ContractNode properties = rule.getChild("arguments").getChild("properties");
    List<String> columns =
        scope.isRow()
            ? properties.getElements().stream()
                .map(property -> object.resolveScope(property.getText(), scope).getColumnSql())
                .toList()
            : List.of(scope.getColumnSql());
    properties.requireCondition(!columns.isEmpty(), "a list of property names");
    String key = String.join(", ", columns);
    if (comparison.requiresZero(isPercent)) {
      return createCheck(name, rule, "UNIQUE (" + key + ")");
    }
    String countSql = "count_if(key_count > 1 AND is_complete)";
    return createQuery(
        name,
        rule,
        "SELECT %s FROM (SELECT count(*) AS key_count, %s IS NOT NULL AS is_complete FROM %s GROUP BY %s)"
            .formatted(
                isPercent ? toPercentage(countSql, "coalesce(sum(key_count), 0)") : countSql,
                String.join(" IS NOT NULL AND ", columns),
                SqlText.quoteName(object.getPhysicalName()),
                key));
  }

  private static String toPercentage(String countSql, String rowCountSql) {
    return "100 * " + countSql + " / greatest(" + rowCountSql + ", 1)";
  }

  private String replacePlaceholders(ContractNode query) {
    String sql =
        PLACEHOLDER
            .matcher(query.getRawText())
            .replaceAll(placeholder -> {
              boolean isObject = placeholder.group(1).matches("object|table");
              query.requireCondition(
                  isObject || !scope.isRow(), "no property placeholder in an object's rule");
              return Matcher.quoteReplacement(
                  isObject ? SqlText.quoteName(object.getPhysicalName()) : scope.getColumnSql());
            });
    return StringUtils.stripEnd(ContractNode.expandVariables(sql).strip(), ";");
  }

  private ContractRule createQuery(String name, ContractNode rule, String sql) {
    List<String> objectNames =
        object.getName().equalsIgnoreCase(object.getPhysicalName())
            ? List.of(object.getName())
            : List.of(object.getName(), object.getPhysicalName());
    return new ContractRule.Query(name, sql, objectNames, new Comparison(rule), isWarning(rule));
  }

  private static ContractRule createCheck(String name, ContractNode rule, String body) {
    return new ContractRule.Check(
        name, (body + (isWarning(rule) ? " ON VIOLATION WARN" : "")).strip());
  }

  private static boolean isWarning(ContractNode rule) {
    return WARNING_SEVERITY.matcher(rule.getChild("severity").getText("")).matches();
  }
}
