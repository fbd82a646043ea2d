package io.arrowproof;

import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.Map;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code validate_checks}, {@code validate_rows} and the results table. */
class CheckFunctionsTest {
  @BeforeAll
  static void createStagingView() {
    executeSql(
        "CREATE OR REPLACE TEMP VIEW check_staging AS"
            + " SELECT * FROM VALUES (1, 5, NULL), (1, -1, 7), (2, 3, 1), (3, 3, 99) AS t(id, amount, manager_id)");
  }

  /** Sets checks as another engine would, without validating them. */
  private static void setChecks(String table, Map<String, String> checks) {
    var update = loadTable(table).updateProperties();
    checks.forEach(
        (checkName, definition) -> update.set("arrowproof.check." + checkName, definition));
    update.commit();
    executeSql("REFRESH TABLE %s", table);
  }

  @Test
  void returnsRowPerCheckOfTheArgument() {
    assertThat(
            queryRows(
                """
                SELECT check_name, status, row_count, failed_rows, observed['count(*)']
                FROM validate_checks(table_name => 'check_staging', checks => map(
                  'it''s `pk`', 'PRIMARY KEY (id)', 'limited_by_allowance', 'amount > 0 ALLOW 1 ROWS',
                  'reports_warning', 'amount > 0 ON VIOLATION WARN', 'malformed', 'UNIQUE (',
                  'volume', 'ASSERT EACH WRITE count(*) > 1'))\
                """))
        .containsExactly(
            "it's `pk`,failed,4,2,null",
            "limited_by_allowance,passed,4,1,null",
            "malformed,error,null,null,null",
            "reports_warning,warned,4,1,null",
            "volume,passed,4,null,4");
  }

  @Test
  void appliesChecksOfTableToItselfOrToAnotherInput() {
    String table = createTable("lake", "id INT, amount INT, manager_id INT");
    executeSql("INSERT INTO %s VALUES (2, 1, NULL), (7, 1, 2)", table);
    setChecks(
        table,
        Map.of(
            "pk", "PRIMARY KEY (id)",
            "positive", "amount > 0",
            "manager_id",
                "FOREIGN KEY (manager_id) REFERENCES " + table.replace("lake.db.", "") + " (id)",
            "volume", "ASSERT EACH WRITE count(*) > 10"));

    assertThat(queryRows("SELECT check_name, status FROM validate_checks('%s')", table))
        .containsExactly("manager_id,passed", "pk,passed", "positive,passed", "volume,skipped");
    assertThat(
            queryRows(
                "SELECT check_name, status, failed_rows FROM validate_checks('check_staging', checks_of => '%s')",
                table))
        .containsExactly(
            "manager_id,failed,1", "pk,failed,2", "positive,failed,1", "volume,failed,null");
    assertThat(
            queryRows(
                "SELECT id, amount, array_join(failed_checks, ' ') FROM validate_rows('check_staging', checks_of => '%s')",
                table))
        .containsExactly("1,-1,pk positive", "1,5,pk", "2,3,", "3,3,manager_id");
  }

  @Test
  void skipsAssertionBeforeFirstSnapshot() {
    String table = createTable("lake", "id INT");
    setChecks(table, Map.of("volume", "ASSERT count(*) > 0", "pk", "UNIQUE (id)"));

    assertThat(queryRows("SELECT check_name, status, row_count FROM validate_checks('%s')", table))
        .containsExactly("pk,passed,0", "volume,skipped,null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          validate_checks('check_staging')                         | pass checks or checks_of
          validate_checks(checks => map('c', 'true'))              | needs table_name
          validate_checks('check_staging', checks => 'id > 0')     | needs a map
          validate_checks('check_staging', rules => map('c', 'a')) | expected one of table_name
          validate_rows('check_staging', map('c', 'missing > 0'))  | invalid check c
          """)
  void rejectsInvalidArguments(String call, String expectedMessage) {
    assertThatThrownBy(() -> executeSql("SELECT * FROM " + call))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void recordsEachExecutedRunInResultsTable() {
    String resultsTable = IcebergFixture.generateTableName("lake");
    String table = createTable("lake", "id INT", "arrowproof.check.positive=id > 0");
    executeSql("INSERT INTO %s VALUES (1)", table);
    IcebergFixture.setProperties(
        table, "arrowproof.results.table=" + resultsTable.replace("lake.db.", ""));

    queryRows("EXPLAIN SELECT * FROM validate_checks('%s')", table);
    queryRows("SELECT * FROM validate_checks('%s')", table);
    IcebergFixture.runWithSettings(
        Map.of("spark.arrowproof.results.table", resultsTable),
        () ->
            queryRows(
                "SELECT * FROM validate_checks('check_staging', map('n', 'ASSERT max(id) < 3'))"));

    assertThat(
            queryRows(
                "SELECT table_name, operation, outcome, snapshot_id, check_name, status, observed['max(id)'] FROM %s",
                resultsTable))
        .containsExactly(
            "check_staging,validate_checks,validated,null,n,failed,3",
            "%s,validate_checks,validated,%d,positive,passed,null"
                .formatted(table, loadTable(table).currentSnapshot().snapshotId()));
  }

  @Test
  void unusableResultsTableDoesNotFailTheRun() {
    String table =
        createTable(
            "lake",
            "id INT",
            "arrowproof.check.positive=id > 0",
            "arrowproof.results.table=" + createTable("lake", "id INT"));

    assertThat(queryRows("SELECT status FROM validate_checks('%s')", table))
        .containsExactly("passed");
  }
}
