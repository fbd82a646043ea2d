package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.setProperties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.InvalidValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unique, primary and foreign keys at commit. */
class CommitKeyTest {
  private static final String PRIMARY_KEY = "arrowproof.check.pk=PRIMARY KEY (id)";

  @ParameterizedTest
  @EnumSource(names = "CTAS", mode = EnumSource.Mode.EXCLUDE)
  void enforcesUniqueKeyOnEveryWritePath(WritePath path) {
    String table = path.createTable("lake", "'arrowproof.check.key' = 'UNIQUE (city)'");
    // An UPDATE writes only row 1, which must collide with an existing row.
    String duplicateCity = path.name().startsWith("UPDATE") ? "'Bern'" : "'Lyon'";

    assertRejected(
        table, () -> path.writeRows(table, duplicateCity), "check key", "duplicate keys in 2 rows");
    path.writeRows(table, "'Riga'");
  }

  @Test
  void rejectedCreateTableAsSelectCreatesNoTable() {
    String table = IcebergFixture.generateTableName("rest");
    String createStatement =
        "CREATE TABLE %s USING iceberg TBLPROPERTIES ('arrowproof.check.pk' = 'PRIMARY KEY (id)',"
            + " 'arrowproof.check.volume' = 'ASSERT EACH WRITE count(*) >= baseline(count(*))')"
            + " AS SELECT nullif(id, %d) AS id FROM range(3)";

    assertRejected(table, () -> executeSql(createStatement, table, 1), "null keys in 1 row");
    executeSql(createStatement, table, 5);

    assertThat(IcebergFixture.getSummary(table)).containsKey("arrowproof.baselines");
  }

  @Test
  void increasingKeysAreComparedAcrossTasksAndWithExistingFiles() {
    String table = createTable("lake", "id BIGINT", PRIMARY_KEY);
    executeSql("INSERT INTO %s SELECT id FROM range(0, 10, 1, 2)", table);

    Throwable error =
        assertRejected(
            table,
            () -> executeSql("INSERT INTO %s SELECT id FROM range(9, 20)", table),
            "check pk");
    assertRejected(
        table,
        () ->
            executeSql(
                "INSERT INTO %s SELECT if(id < 15, id, id - 1) FROM range(10, 20, 1, 2)", table),
        "in 2 rows");

    assertThat(((SparkThrowable) error).getMessageParameters()).isEqualTo(Map.of("pk", "2"));
  }

  @Test
  void readsOnlyFilesThatCanContainNewKeys() throws IOException {
    String table = createTable("lake", "id STRING", PRIMARY_KEY);
    executeSql("INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES 'a', 'c'", table);
    Files.delete(Path.of(queryRows("SELECT file_path FROM %s.files", table).get(0)));

    executeSql("INSERT INTO %s VALUES 'e', 'd'", table);

    assertRejected(
        table, () -> executeSql("INSERT INTO %s VALUES 'b'", table), "cannot be evaluated");
  }

