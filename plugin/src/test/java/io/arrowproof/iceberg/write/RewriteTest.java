package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that rewrite existing rows. */
class RewriteTest {
  private static final String PREEXISTING_TEXT = "already in the table";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          copy-on-write | DELETE FROM %s WHERE id = 3
          copy-on-write | UPDATE %s SET id = 4 WHERE id = 3
          merge-on-read | UPDATE %s SET id = 4 WHERE id = 1
          copy-on-write | CALL lake.system.rewrite_data_files('%s', options => map('rewrite-all', 'true'))
          """)
  void suggestedStatementRepairsPreexistingViolation(String mode, String command) {
    String table = createTableWithInvalidStrings(mode);

    String message =
        assertRejected(
                table,
                () -> executeSql(command, table),
                "[invalid_utf8] " + table,
                PREEXISTING_TEXT)
            .getMessage();
    executeSql(message.substring(message.indexOf("UPDATE " + table)));

    assertThat(queryRows("SELECT id, city, `odd name`[0] FROM %s", table))
        .containsExactly("1,École,a", "2,日本,École", "3,東京,c");
    executeSql(command, table);
    assertThat(queryRows("SELECT count(*) FROM %s WHERE city = '日本'", table)).containsExactly("1");
  }

  @Test
  void suggestedStatementPreservesIgnoredFields() {
    String table =
        IcebergFixture.createTable(
            "lake",
            "id INT, c ARRAY<STRUCT<raw: STRING, tags: MAP<STRING, STRING>>>",
            "arrowproof.ignore=invalid_utf8:c.element.raw, invalid_utf8:c.element.tags.value");
    IcebergFixture.runUngated(() ->
        executeSql("INSERT INTO %s SELECT 1, array((%s, map(%2$s, %2$s)), NULL)", table, LATIN1));

    String message =
        assertRejected(table, () -> executeSql("UPDATE %s SET id = 2", table), PREEXISTING_TEXT)
            .getMessage();
    executeSql(message.substring(message.indexOf("UPDATE " + table)));

    assertThat(queryRows("SELECT hex(c[0].raw), hex(c[0].tags['École']), c[1] FROM %s", table))
        .containsExactly("C9636F6C65,C9636F6C65,null");
  }

  @Test
  void newViolationIsNotReportedAsPreexisting() {
    String table = IcebergFixture.createTable("lake", "id INT, city STRING");
    executeSql("INSERT INTO %s VALUES (1, 'Oslo')", table);
    IcebergFixture.runUngated(() -> executeSql("INSERT INTO %s VALUES (2, %s)", table, LATIN1));

    Throwable error =
        assertRejected(
            table,
            () -> executeSql("UPDATE %s SET city = %s WHERE id = 1", table, LATIN1),
            "column city");

    assertThat(error).message().doesNotContain(PREEXISTING_TEXT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void deleteAndCompactionProduceSameFilesAsUngatedWrite(String mode) {
    String gatedTable =
        IcebergFixture.createTable("lake", "id BIGINT, city STRING", "write.delete.mode=" + mode);
    String ungatedTable =
        IcebergFixture.createTable("lake", "id BIGINT, city STRING", "write.delete.mode=" + mode);

    List<String> layouts = deleteAndCompact(gatedTable);

    IcebergFixture.runUngated(() -> assertThat(layouts).isEqualTo(deleteAndCompact(ungatedTable)));
    assertThat(queryRows("SELECT id FROM %s", gatedTable)).containsExactly("0", "2", "3");
  }

  private static List<String> deleteAndCompact(String table) {
    String filesQuery = "SELECT content, record_count FROM %s.files";
    String rewriteAllArguments = "('%s', options => map('rewrite-all', 'true'))";
    executeSql("INSERT INTO %s SELECT id, 'Oslo' FROM range(0, 4, 1, 2)", table);
    executeSql("DELETE FROM %s WHERE id = 1", table);
    String filesAfterDelete = queryRows(filesQuery, table).toString();
    executeSql("CALL lake.system.rewrite_position_delete_files" + rewriteAllArguments, table);
    executeSql("CALL lake.system.rewrite_data_files" + rewriteAllArguments, table);
    return List.of(filesAfterDelete, queryRows(filesQuery, table).toString());
  }

  /** Creates one file with invalid strings in two columns and inverted bounds for city. */
  private static String createTableWithInvalidStrings(String mode) {
    String table =
        IcebergFixture.createTable(
            "lake", "id INT, city STRING, `odd name` ARRAY<STRING>", "write.update.mode=" + mode);
    IcebergFixture.runUngated(() ->
        executeSql(
            "INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES"
                + " (1, %s, array('a')), (2, '日本', array(%2$s)), (3, '東京', array('c'))",
            table, LATIN1));
    assertThat(queryRows("SELECT id FROM %s WHERE city = '日本'", table)).isEmpty();
    return table;
  }

  @Test
  void hintAndStatementQuoteDottedColumnName() {
    String table = IcebergFixture.createTable("lake", "id INT, `home.city` STRING");
    IcebergFixture.runUngated(() -> executeSql("INSERT INTO %s VALUES (1, %s)", table, LATIN1));

    String message =
        assertRejected(table, () -> executeSql("UPDATE %s SET id = 2", table), PREEXISTING_TEXT)
            .getMessage();
    executeSql(message.substring(message.indexOf("UPDATE " + table)));

    assertThat(queryRows("SELECT * FROM " + table)).containsExactly("1,École");
    assertThat(message).contains("repair_utf8(`home.city`, 'windows-1252') decodes it");
  }

  @Test
  void suggestedStatementTreatsNamesAsText() {
    String table = IcebergFixture.createTable("lake", "id INT");
    IcebergFixture.loadTable(table)
        .updateSchema()
        .addColumn(null, "${env:HOME}\n`x`", Types.StringType.get())
        .commit();
    IcebergFixture.runUngated(() -> executeSql("INSERT INTO %s VALUES (1, %s)", table, LATIN1));

    String message =
        assertRejected(table, () -> executeSql("UPDATE %s SET id = 2", table), PREEXISTING_TEXT)
            .getMessage();
    executeSql(message.substring(message.indexOf("UPDATE " + table)));

    assertThat(message).hasLineCount(1);
    assertThat(queryRows("SELECT * FROM " + table)).containsExactly("1,École");
  }

  @Test
  void suggestedStatementRejectsTruncatedUtf8AndDuplicateMapKeys() {
    for (String entries :
        List.of("CAST(X'5AC3BC72E69D' AS STRING), ''", LATIN1 + ", 'a', 'École', 'b'")) {
      String table =
          IcebergFixture.createTable(
              "lake", "id INT, m MAP<STRING, STRING>", "arrowproof.ignore=invalid_utf8:m.value");
      IcebergFixture.runUngated(
          () -> executeSql("INSERT INTO %s SELECT 1, map(%s)", table, entries));
      String message =
          assertRejected(table, () -> executeSql("UPDATE %s SET id = 2", table), PREEXISTING_TEXT)
              .getMessage();

      IcebergFixture.runWithSettings(
          Map.of("spark.sql.mapKeyDedupPolicy", "LAST_WIN"),
          () ->
              assertRejected(
                  table,
                  () -> executeSql(message.substring(message.indexOf("UPDATE " + table))),
                  entries.contains("École") ? "map keys are equal" : "truncated"));
    }
  }
}
