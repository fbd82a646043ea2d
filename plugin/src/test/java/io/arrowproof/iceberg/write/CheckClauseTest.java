package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.setProperties;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The clauses of row checks in gated writes. */
class CheckClauseTest {
  private static final String COLUMNS = "id BIGINT, city STRING";
  private static final String INSERT_RANGE =
      "INSERT INTO %s SELECT id, '' FROM range(%d, %d, 1, 2)";

  @Test
  void warningCheckDoesNotAcceptInvalidValues() {
    String table = createTable("lake", COLUMNS, "arrowproof.check.a=id >= 0 ON VIOLATION WARN");

    executeSql("INSERT INTO %s VALUES (-1, '')", table);

    Throwable error =
        assertRejected(
            table, () -> executeSql("INSERT INTO %s VALUES (-1, %s)", table, LATIN1), "check a");
    assertThat(error).hasMessageStartingWith("[invalid_utf8]");
    assertThat(((SparkThrowable) error).getMessageParameters())
        .isEqualTo(Map.of("invalid_utf8:city", "1", "a", "1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2 ROWS", "20 PERCENT"})
  void allowanceAppliesToSumOverTasks(String allowance) {
    String table = createTable("lake", COLUMNS, "arrowproof.check.a=id % 9 > 1 ALLOW " + allowance);

    assertRejected(table, () -> executeSql(INSERT_RANGE, table, 0, 10), "check a", "in 3 rows");
    executeSql(INSERT_RANGE, table, 2, 12);

    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("total-records", "10")
        .containsEntry("arrowproof.bad-rows", "2");
  }

  @Test
  void quarantiningCheckQuarantinesWithinItsAllowance() {
    String quarantineTable = IcebergFixture.generateTableName("lake");
    String table = createTable("lake", COLUMNS);
    String check = "arrowproof.check.a=id >= 0 ALLOW 1 ROWS ON VIOLATION QUARANTINE";
    assertRejected(table, () -> setProperties(table, check), "must name the quarantine table");
    setProperties(table, check, "arrowproof.quarantine.table=" + quarantineTable);

    assertRejected(table, () -> executeSql(INSERT_RANGE, table, -2, 2), "in 2 rows");
    assertRejected(
        table, () -> executeSql("INSERT INTO %s VALUES (-1, %s)", table, LATIN1), "[invalid_utf8]");
    Dataset<Row> insert = executeSql(INSERT_RANGE, table, -1, 2);

    assertThat(queryRows("SELECT id FROM %s", table)).containsExactly("0", "1");
    assertThat(queryRows("SELECT original.id FROM %s", quarantineTable)).containsExactly("-1");
    SparkPlan writeNode =
        ((CommandResult) insert.queryExecution().commandExecuted()).commandPhysicalPlan();
    assertThat(Stream.of("Checked", "Failed", "Quarantined"))
        .map(metricName -> writeNode.metrics().apply("arrowproof" + metricName + "Rows").value())
        .containsExactly(3L, 1L, 1L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE %s SET id = %d WHERE id = 1",
        "UPDATE %s SET id = %d WHERE id IN (SELECT id FROM range(1, 2))",
        "UPDATE %s t SET id = (SELECT max(r.id) - 1 + %d FROM range(3) r WHERE r.id = t.id) WHERE id = 1",
        "MERGE INTO %s t USING (SELECT 1 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = %d"
      })
  void checkForNewRowsSkipsCopiedRows(String command) {
    String table = createTable("lake", COLUMNS);
    executeSql("INSERT INTO %s SELECT id, '' FROM range(-2, 3, 1, 1)", table);
    setProperties(table, "arrowproof.check.a=id >= 0 FOR NEW ROWS");

    assertRejected(table, () -> executeSql(command, table, -5), "in 1 row");
    executeSql(command, table, 5);
    executeSql("DELETE FROM %s WHERE id = 0", table);

    assertThat(queryRows("SELECT id FROM %s", table)).containsExactly("-1", "-2", "2", "5");
  }
}
