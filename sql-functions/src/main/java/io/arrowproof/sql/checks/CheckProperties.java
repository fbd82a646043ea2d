package io.arrowproof.sql.checks;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.internal.SQLConf;

/** Reads the checks that a table stores in its properties. */
public final class CheckProperties {
  /** Followed by a check's name, the key of its definition. */
  public static final String DEFINITION_PREFIX = "arrowproof.check.";

  /** Followed by a check's name, the key of its {@link CheckSettings}. */
  public static final String SETTINGS_PREFIX = "arrowproof.sql-conf.";

  private CheckProperties() {}

  /** Returns the definitions, sorted by name. */
  public static List<CheckDefinition> getDefinitions(Map<String, String> properties) {
    return properties.keySet().stream()
        .flatMap(key -> getCheckName(key, DEFINITION_PREFIX).stream())
        .sorted()
        .map(checkName ->
            new CheckDefinition(
                checkName,
                properties.getOrDefault(DEFINITION_PREFIX + checkName, ""),
                properties.get(SETTINGS_PREFIX + checkName)))
        .toList();
  }

  /** Parses every definition with {@link CheckDefinition#parseConstraint}. */
  public static List<CheckConstraint> parseChecks(
      String tableName, Map<String, String> properties, SQLConf sessionConf) {
    return getDefinitions(properties).stream()
        .map(definition -> definition.parseConstraint(tableName, sessionConf))
        .toList();
  }

  /** Returns the non-empty name that follows {@code prefix} in {@code key}. */
  public static Optional<String> getCheckName(String key, String prefix) {
    return key.startsWith(prefix) && key.length() > prefix.length()
        ? Optional.of(key.substring(prefix.length()))
        : Optional.empty();
  }
}
