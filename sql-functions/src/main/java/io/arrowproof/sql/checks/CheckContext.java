package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The inputs of checks other than the rows.
 *
 * @param isStored whether the checks are properties of {@code tableName}. The unqualified parent of
 *     a foreign key is then in that table's catalog and namespace, not in the session's
 * @param defaultAction the action of a check without {@code ON VIOLATION}
 * @param selfRows the parent rows, as a union, of a foreign key that references {@code tableName}
 *     itself; if empty, the table is loaded
 */
public record CheckContext(
    TableName tableName,
    boolean isStored,
    OnFailure defaultAction,
    Baselines baselines,
    List<Dataset<Row>> selfRows) {

  private static final int MIN_QUALIFIED_PART_COUNT = 3;

  /** For the checks in the properties of {@code tableName}. */
  public static CheckContext forTable(TableName tableName, OnFailure defaultAction) {
    return new CheckContext(tableName, true, defaultAction, Baselines.EMPTY, List.of());
  }

  /** For checks that a query supplies. */
  static CheckContext forQuery(TableName tableName) {
    return new CheckContext(tableName, false, OnFailure.FAIL, Baselines.EMPTY, List.of());
  }

  public CheckContext withBaselines(Baselines newBaselines) {
    return new CheckContext(tableName, isStored, defaultAction, newBaselines, selfRows);
  }

  public CheckContext withSelfRows(List<Dataset<Row>> newSelfRows) {
    return new CheckContext(tableName, isStored, defaultAction, baselines, newSelfRows);
  }

  /** Whether the parent of {@code key} is {@code tableName} itself. */
  public boolean isSelfReference(CheckBody.ForeignKey key) {
    return qualifyName(key.parentTable()).toString().equalsIgnoreCase(tableName.toString());
  }

  /** Returns the current rows of the parent of {@code key}, as the parts of a union. */
  List<Dataset<Row>> loadParent(SparkSession spark, CheckBody.ForeignKey key) {
    if (!selfRows.isEmpty() && isSelfReference(key)) {
      return selfRows;
    }
    List<String> nameParts = qualifyName(key.parentTable()).parts();
    // A catalog's cached table may omit parent rows that another process has committed.
    new ResolvedInput(loadTable(spark, nameParts), new TableName(nameParts)).invalidateCache();
    return List.of(loadTable(spark, nameParts));
  }

  private static Dataset<Row> loadTable(SparkSession spark, List<String> nameParts) {
    return Datasets.ofPlan(
        spark,
        new UnresolvedRelation(
            ScalaInterop.toSeq(nameParts), CaseInsensitiveStringMap.empty(), false));
  }

  private TableName qualifyName(List<String> nameParts) {
    if (!isStored || nameParts.size() >= MIN_QUALIFIED_PART_COUNT) {
      return new TableName(nameParts);
    }
    if (tableName.isPath()) {
      throw new IllegalArgumentException(
          "a table that is loaded by path can reference only catalog.namespace.table");
    }
    return tableName.resolveSibling(nameParts);
  }
}
