package io.arrowproof.config;

import static io.arrowproof.sql.checks.OnFailure.FAIL;
import static io.arrowproof.sql.checks.OnFailure.WARN;
import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.internal.text.EnumParser;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.OnFailure;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.jspecify.annotations.Nullable;

/** Declares every session setting and table property. */
public final class Settings {
  static final String SESSION_PREFIX = "spark.arrowproof.";
  static final String TABLE_PREFIX = "arrowproof.";

  /** Followed by a batch id, the key of a quarantine batch that a write has committed. */
  public static final String PENDING_BATCH_PREFIX = "arrowproof.quarantine.pending-batch.";

  private static final String ALLOWED_LEVELS = "none, minimal, default, full, strict";

  public static final Setting<Level> EXCHANGE_LEVEL =
      new Setting<>(
          "spark.arrowproof.exchange.level",
          null,
          "full",
          ALLOWED_LEVELS,
          "The validation level of Arrow batches that enter and leave Spark.",
          Settings::parseLevel);

  public static final Setting<OnFailure> EXCHANGE_ON_FAILURE =
      new Setting<>(
          "spark.arrowproof.exchange.onFailure",
          null,
          "fail",
          "fail, warn",
          "Whether an invalid value in an Arrow batch fails the query, or is logged and counted.",
          Settings::parseOnFailure);

  public static final Setting<Level> WRITE_LEVEL =
      new Setting<>(
          "spark.arrowproof.write.level",
          "arrowproof.write.level",
          "full",
          ALLOWED_LEVELS,
          "The validation level of writes to an Iceberg table.",
          Settings::parseLevel);

  public static final Setting<OnFailure> WRITE_ON_FAILURE =
      new Setting<>(
          "spark.arrowproof.write.onFailure",
          "arrowproof.write.on-failure",
          "fail",
          "fail, warn; on a table also quarantine",
          "Whether an invalid row fails the write, is written with a warning, or is quarantined.",
          Settings::parseOnFailure);

  public static final Setting<Duration> WRITE_CANCEL_TIMEOUT =
      new Setting<>(
          "spark.arrowproof.write.cancelTimeout",
          null,
          "60s",
          "a duration, such as 500ms or 2min",
          "Elapsed time after which the first rejected task cancels a write. Until then all tasks"
              + " finish, so row counts are exact.",
          Settings::parseDuration);

  public static final Setting<Ignored> IGNORE =
      new Setting<>(
          "spark.arrowproof.ignore",
          "arrowproof.ignore",
          "none",
          "value codes, comma-separated; code:column.path for one column",
          "The value findings to ignore.",
          (key, text) -> Ignored.parse(text));

  public static final Setting<Boolean> READ_BACK =
      new Setting<>(
          null,
          "arrowproof.write.read-back",
          "false",
          "true, false",
          "Whether the written files are audited before the commit.",
          (key, text) -> EnumParser.parseConstant(key, text, List.of(true, false)));

  public static final Setting<Boolean> VERIFY_METADATA =
      new Setting<>(
          "spark.arrowproof.write.verifyMetadata",
          "arrowproof.write.verify-metadata",
          "true",
          "true, false",
          "Whether a write verifies the manifest entries of the files that it reads, skips or deletes.",
          (key, text) -> EnumParser.parseConstant(key, text, List.of(true, false)));

  /** Documents the keys that {@link CheckProperties} reads. */
  static final Setting<Optional<String>> CHECK =
      new Setting<>(
          null,
          CheckProperties.DEFINITION_PREFIX + "NAME",
          "",
          "a check's definition",
          "A [check](checks.md) that each write must satisfy.",
          Settings::parseOptionalText);

  static final Setting<Optional<String>> CHECK_SETTINGS =
      new Setting<>(
          null,
          CheckProperties.SETTINGS_PREFIX + "NAME",
          "",
          "comma-separated key=value pairs",
          "The SQL settings of the check NAME. Written when the check is set.",
          Settings::parseOptionalText);

  public static final Setting<Optional<String>> QUARANTINE_TABLE =
      new Setting<>(
          null,
          "arrowproof.quarantine.table",
          "",
          "a table name",
          "The table that receives quarantined rows.",
          Settings::parseOptionalText);

  public static final Setting<Double> QUARANTINE_MAX_FRACTION =
      new Setting<>(
          null,
          "arrowproof.quarantine.max-fraction",
          "0.5",
          "a number from 0 to 1",
          "A write fails if it would quarantine more than this fraction of its new rows. Unless it is"
              + " set, up to 1,000 rows are always allowed.",
          Settings::parseFraction);

  public static final Setting<Optional<String>> RESULTS_TABLE =
      new Setting<>(
          "spark.arrowproof.results.table",
          "arrowproof.results.table",
          "",
          "a table name",
          "The table that receives a row for each evaluated check. It is created on first use.",
          Settings::parseTableName);

  /** In the order of docs/settings.md. */
  public static final List<Setting<?>> ALL =
      List.of(
          EXCHANGE_LEVEL,
          EXCHANGE_ON_FAILURE,
          WRITE_LEVEL,
          WRITE_ON_FAILURE,
          WRITE_CANCEL_TIMEOUT,
          IGNORE,
          READ_BACK,
          VERIFY_METADATA,
          CHECK,
          CHECK_SETTINGS,
          QUARANTINE_TABLE,
          QUARANTINE_MAX_FRACTION,
          RESULTS_TABLE);

  private Settings() {}

  /**
   * Returns the setting whose session key or table key, per {@code keyExtractor}, is {@code key}.
   */
  static Optional<Setting<?>> findSetting(
      Function<Setting<?>, @Nullable String> keyExtractor, String key) {
    return ALL.stream().filter(setting -> key.equals(keyExtractor.apply(setting))).findFirst();
  }

  /** Lists all session keys or all table keys for an error message. */
  static String formatKeys(Function<Setting<?>, @Nullable String> keyExtractor) {
    return ALL.stream().map(keyExtractor).filter(Objects::nonNull).collect(joining(", "));
  }

  private static Level parseLevel(String key, String text) {
    return EnumParser.parseConstant(key, text, List.of(Level.values()));
  }

  private static OnFailure parseOnFailure(String key, String text) {
    boolean isTableProperty = key.startsWith(TABLE_PREFIX);
    return EnumParser.parseConstant(
        key, text, isTableProperty ? List.of(OnFailure.values()) : List.of(FAIL, WARN));
  }

  private static Optional<String> parseOptionalText(String key, String text) {
    return Optional.of(text.strip()).filter(stripped -> !stripped.isEmpty());
  }

  private static Optional<String> parseTableName(String key, String text) {
    Optional<String> tableName = parseOptionalText(key, text);
    try {
      tableName.ifPresent(CatalystSqlParser$.MODULE$::parseMultipartIdentifier);
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "Cannot parse " + key + " '" + text + "': expected a table name", e);
    }
    return tableName;
  }

  private static Duration parseDuration(String key, String text) {
    String message = "Cannot parse " + key + " '" + text + "': expected a duration, such as 60s";
    Duration duration;
    try {
      duration = Duration.ofMillis(JavaUtils.timeStringAsMs(text));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(message, e);
    }
    if (duration.isNegative()) {
      throw new IllegalArgumentException(message);
    }
    return duration;
  }

  private static double parseFraction(String key, String text) {
    String message = "Cannot parse " + key + " '" + text + "': expected a number from 0 to 1";
    double fraction;
    try {
      fraction = Double.parseDouble(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(message, e);
    }
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException(message);
    }
    return fraction;
  }
}
