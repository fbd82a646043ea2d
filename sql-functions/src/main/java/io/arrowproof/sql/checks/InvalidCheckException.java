package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.SqlText;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.AnalysisException;

/** A check does not parse, uses a forbidden expression, or does not resolve against the schema. */
public final class InvalidCheckException extends IllegalArgumentException {
  private final String checkName;
  private final String reason;

  public InvalidCheckException(String tableName, String checkName, String reason) {
    super(
        SqlText.escapeControlCharacters(
            "Table %s: invalid check %s: %s. Correct or unset the property %s"
                .formatted(
                    tableName, checkName, reason, CheckProperties.DEFINITION_PREFIX + checkName)));
    this.checkName = checkName;
    this.reason = SqlText.escapeControlCharacters(reason);
  }

  /** The check's name and the cause, for a check that may not be a table property. */
  String getSummary() {
    return "invalid check " + SqlText.escapeControlCharacters(checkName) + ": " + reason;
  }

  /** The cause alone, without the table, the check's name and the hint. */
  String getReason() {
    return reason;
  }

  /** Runs a step of parsing or analysis, and rethrows its failure as this exception. */
  static <T> T translateErrors(String tableName, String checkName, Supplier<T> step) {
    try {
      return step.get();
    } catch (InvalidCheckException e) {
      throw e;
    } catch (Exception e) {
      throw new InvalidCheckException(tableName, checkName, getReason(e));
    }
  }

  static String getReason(Exception error) {
    String message =
        error instanceof AnalysisException analysisError
            ? analysisError.getSimpleMessage()
            : Objects.requireNonNullElse(error.getMessage(), error.toString());
    return StringUtils.stripEnd(StringUtils.normalizeSpace(message), ".;");
  }
}
