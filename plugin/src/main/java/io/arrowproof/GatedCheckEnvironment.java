package io.arrowproof;

import io.arrowproof.config.Settings;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.checks.Baselines;
import io.arrowproof.sql.checks.CheckEnvironment;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.ddl.GatedTableFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.jspecify.annotations.Nullable;

/** Connects {@code validate_checks} to the settings, a table format and the results table. */
record GatedCheckEnvironment(GatedTableFormat format) implements CheckEnvironment {
  @Override
  public OnFailure getDefaultAction(SparkSession spark, Map<String, String> properties) {
    return Settings.WRITE_ON_FAILURE.getValue(spark.sessionState().conf(), properties);
  }

  @Override
  public boolean hasNoSnapshot(Table table) {
    return format.isGated(table) && format.getSnapshotId(table) == null;
  }

  @Override
  public Baselines getBaselines(Table table) {
    return format.isGated(table) ? format.getBaselines(table) : Baselines.EMPTY;
  }

  @Override
  public void recordResults(
      SparkSession spark,
      TableName tableName,
      @Nullable Table table,
      Map<String, String> properties,
      List<CheckResult> results) {
    Long snapshotId = table != null && format.isGated(table) ? format.getSnapshotId(table) : null;
    ResultsTable.appendResults(
        spark,
        properties,
        new ResultsTable.Event(
            tableName, "validate_checks", ResultsTable.Outcome.VALIDATED, snapshotId),
        results);
  }
}
