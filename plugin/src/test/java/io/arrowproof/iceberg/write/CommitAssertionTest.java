package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.setProperties;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitAssertionTest {
  private static final String INSERT_RANGE = "INSERT INTO %s SELECT id FROM range(0, %d, 1, 1)";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DELETE FROM %s",
        "TRUNCATE TABLE %s",
        "DELETE FROM %s WHERE id < 100",
        "DELETE FROM %s WHERE id > 0",
        "INSERT OVERWRITE %s VALUES (1)"
      })
  void tableAssertionRejectsCommandThatRemovesTooManyRows(String command) {
    String table = createTable("lake", "id BIGINT", "arrowproof.check.rows=ASSERT count(*) >= 2");
    executeSql(INSERT_RANGE, table, 3);

    assertRejected(table, () -> executeSql(command, table), "check rows", "evaluated to false");
  }

  @Test
  void metadataDeleteOfBranchCommitsToThatBranch() {
    String table = createTable("lake", "id BIGINT", "arrowproof.check.rows=ASSERT count(*) >= 2");
    executeSql(INSERT_RANGE, table, 2);
    executeSql("INSERT INTO %s VALUES (9)", table);
    executeSql("ALTER TABLE %s CREATE BRANCH audit", table);

    executeSql("DELETE FROM %s.branch_audit WHERE id = 9", table);

    assertThat(queryRows("TABLE %s.branch_audit", table)).containsExactly("0", "1");
    assertThat(queryRows("TABLE %s", table)).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void perWriteAssertionEvaluatesOnlyInsertedAndUpdatedRows(String mode) {
    String table =
        createTable("lake", "id BIGINT", "write.update.mode=" + mode, "write.merge.mode=" + mode);
    executeSql(INSERT_RANGE, table, 9);
    setProperties(table, "arrowproof.check.two=ASSERT EACH WRITE count(*) = 2");
    String merge =
        "MERGE INTO %s t USING (SELECT id FROM range(8, %d)) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

    executeSql("UPDATE %s SET id = id + 0 WHERE id BETWEEN 1 AND 2", table);
    executeSql(merge, table, 10);
    executeSql("DELETE FROM %s WHERE id = 4", table);

    assertRejected(table, () -> executeSql(merge, table, 11), "check two");
  }

  @Test
  void baselineCountsAcceptedWritesAcrossCompaction() {
    String table =
        createTable(
            "jdbc",
            "id BIGINT",
            "arrowproof.check.volume=ASSERT EACH WRITE count(*) >= baseline(count(*))");
    for (int rowCount : List.of(9, 1, 5)) {
      executeSql(INSERT_RANGE, table, rowCount);
    }
    executeSql(
        "CALL jdbc.system.rewrite_data_files('%s', options => map('rewrite-all', 'true'))", table);

    assertRejected(table, () -> executeSql(INSERT_RANGE, table, 4), "check volume");
    assertRejected(
        table,
        () -> executeSql("SELECT id FROM range(0)").writeTo(table).overwritePartitions(),
        "check volume");
    executeSql(INSERT_RANGE, table, 5);
  }

  @Test
  void recordsCommittedAndRejectedWritesInResultsTable() {
    String resultsTable = IcebergFixture.generateTableName("lake");
    String table =
        createTable(
            "lake",
            "id BIGINT",
            "arrowproof.results.table=" + resultsTable,
            "arrowproof.check.few=ASSERT count(*) < 3",
            "arrowproof.check.positive=id > 0 ON VIOLATION WARN");

    executeSql(INSERT_RANGE, table, 2);
    assertRejected(table, () -> executeSql(INSERT_RANGE, table, 1), "check few");

    assertThat(
            queryRows(
                "SELECT outcome, operation, snapshot_id = %d, check_name, status, failed_rows FROM %s",
                IcebergFixture.loadTable(table).currentSnapshot().snapshotId(), resultsTable))
        .containsExactly(
            "committed,append,true,few,passed,null",
            "committed,append,true,positive,warned,1",
            "rejected,append,null,few,failed,null",
            "rejected,append,null,positive,warned,1");
  }
}
