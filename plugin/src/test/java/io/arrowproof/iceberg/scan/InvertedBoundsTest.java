package io.arrowproof.iceberg.scan;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InvertedBoundsTest {
  private static final String REJECTION_CODE = "[statistics_mismatch]";

  private static String createTable(String clauses) {
    String table = IcebergFixture.generateTableName("lake");
    executeSql("CREATE TABLE %s (id INT, s STRING) USING iceberg %s", table, clauses);
    return table;
  }

  private static void insertUngated(String table, String rows) {
    IcebergFixture.runUngated(
        () -> executeSql("INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES %s", table, rows));
  }

  /** Iceberg computes the bounds after replacing the invalid byte with U+FFFD. */
  private static String createTableWithInvertedBounds(String clauses) {
    String table = createTable(clauses);
    insertUngated(table, "(1, " + IcebergFixture.LATIN1 + "), (2, '日本'), (3, '東京')");
    return table;
  }

  private static String createCorruptTable(String mode) {
    return createTableWithInvertedBounds(
        ("TBLPROPERTIES ('write.delete.mode' = '%1$s', 'write.update.mode' = '%1$s',"
                + " 'write.merge.mode' = '%1$s')")
            .formatted(mode));
  }

  @Test
  void unguardedDeleteRemovesAllRows() {
    String table = createTableWithInvertedBounds("");
    IcebergFixture.runUngated(() -> executeSql("DELETE FROM %s WHERE s <> '日本'", table));

    assertThat(queryRows("SELECT id FROM %s", table)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void rejectsStatementsWhoseFilterUsesInvertedBounds(String mode) {
    String table = createCorruptTable(mode);
    String merge = "MERGE INTO %1$s t USING (SELECT id, string(id) AS s FROM range(3)) u";
    for (String statement :
        List.of(
            "DELETE FROM %1$s WHERE s <> '日本'",
            "DELETE FROM %1$s WHERE s = '日本' AND id + id > 0",
            "DELETE FROM %1$s WHERE id NOT IN (SELECT id FROM %1$s WHERE s = '日本')",
            "UPDATE %1$s SET id = 0 WHERE S IN ('日本', '東京') OR id = 7",
            merge + " ON t.id = u.id AND t.s LIKE '日%%' WHEN MATCHED THEN DELETE",
            "MERGE INTO %1$s t USING (SELECT * FROM (SELECT string(id) AS s FROM range(3))"
                + " WHERE s = '1') u ON t.s = u.s WHEN MATCHED THEN DELETE",
            "INSERT OVERWRITE %1$s SELECT * FROM %1$s WHERE s = '日本'")) {
      IcebergFixture.assertRejected(
          table, () -> executeSql(statement, table), REJECTION_CODE, table, "column s");
    }
    IcebergFixture.assertRejected(
        table,
        () -> executeSql("SELECT 9 AS id, 'x' AS s").writeTo(table).overwrite(expr("s <> '日本'")),
        REJECTION_CODE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void suggestedStatementsRepairTheTable(String mode) {
    String table = createCorruptTable(mode);
    String delete = "DELETE FROM " + table + " WHERE s <> '日本'";
    String message =
        IcebergFixture.assertRejected(table, () -> executeSql(delete), REJECTION_CODE).getMessage();

    executeSql(message.substring(message.indexOf("UPDATE ")));
    executeSql(message.substring(message.indexOf("CALL "), message.indexOf(". For")));
    assertThat(queryRows("SELECT s FROM %s", table)).containsExactly("École", "日本", "東京");
    executeSql(delete);
    assertThat(queryRows("SELECT s FROM %s", table)).containsExactly("日本");
  }

  @Test
  void allowsFiltersThatDoNotUseInvertedBounds() {
    String table = createCorruptTable("merge-on-read");
    executeSql("INSERT INTO %s VALUES (10, 'a'), (11, 'b'), (12, NULL)", table);

    executeSql("DELETE FROM %s WHERE id >= 10 AND s = 'a'", table);
    executeSql("DELETE FROM %s WHERE s IS NULL", table);
    executeSql("DELETE FROM %s WHERE id = 3", table);
    executeSql("DELETE FROM %s WHERE upper(s) = 'B' AND _pos >= 0", table);
    assertThat(queryRows("SELECT id FROM %s", table)).containsExactly("1", "2");
  }

  @Test
  void validatesTheTargetBranch() {
    String table = createTable("TBLPROPERTIES ('write.wap.enabled' = true)");
    executeSql("INSERT INTO %s VALUES (0, 'a')", table);
    executeSql("ALTER TABLE %s CREATE BRANCH invalid", table);
    insertUngated(table + ".branch_invalid", "(1, " + IcebergFixture.LATIN1 + "), (2, '日本')");

    executeSql("DELETE FROM %s WHERE s = 'a'", table);
    IcebergFixture.assertRejected(
        table,
        () -> executeSql("DELETE FROM %s.branch_invalid WHERE s <> '日本'", table),
        REJECTION_CODE);
    IcebergFixture.runWithSettings(
        Map.of("spark.wap.branch", "invalid"),
        () ->
            IcebergFixture.assertRejected(
                table, () -> executeSql("DELETE FROM %s WHERE s <> '日本'", table), REJECTION_CODE));
  }

  @Test
  void doesNotCacheAPrunedFileAsVerified() {
    String table = createTable("PARTITIONED BY (id)");
    insertUngated(table, "(1, 'a'), (2, " + IcebergFixture.LATIN1 + "), (2, '日本'), (3, 'c')");

    executeSql("DELETE FROM %s WHERE id = 1 AND s = 'b'", table);

    IcebergFixture.assertRejected(
        table, () -> executeSql("DELETE FROM %s WHERE s <> '日本'", table), REJECTION_CODE);
  }
}
