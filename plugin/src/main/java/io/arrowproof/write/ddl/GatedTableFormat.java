package io.arrowproof.write.ddl;

import io.arrowproof.sql.checks.Baselines;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.jspecify.annotations.Nullable;

/**
 * The interface of DDL validation and {@code validate_checks} to a table format whose writes are
 * gated.
 */
public interface GatedTableFormat {
  /** Whether {@code table} has this format. */
  boolean isGated(Table table);

  /** Whether {@code CREATE TABLE} in {@code catalog}, with this {@code USING}, has this format. */
  boolean createsGatedTable(CatalogPlugin catalog, @Nullable String provider);

  /** Returns the id of the current snapshot, or null before the first commit of rows. */
  @Nullable Long getSnapshotId(Table table);

  /** Returns the values that committed writes have recorded for the {@code baseline} function. */
  Baselines getBaselines(Table table);

  /**
   * Validates and applies the {@code ALTER TABLE} changes that commit rows.
   *
   * @return the remaining changes
   */
  List<TableChange> applyDataChanges(
      SparkSession spark, ResolvedTable target, List<TableChange> changes);
}
