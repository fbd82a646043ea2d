package io.arrowproof.sql.audit;

import io.arrowproof.formats.schema.SchemaField;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.jspecify.annotations.Nullable;

/** A table whose metadata lists its files, such as an Iceberg table. */
public interface AuditableTable {
  /** Identifies the tables of one table format. */
  @FunctionalInterface
  interface Provider {
    Optional<AuditableTable> findAuditableTable(Table table);

    /**
     * Loads a table from its catalog, if its format threw {@code failure} for a column type that
     * Spark does not support.
     */
    default Optional<Table> loadUnanalyzableTable(
        SparkSession spark, String tableName, UnsupportedOperationException failure) {
      return Optional.empty();
    }
  }

  /** The table version to audit. A null component was not specified. */
  record Version(
      @Nullable String branch, @Nullable Long snapshotId, @Nullable Long sinceSnapshotId) {
    public static final Version CURRENT = new Version(null, null, null);
  }

  /** Returns the columns that inserted rows must match, without field ids. */
  List<SchemaField> getColumns();

  /**
   * Returns the source that audits the files of {@code version}.
   *
   * @throws IllegalArgumentException if the table has no such version
   */
  AuditSource getAuditSource(Version version);
}
