package io.arrowproof.sql;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/**
 * Invalid data detected inside Spark. Spark 4 rethrows a task's {@link SparkThrowable} unchanged,
 * whereas it wraps any other exception in "Job aborted".
 */
public class SparkInvalidDataException extends InvalidDataException implements SparkThrowable {
  private final @Nullable String message;

  /**
   * Creates an exception whose message is the first of {@code findings} and its hint.
   *
   * @param location the operator, table or file that contains the data; may be empty
   */
  public SparkInvalidDataException(String location, List<Finding> findings) {
    super(location, findings);
    this.message = null;
  }

  /** Creates an exception with {@code message} instead of the default message and hint. */
  public SparkInvalidDataException(List<Finding> findings, String message) {
    super("", findings);
    this.message = message;
  }

  @Override
  public @Nullable String getMessage() {
    return message == null ? super.getMessage() : message;
  }

  /** Returns the first finding's code, such as INVALID_UTF8. */
  @SuppressWarnings("MissingOverride") // Spark 3.5 has no such method.
  public String getCondition() {
    return findings().get(0).code().name();
  }

  @Override
  @SuppressWarnings("deprecation") // Spark 3.5's name for the condition.
  public String getErrorClass() {
    return getCondition();
  }

  /**
   * Returns the number of failed rows by check name, or {@code code:column.path} for a built-in
   * code. The value is empty if no count applies, as for an assertion.
   */
  @Override
  public Map<String, String> getMessageParameters() {
    Map<String, String> parameters = new LinkedHashMap<>();
    for (Finding finding : findings()) {
      String builtInName = finding.code() + (finding.path() == null ? "" : ":" + finding.path());
      parameters.put(
          Objects.requireNonNullElse(finding.checkName(), builtInName),
          Objects.toString(finding.badRows(), ""));
    }
    return parameters;
  }

  /** Returns the SQLSTATE class "data exception". */
  @Override
  public String getSqlState() {
    return "22000";
  }
}
