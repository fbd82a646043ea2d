package io.arrowproof.iceberg.procedures;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportResultsTest {
  @Test
  void recordsRejectedAndCommittedImportsAndPublishing(@TempDir Path directory) {
    String resultsTable = IcebergFixture.generateTableName("lake");
    String table =
        createTable(
            "lake",
            "id BIGINT",
            "arrowproof.check.positive=id > 0",
            "arrowproof.results.table=" + resultsTable);
    executeSql("SELECT id FROM range(-1, 2, 1, 2)").write().parquet(directory + "/data");
    String addFiles =
        "CALL lake.system.add_files('%s', '`parquet`.`%s/data`')".formatted(table, directory);

    assertRejected(table, () -> executeSql(addFiles), "check positive");
    IcebergFixture.setProperties(table, "arrowproof.write.on-failure=warn");
    executeSql(addFiles);
    long importSnapshotId = loadTable(table).currentSnapshot().snapshotId();
    executeSql("ALTER TABLE %s CREATE BRANCH staging", table);
    executeSql("INSERT INTO %s.branch_staging VALUES (5)", table);
    executeSql("CALL lake.system.fast_forward('%s', 'main', 'staging')", table);

    assertThat(
            queryRows(
                "SELECT operation, outcome, snapshot_id, check_name, status, row_count, failed_rows FROM %s"
                    + " WHERE operation IN ('add_files', 'fast_forward')",
                resultsTable))
        .containsExactly(
            "add_files,committed," + importSnapshotId + ",positive,warned,3,2",
            "add_files,rejected,null,positive,failed,3,2",
            "fast_forward,committed,"
                + loadTable(table).currentSnapshot().snapshotId()
                + ",positive,passed,1,0");
  }
}
