package io.arrowproof.write;

import io.arrowproof.sql.compat.TableName;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The table and the operation of a write.
 *
 * @param relation the target in the plan; null for a stream
 * @param relationName the name in the plan; null for a stream that is started without one
 * @param query produces the rows
 * @param isCopyOnWrite whether the query also produces the unchanged rows of the affected files
 */
public record WriteTarget(
    Table table,
    @Nullable LogicalPlan relation,
    @Nullable TableName relationName,
    Kind kind,
    LogicalPlan query,
    boolean isCopyOnWrite) {

  public enum Kind {
    /** Includes a MERGE that only inserts. */
    APPEND,
    OVERWRITE,
    /** CREATE or REPLACE TABLE AS SELECT, whose transaction is committed after the write. */
    STAGED,
    MERGE,
    UPDATE,
    DELETE,
    /** Changes no row, so the table's checks do not apply. */
    COMPACTION;

    public boolean isRowLevel() {
      return this == MERGE || this == UPDATE || this == DELETE;
    }

    /** False if the write passes its files to a transaction or an action that commits later. */
    public boolean isSelfCommitting() {
      return this != STAGED && this != COMPACTION;
    }
  }

  StructType getTableSchema() {
    return CatalogV2Util.v2ColumnsToStructType(table.columns());
  }

  /** Returns the schema of the table columns in the writer's rows. */
  StructType getRowSchema() {
    // A row-level query has more columns, which Spark projects away.
    return kind.isRowLevel() ? getTableSchema() : query.schema();
  }

  /** Returns the origin of the writer's rows, if they have no origin annotation. */
  RowOrigin getDefaultOrigin() {
    return switch (kind) {
      case APPEND -> RowOrigin.INSERTED;
      case DELETE, COMPACTION -> RowOrigin.COPIED;
      case OVERWRITE, STAGED, MERGE, UPDATE -> RowOrigin.REPLACEMENT;
    };
  }
}
