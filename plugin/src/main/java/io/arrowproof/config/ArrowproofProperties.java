package io.arrowproof.config;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.CheckProperties;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Validates the table properties under {@code arrowproof.}. */
public final class ArrowproofProperties {
  private static final Logger LOG = LoggerFactory.getLogger(ArrowproofProperties.class);

  /** The prefixes of keys that end in the name of a check or the id of a batch. */
  private static final List<String> NAMED_KEY_PREFIXES =
      List.of(
          CheckProperties.DEFINITION_PREFIX,
          CheckProperties.SETTINGS_PREFIX,
          Settings.PENDING_BATCH_PREFIX);

  private ArrowproofProperties() {}

  /**
   * Validates properties that a statement assigns. Keys with other prefixes are ignored.
   *
   * @throws IllegalArgumentException for an unknown key or value, listing the allowed ones
   */
  public static void requireValidProperties(Map<String, String> properties) {
    List<String> unknownKeys = findUnknownKeys(properties);
    if (!unknownKeys.isEmpty()) {
      throw new IllegalArgumentException(
          "Unknown table property '%s': expected one of %s"
              .formatted(
                  SqlText.escapeControlCharacters(unknownKeys.get(0)),
                  Settings.formatKeys(Setting::tableKey)));
    }
    properties.forEach((key, value) ->
        findSetting(key).ifPresent(setting -> setting.requireValidValue(key, value)));
  }

  /** Logs the unknown keys of an existing table, which a newer release may have set. */
  public static void logUnknownKeys(String tableName, Map<String, String> properties) {
    for (String key : findUnknownKeys(properties)) {
      LOG.warn(
          "Table {} has the unknown property '{}', which has no effect",
          tableName,
          SqlText.escapeControlCharacters(key));
    }
  }

  /** Whether {@code key} has Arrowproof's table or session prefix, ignoring case and whitespace. */
  public static boolean isReservedKey(String key) {
    String normalizedKey = key.strip().toLowerCase(Locale.ROOT);
    return normalizedKey.startsWith(Settings.TABLE_PREFIX)
        || normalizedKey.startsWith(Settings.SESSION_PREFIX);
  }

  private static List<String> findUnknownKeys(Map<String, String> properties) {
    return properties.keySet().stream()
        .filter(key -> isReservedKey(key) && !isNamedKey(key) && findSetting(key).isEmpty())
        .sorted()
        .toList();
  }

  private static boolean isNamedKey(String key) {
    return NAMED_KEY_PREFIXES.stream()
        .anyMatch(prefix -> key.startsWith(prefix) && !key.equals(prefix));
  }

  private static Optional<Setting<?>> findSetting(String key) {
    return Settings.findSetting(Setting::tableKey, key);
  }
}
