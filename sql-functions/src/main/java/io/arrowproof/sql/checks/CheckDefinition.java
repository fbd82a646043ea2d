package io.arrowproof.sql.checks;

import java.io.Serializable;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A check as a table stores it, not yet parsed.
 *
 * @param storedSettings null if another engine or release set the check without SQL settings
 */
public record CheckDefinition(String name, String text, @Nullable String storedSettings)
    implements Serializable {

  /**
   * Parses the text under the stored settings, or under {@code sessionConf} if there are none.
   *
   * @throws InvalidCheckException if the text or the stored settings are malformed
   */
  public CheckConstraint parseConstraint(String tableName, SQLConf sessionConf) {
    return InvalidCheckException.translateErrors(
        tableName,
        name,
        () -> {
          CheckSettings settings =
              storedSettings == null
                  ? CheckSettings.captureSettings(sessionConf)
                  : CheckSettings.parseSettings(storedSettings);
          return settings.callWithSettings(
              () -> new CheckParser(text).parseConstraint(name, settings));
        });
  }
}