  @ParameterizedTest
  @CsvSource({"copy-on-write, 3", "merge-on-read, 2", "merge-on-read, 3"})
  void deletedKeyIsReusableAndCopiedDuplicateIsNotNew(String mode, int formatVersion) {
    String table =
        createTable(
            "lake",
            "id INT, amount INT",
            "write.update.mode=" + mode,
            "write.delete.mode=" + mode,
            "format-version=" + formatVersion);
    executeSql("INSERT INTO %s SELECT least(id, 3), 0 FROM range(0, 5, 1, 1)", table);
    setProperties(table, PRIMARY_KEY + " FOR NEW ROWS");

    executeSql("DELETE FROM %s WHERE id = 0", table);
    executeSql("UPDATE %s SET id = 0 WHERE id IN (SELECT id FROM range(1, 2))", table);
    executeSql("INSERT INTO %s VALUES (1, 1)", table);

    assertRejected(
        table, () -> executeSql("UPDATE %s SET id = 3 WHERE id = 2", table), "in 3 rows");
    assertThat(IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table)))
        .noneMatch(file -> file.contains("new-rows"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "rest"})
  void exactlyOneOfTwoConcurrentWritersOfKeyCommits(String catalog) {
    InvalidValues.registerBarrierFunction();
    String table = createTable(catalog, "id BIGINT", PRIMARY_KEY);
    Runnable insert =
        () -> executeSql("INSERT INTO %s SELECT await_barrier(id) FROM range(0, 3, 1, 1)", table);

    assertThatThrownBy(() -> IcebergFixture.runInParallel(insert, insert))
        .hasMessageContaining("check pk");

    assertThat(queryRows("TABLE %s", table)).containsExactly("0", "1", "2");
  }

  @Test
  void foreignKeyAcceptsParentsOfSameWriteAndOfOtherTable() {
    String parentTable = createTable("lake", "id INT");
    executeSql("INSERT INTO %s VALUES (7)", parentTable);
    String table = createTable("lake", "id INT, manager INT, city INT");
    setProperties(
        table,
        "arrowproof.check.manager=FOREIGN KEY (manager) REFERENCES %s (id)".formatted(table),
        "arrowproof.check.city=FOREIGN KEY (city) REFERENCES %s (id)"
            .formatted(parentTable.substring("lake.db.".length())));

    executeSql("INSERT INTO %s VALUES (1, NULL, 7), (2, 1, NULL)", table);

    Throwable error =
        assertRejected(
            table,
            () -> executeSql("INSERT INTO %s VALUES (3, 9, 8), (4, 2, 8)", table),
            "check city",
            "check manager");
    assertThat(((SparkThrowable) error).getMessageParameters())
        .isEqualTo(Map.of("manager", "1", "city", "2"));
  }

  @Test
  void rejectsImportOfExistingKey() {
    String table = createTable("lake", "id BIGINT", PRIMARY_KEY);
    executeSql("INSERT INTO %s VALUES (1)", table);
    Path directory = IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("files"));
    executeSql("SELECT id FROM range(0, 2, 1, 1)").write().parquet(directory.toString());
    String importFiles = "CALL lake.system.add_files('%s', '`parquet`.`%s`')";

    assertRejected(table, () -> executeSql(importFiles, table, directory), "check pk", "in 2 rows");
    executeSql("DELETE FROM %s", table);
    executeSql(importFiles, table, directory);

    assertThat(queryRows("TABLE %s", table)).containsExactly("0", "1");
  }

  @Test
  void rejectsCherryPickOfKeyAlreadyCommittedToMain() {
    String table = createTable("lake", "id INT", PRIMARY_KEY);
    executeSql("INSERT INTO %s VALUES (1)", table);
    executeSql("ALTER TABLE %s CREATE BRANCH audit", table);
    executeSql("INSERT INTO %s.branch_audit VALUES (2)", table);
    executeSql("INSERT INTO %s VALUES (2)", table);
    long snapshotId = IcebergFixture.loadTable(table).snapshot("audit").snapshotId();

    assertRejected(
        table,
        () -> executeSql("CALL lake.system.cherrypick_snapshot('%s', %d)", table, snapshotId),
        "check pk");
  }

  @Test
  void fastForwardValidatesChangedRowsAndEachWriteSeparately() {
    String table = createTable("lake", "id INT");
    executeSql("INSERT INTO %s SELECT greatest(id, 1) FROM range(0, 3, 1, 1)", table);
    executeSql("ALTER TABLE %s CREATE BRANCH audit", table);
    executeSql("UPDATE %s.branch_audit SET id = 3 WHERE id = 2", table);
    executeSql("INSERT INTO %s.branch_audit VALUES (4)", table);
    executeSql("INSERT INTO %s.branch_audit VALUES (5)", table);
    String publishStatement = "CALL lake.system.fast_forward('%s', 'main', 'audit')";
    setProperties(
        table,
        PRIMARY_KEY + " FOR NEW ROWS",
        "arrowproof.check.small=ASSERT EACH WRITE count(*) = 1",
        "arrowproof.check.below=id < 5 FOR NEW ROWS");

    assertRejected(table, () -> executeSql(publishStatement, table), "check below");
    executeSql("ALTER TABLE %s UNSET TBLPROPERTIES ('arrowproof.check.below')", table);
    executeSql(publishStatement, table);

    assertThat(queryRows("TABLE %s", table)).containsExactly("1", "1", "3", "4", "5");
  }
}
