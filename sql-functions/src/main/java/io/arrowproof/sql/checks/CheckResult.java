package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The result of one check on one set of rows.
 *
 * @param rowCount null if the rows were not read
 * @param failedRowCount null for an assertion, and if the rows were not read
 * @param observed the value of each aggregate of an assertion, by its SQL text. A value may be the
 *     content of a cell, so it must not reach an error or a log
 * @param message null if the check passed; never contains a cell's content
 * @param baselineHistory the history of each aggregate under {@code baseline}, with these rows'
 *     value added; see {@link Baselines#appendResults}
 */
public record CheckResult(
    String checkName,
    String definition,
    Status status,
    @Nullable Long rowCount,
    @Nullable Long failedRowCount,
    Map<String, @Nullable String> observed,
    @Nullable String message,
    Map<String, List<Double>> baselineHistory) {

  /** The columns of {@code validate_checks}. */
  public static final StructType SCHEMA =
      new StructType()
          .add("check_name", DataTypes.StringType)
          .add("definition", DataTypes.StringType)
          .add("status", DataTypes.StringType)
          .add("row_count", DataTypes.LongType)
          .add("failed_rows", DataTypes.LongType)
          .add("observed", DataTypes.createMapType(DataTypes.StringType, DataTypes.StringType))
          .add("message", DataTypes.StringType);

  /** The values of the {@code status} column. */
  public enum Status {
    PASSED,
    FAILED,
    /** Violated, but the action is {@code WARN}. */
    WARNED,
    /** Not applicable yet, such as a baseline without enough history. */
    SKIPPED,
    /** The check could not be evaluated. */
    ERROR;

    static Status of(boolean isSatisfied, OnFailure action) {
      if (isSatisfied) {
        return PASSED;
      }
      return action == OnFailure.WARN ? WARNED : FAILED;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns the result of a row condition or a key, applying its allowance and action. */
  public static CheckResult ofCounts(
      CheckConstraint check, OnFailure defaultAction, long rowCount, long failedRowCount) {
    Status status =
        Status.of(check.isAllowed(failedRowCount, rowCount), check.getAction(defaultAction));
    String message =
        failedRowCount == 0
            ? null
            : "%s in %d of %d rows%s"
                .formatted(
                    check.createFinding(failedRowCount).message(),
                    failedRowCount,
                    rowCount,
                    status == Status.PASSED ? ", which is within its allowance" : "");
    return new CheckResult(
        check.name(),
        check.definition(),
        status,
        rowCount,
        failedRowCount,
        Map.of(),
        message,
        Map.of());
  }

  /** Returns a {@code SKIPPED} or {@code ERROR} result, for which no rows were counted. */
  public static CheckResult ofUnevaluated(
      String checkName, String definition, Status status, String message) {
    return new CheckResult(checkName, definition, status, null, null, Map.of(), message, Map.of());
  }

  /** Returns a row of {@link #SCHEMA}. */
  public Row toRow() {
    return RowFactory.create(
        checkName,
        definition,
        status.toString(),
        rowCount,
        failedRowCount,
        observed.isEmpty() ? null : ScalaInterop.toMap(observed),
        message);
  }

  /** Omits {@code observed}. */
  @Override
  public String toString() {
    return checkName + ": " + status + (message == null ? "" : ": " + message);
  }
}
