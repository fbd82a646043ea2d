package io.arrowproof.write.ddl;

import io.arrowproof.config.ArrowproofProperties;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The property changes of one DDL statement. Setting a check also stores the session's SQL settings
 * with it, and removing a check removes them.
 */
final class PropertyUpdate {
  private final Map<String, String> previousProperties;
  private final Map<String, String> assignedProperties;
  private final Map<String, String> updatedProperties;

  /**
   * Applies {@code assignedProperties} and {@code removedKeys} to {@code previousProperties}, on a
   * copy.
   *
   * @throws IllegalArgumentException if an assigned key is unknown or its value is invalid
   */
  PropertyUpdate(
      Map<String, String> previousProperties,
      Map<String, String> assignedProperties,
      List<String> removedKeys,
      SQLConf sessionConf) {
    ArrowproofProperties.requireValidProperties(assignedProperties);
    this.previousProperties = previousProperties;
    this.assignedProperties = assignedProperties;
    this.updatedProperties = new HashMap<>(previousProperties);
    for (String key : removedKeys) {
      updatedProperties.remove(key);
      CheckProperties.getCheckName(key, CheckProperties.DEFINITION_PREFIX)
          .ifPresent(
              checkName -> updatedProperties.remove(CheckProperties.SETTINGS_PREFIX + checkName));
    }
    for (CheckDefinition definition : CheckProperties.getDefinitions(assignedProperties)) {
      String settingsKey = CheckProperties.SETTINGS_PREFIX + definition.name();
      if (isTextChanged(definition) || !updatedProperties.containsKey(settingsKey)) {
        updatedProperties.put(settingsKey, CheckSettings.captureSettings(sessionConf).toString());
      }
    }
    updatedProperties.putAll(assignedProperties);
    for (String key : assignedProperties.keySet()) {
      Optional<String> checkName =
          CheckProperties.getCheckName(key, CheckProperties.SETTINGS_PREFIX);
      if (checkName.isPresent()
          && !updatedProperties.containsKey(CheckProperties.DEFINITION_PREFIX + checkName.get())) {
        throw new IllegalArgumentException(
            SqlText.escapeControlCharacters(
                "Cannot set %s: the table has no check named %s".formatted(key, checkName.get())));
      }
    }
  }

  /** All properties after the statement. */
  Map<String, String> getUpdatedProperties() {
    return updatedProperties;
  }

  boolean isChanged(String key) {
    return !Objects.equals(previousProperties.get(key), updatedProperties.get(key));
  }

  /** The checks whose text or settings the statement assigns. */
  List<CheckDefinition> getAssignedChecks() {
    return CheckProperties.getDefinitions(updatedProperties).stream()
        .filter(definition ->
            assignedProperties.containsKey(CheckProperties.DEFINITION_PREFIX + definition.name())
                || assignedProperties.containsKey(
                    CheckProperties.SETTINGS_PREFIX + definition.name()))
        .toList();
  }

  /** The assigned checks that are new, or have other text or other explicit settings. */
  List<CheckDefinition> getChangedChecks() {
    return getAssignedChecks().stream()
        .filter(definition -> {
          String settingsKey = CheckProperties.SETTINGS_PREFIX + definition.name();
          return isTextChanged(definition)
              || (assignedProperties.containsKey(settingsKey) && isChanged(settingsKey));
        })
        .toList();
  }

  /** The changes to the checks' settings that the statement implies. */
  List<TableChange> getSettingsChanges() {
    return getChangedKeys()
        .filter(key ->
            key.startsWith(CheckProperties.SETTINGS_PREFIX) && !assignedProperties.containsKey(key))
        .map(key -> createChange(key, updatedProperties.get(key)))
        .toList();
  }

  /** The changes that restore the previous properties. */
  List<TableChange> getRollbackChanges() {
    return getChangedKeys().map(key -> createChange(key, previousProperties.get(key))).toList();
  }

  private Stream<String> getChangedKeys() {
    return Stream.concat(previousProperties.keySet().stream(), updatedProperties.keySet().stream())
        .distinct()
        .filter(this::isChanged);
  }

  private boolean isTextChanged(CheckDefinition definition) {
    String key = CheckProperties.DEFINITION_PREFIX + definition.name();
    return !definition.text().equals(previousProperties.get(key));
  }

  private static TableChange createChange(String key, @Nullable String value) {
    return value == null ? TableChange.removeProperty(key) : TableChange.setProperty(key, value);
  }
}
