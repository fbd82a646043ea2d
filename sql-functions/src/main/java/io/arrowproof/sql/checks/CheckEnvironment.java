package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.TableName;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.jspecify.annotations.Nullable;

/** The interface of {@code validate_checks} to the settings and to the table's format. */
public interface CheckEnvironment {
  /**
   * Returns the action of a check without {@code ON VIOLATION} on a table with {@code properties}.
   */
  OnFailure getDefaultAction(SparkSession spark, Map<String, String> properties);

  /** Whether no rows were ever committed to {@code table}, so that assertions do not apply yet. */
  boolean hasNoSnapshot(Table table);

  Baselines getBaselines(Table table);

  /**
   * Receives the results of a run. Must not throw.
   *
   * @param table null if the input is not a connector's table
   * @param properties of the input and of the table that has the checks
   */
  void recordResults(
      SparkSession spark,
      TableName tableName,
      @Nullable Table table,
      Map<String, String> properties,
      List<CheckResult> results);
}
