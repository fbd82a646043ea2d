package io.arrowproof.config;

import java.util.Locale;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.execution.command.SetCommand;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Tuple2;
import scala.runtime.BoxedUnit;

/** Rejects an invalid session setting when it is set, instead of in a later query. */
public final class SessionSettings {
  private SessionSettings() {}

  /** Registers each setting, so that Spark validates new values and {@code SET -v} lists them. */
  public static synchronized void registerConfigEntries() {
    for (Setting<?> setting : Settings.ALL) {
      String key = setting.sessionKey();
      // Spark's registry persists after a SparkContext stops.
      if (key != null && ConfigEntry.findEntry(key) == null) {
        SQLConf.buildConf(key)
            .doc(setting.description() + " Values: " + setting.allowedValues() + ".")
            .stringConf()
            .transform(value -> {
              requireValidSetting(key, value);
              return value;
            })
            .createWithDefault(setting.defaultText());
      }
    }
  }

  /**
   * Validates a Spark setting. Keys with other prefixes are ignored.
   *
   * @throws IllegalArgumentException for an unknown key or value, listing the allowed ones
   */
  public static void requireValidSetting(String key, String value) {
    if (key.toLowerCase(Locale.ROOT).startsWith(Settings.SESSION_PREFIX)) {
      findSetting(key).requireValidValue(key, value);
    }
  }

  /** Makes {@code SET} reject an unknown key, which Spark would store silently. */
  public static void registerCheckRule(SparkSessionExtensions extensions) {
    extensions.injectCheckRule(session ->
        plan -> {
          if (plan instanceof SetCommand setCommand && setCommand.kv().isDefined()) {
            Tuple2<String, Option<String>> assignment = setCommand.kv().get();
            if (assignment._2().isDefined()) {
              requireValidSetting(assignment._1(), assignment._2().get());
            }
          }
          return BoxedUnit.UNIT;
        });
  }

  private static Setting<?> findSetting(String key) {
    return Settings.findSetting(Setting::sessionKey, key)
        .orElseThrow(() ->
            new IllegalArgumentException(
                "Unknown setting '%s': expected one of %s"
                    .formatted(key, Settings.formatKeys(Setting::sessionKey))));
  }
}
