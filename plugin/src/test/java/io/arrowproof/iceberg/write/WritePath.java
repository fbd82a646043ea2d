package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;

import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.StreamFixture;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** The Spark commands that write rows of (id INT, city STRING, day INT) to Iceberg. */
enum WritePath {
  INSERT((table, rowsQuery) -> executeSql("INSERT INTO %s %s", table, rowsQuery)),
  STATIC_OVERWRITE((table, rowsQuery) ->
      executeSql(
          "INSERT OVERWRITE %s PARTITION (day = 1) SELECT id, city FROM (%s)", table, rowsQuery)),
  DYNAMIC_OVERWRITE((table, rowsQuery) ->
      IcebergFixture.runWithSettings(
          Map.of("spark.sql.sources.partitionOverwriteMode", "dynamic"),
          () -> executeSql("INSERT OVERWRITE %s %s", table, rowsQuery))),
  CTAS((table, rowsQuery) ->
      executeSql("CREATE TABLE %s USING iceberg PARTITIONED BY (day) AS %s", table, rowsQuery)),
  RTAS((table, rowsQuery) -> executeSql("REPLACE TABLE %s USING iceberg AS %s", table, rowsQuery)),
  MERGE_COPY_ON_WRITE(WritePath::mergeRows),
  MERGE_ON_READ(WritePath::mergeRows),
  UPDATE_COPY_ON_WRITE(WritePath::updateRows),
  UPDATE_ON_READ(WritePath::updateRows),
  WRITE_TO((table, rowsQuery) -> executeSql(rowsQuery).writeTo(table).append()),
  SAVE((table, rowsQuery) ->
      executeSql(rowsQuery).write().format("iceberg").mode("append").save(table)),
  BRANCH((table, rowsQuery) -> executeSql("INSERT INTO %s.branch_audit %s", table, rowsQuery)),
  STREAM((table, rowsQuery) -> StreamFixture.of(rowsQuery).appendToTable(table));

  private interface Action {
    void executeWrite(String table, String rowsQuery) throws Exception;
  }

  @SuppressWarnings("ImmutableEnumChecker")
  private final Action action;

  WritePath(Action action) {
    this.action = action;
  }

  /** Returns a query for three rows in two partitions. Row 1 has {@code city}. */
  static String buildRowsQuery(String city) {
    return "SELECT * FROM VALUES (1, %s, 1), (8, 'Lyon', 1), (9, '東京', 2) AS v(id, city, day)"
        .formatted(city);
  }

  /** Creates a target table with three rows. For CTAS it only generates a name. */
  String createTable(String catalog, String properties) {
    String table = IcebergFixture.generateTableName(catalog);
    if (this != CTAS) {
      String mode = name().endsWith("ON_READ") ? "merge-on-read" : "copy-on-write";
      executeSql(
          "CREATE TABLE %s USING iceberg PARTITIONED BY (day) TBLPROPERTIES (%s"
              + " 'write.merge.mode' = '%s', 'write.update.mode' = '%3$s') AS"
              + " SELECT * FROM VALUES (1, 'Oslo', 1), (2, 'Rome', 1), (3, 'Bern', 2) v(id, city, day)",
          table, properties.isEmpty() ? "" : properties + ",", mode);
    }
    if (this == BRANCH) {
      executeSql("ALTER TABLE %s CREATE BRANCH audit", table);
    }
    return table;
  }

  void writeRows(String table, String city) {
    try {
      action.executeWrite(table, buildRowsQuery(city));
    } catch (Exception e) {
      ExceptionUtils.rethrow(e);
    }
  }

  String getBranch() {
    return this == BRANCH ? "audit" : "main";
  }

  private static void mergeRows(String table, String rowsQuery) {
    executeSql(
        "MERGE INTO %s t USING (%s) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        table, rowsQuery);
  }

  private static void updateRows(String table, String rowsQuery) {
    executeSql(
        "UPDATE %s SET city = (SELECT max(city) FROM (%s) WHERE id = 1) WHERE id = 1",
        table, rowsQuery);
  }
}
