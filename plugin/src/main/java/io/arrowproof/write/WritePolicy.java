package io.arrowproof.write;

import io.arrowproof.config.ArrowproofProperties;
import io.arrowproof.config.Settings;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.InvalidCheckException;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The validation settings of a table, with defaults from the session.
 *
 * @param quarantineTable the unresolved name; not null if any row can be quarantined
 * @param quarantineRowAllowance the number of rows that {@code maxQuarantinedFraction} exempts
 * @param checks enforced at every level
 */
public record WritePolicy(
    Level level,
    OnFailure onFailure,
    Ignored ignored,
    boolean readBack,
    @Nullable String quarantineTable,
    double maxQuarantinedFraction,
    long quarantineRowAllowance,
    List<CheckDefinition> checks)
    implements Serializable {

  /** Exempts small writes from the default {@code maxQuarantinedFraction}. */
  private static final long DEFAULT_QUARANTINE_ROW_ALLOWANCE = 1000;

  /**
   * Reads the table's properties, and the session's settings where the table has none.
   *
   * @throws IllegalArgumentException naming the table and the invalid property
   */
  public static WritePolicy of(
      String tableName, Map<String, String> properties, SQLConf sessionConf) {
    ArrowproofProperties.logUnknownKeys(tableName, properties);
    try {
      requireQuarantineTable(properties, sessionConf);
      boolean isFractionSet = properties.containsKey(Settings.QUARANTINE_MAX_FRACTION.tableKey());
      return new WritePolicy(
          Settings.WRITE_LEVEL.getValue(sessionConf, properties),
          Settings.WRITE_ON_FAILURE.getValue(sessionConf, properties),
          parseIgnored(sessionConf, properties),
          Settings.READ_BACK.getValue(sessionConf, properties),
          Settings.QUARANTINE_TABLE.getValue(sessionConf, properties).orElse(null),
          Settings.QUARANTINE_MAX_FRACTION.getValue(sessionConf, properties),
          isFractionSet ? 0 : DEFAULT_QUARANTINE_ROW_ALLOWANCE,
          CheckProperties.getDefinitions(properties));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Table " + tableName + ": " + e.getMessage(), e);
    }
  }

  /**
   * Validates the name of the quarantine table.
   *
   * @throws IllegalArgumentException if the name is malformed, or is required and missing
   */
  public static void requireQuarantineTable(Map<String, String> properties, SQLConf sessionConf) {
    Optional<String> quarantineTableName =
        Settings.QUARANTINE_TABLE.getValue(sessionConf, properties);
    String propertyKey = Settings.QUARANTINE_TABLE.tableKey();
    if (quarantineTableName.isEmpty()) {
      findQuarantineRequest(properties, sessionConf)
          .ifPresent(request -> {
            throw new IllegalArgumentException(
                "%s, so %s must name the quarantine table".formatted(request, propertyKey));
          });
      return;
    }
    try {
      CatalystSqlParser$.MODULE$.parseMultipartIdentifier(quarantineTableName.get());
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "Cannot parse %s '%s': expected a table name"
              .formatted(propertyKey, SqlText.escapeControlCharacters(quarantineTableName.get())),
          e);
    }
  }

  /**
   * Parses the checks.
   *
   * @throws InvalidCheckException if a definition is malformed
   */
  public List<CheckConstraint> parseChecks(TableName tableName, SQLConf sessionConf) {
    return checks.stream()
        .map(check -> check.parseConstraint(tableName.toString(), sessionConf))
        .toList();
  }

  /** Whether nothing is validated, so that the write runs without the gate. */
  public boolean isDisabled() {
    return level == Level.NONE && checks.isEmpty() && !readBack;
  }

  /** Whether a write of {@code newRowCount} rows may quarantine {@code quarantinedRowCount}. */
  boolean isWithinQuarantineLimit(long quarantinedRowCount, long newRowCount) {
    return quarantinedRowCount <= quarantineRowAllowance
        || (double) quarantinedRowCount / newRowCount <= maxQuarantinedFraction;
  }

  private static Optional<String> findQuarantineRequest(
      Map<String, String> properties, SQLConf sessionConf) {
    if (Settings.WRITE_ON_FAILURE.getValue(sessionConf, properties) == OnFailure.QUARANTINE) {
      return Optional.of(Settings.WRITE_ON_FAILURE.tableKey() + " is quarantine");
    }
    return CheckProperties.getDefinitions(properties).stream()
        .filter(definition -> hasQuarantineClause(definition, sessionConf))
        .map(definition -> SqlText.escapeControlCharacters(definition.name()))
        .map(checkName -> "check " + checkName + " has ON VIOLATION QUARANTINE")
        .findFirst();
  }

  private static boolean hasQuarantineClause(CheckDefinition definition, SQLConf sessionConf) {
    try {
      return definition.parseConstraint("", sessionConf).onViolation() == OnFailure.QUARANTINE;
    } catch (InvalidCheckException e) {
      // Reported by the statements that evaluate the check. A compaction does not.
      return false;
    }
  }

  private static Ignored parseIgnored(SQLConf sessionConf, Map<String, String> properties) {
    try {
      return Settings.IGNORE.getValue(sessionConf, properties);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(Settings.IGNORE.tableKey() + ": " + e.getMessage(), e);
    }
  }
}
