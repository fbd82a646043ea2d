package io.arrowproof.iceberg.procedures;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.procedures.ImportSources.COLUMNS;
import static io.arrowproof.iceberg.procedures.ImportSources.INVALID_ROWS;
import static io.arrowproof.iceberg.procedures.ImportSources.VALID_ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.HookedFileIO;
import io.arrowproof.iceberg.IcebergFixture;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Write-audit-publish, where another engine has staged the data. */
class PublishTest {
  private static final String EXISTING_ROW = "0,existing";

  /**
   * Each statement is formatted with the catalog, the table, a branch or WAP id, and the staged
   * snapshot's id.
   */
  enum PublishMethod {
    FAST_FORWARD("CALL %1$s.system.fast_forward('%2$s', 'main', '%3$s')"),
    CHERRYPICK("CALL %1$s.SYSTEM.Cherrypick_Snapshot('%2$s', %4$d)"),
    PUBLISH_CHANGES("CALL %1$s.system.publish_changes('%2$s', '%3$s')"),
    SET_CURRENT("CALL %1$s.system.set_current_snapshot('%2$s', %4$d)"),
    REPLACE_BRANCH("ALTER TABLE %2$s REPLACE BRANCH main AS OF VERSION %4$d"),
    CURRENT_SNAPSHOT_PROPERTY(
        "ALTER TABLE %2$s SET TBLPROPERTIES ('current-snapshot-id' = '%4$d')"),
    CHERRY_PICK_PROPERTY("ALTER TABLE %2$s SET TBLPROPERTIES ('cherry-pick-snapshot-id' = '%4$d')");

    private final String statement;

    PublishMethod(String statement) {
      this.statement = statement;
    }

    void publishSnapshot(String table, String stagedRef) {
      executeSql(
          statement,
          table.split("\\.")[0],
          table,
          stagedRef,
          IcebergFixture.loadTable(table).snapshot(stagedRef).snapshotId());
    }
  }

  private static String createTableWithRow(String catalog, String... properties) {
    String table = IcebergFixture.createTable(catalog, COLUMNS, properties);
    IcebergFixture.setProperties(table, "write.wap.enabled=true", "commit.retry.min-wait-ms=1");
    executeSql("INSERT INTO %s VALUES (0, 'existing')", table);
    return table;
  }

  /** Stages rows without the gate, under a WAP id and a branch of the same name. */
  private static void stageRows(String table, String branchName, String query) {
    IcebergFixture.runWithSettings(
        Map.of("spark.wap.id", branchName),
        () -> IcebergFixture.runUngated(() -> executeSql("INSERT INTO %s %s", table, query)));
    Table icebergTable = IcebergFixture.loadTable(table);
    for (Snapshot snapshot : icebergTable.snapshots()) {
      if (branchName.equals(snapshot.summary().get("wap.id"))) {
        executeSql(
            "ALTER TABLE %s CREATE BRANCH %s AS OF VERSION %d",
            table, branchName, snapshot.snapshotId());
      }
    }
  }

  /** Commits an entry whose file does not exist, so that any audit of it fails. */
  private static void appendMissingFile(String table, String branch) {
    Table icebergTable = IcebergFixture.loadTable(table);
    icebergTable
        .newAppend()
        .appendFile(
            DataFiles.builder(icebergTable.spec())
                .withPath(icebergTable.location() + "/missing-" + branch + ".parquet")
                .withFileSizeInBytes(100)
                .withRecordCount(1)
                .build())
        .toBranch(branch)
        .commit();
  }

  @ParameterizedTest
  @CsvSource({
    "lake,FAST_FORWARD",
    "lake,CHERRYPICK",
    "lake,PUBLISH_CHANGES",
    "lake,SET_CURRENT",
    "lake,REPLACE_BRANCH",
    "lake,CHERRY_PICK_PROPERTY",
    "lake,CURRENT_SNAPSHOT_PROPERTY",
    "jdbc,FAST_FORWARD",
    "rest,FAST_FORWARD",
    "spark_catalog,REPLACE_BRANCH"
  })
  void rejectsInvalidSnapshotAndPublishesValidSnapshotUnchanged(
      String catalog, PublishMethod method) {
    String table = createTableWithRow(catalog);
    stageRows(table, "invalid", INVALID_ROWS);
    stageRows(table, "valid", VALID_ROWS);
    assertRejected(
        table,
        () -> method.publishSnapshot(table, "invalid"),
        "[invalid_utf8] " + table,
        "column name");
    method.publishSnapshot(table, "valid");
    assertThat(queryRows("SELECT * FROM " + table)).containsExactly(EXISTING_ROW, "1,Ann", "2,日本");
    assertThat(IcebergFixture.loadTable(table).currentSnapshot())
        .isEqualTo(IcebergFixture.loadTable(table).snapshot("valid"));
  }

  @ParameterizedTest
  @CsvSource({"lake,2", "jdbc,1", "rest,3"})
  void cherryPickOntoNewHeadCleansUpOrRecordsSummary(String catalog, int formatVersion) {
    String table = createTableWithRow(catalog, "format-version=" + formatVersion);
    stageRows(table, "invalid", INVALID_ROWS);
    stageRows(table, "valid", VALID_ROWS);
    executeSql("INSERT INTO %s VALUES (9, 'later')", table);
    assertRejected(
        table,
        () -> PublishMethod.PUBLISH_CHANGES.publishSnapshot(table, "invalid"),
        "[invalid_utf8]");
    PublishMethod.PUBLISH_CHANGES.publishSnapshot(table, "valid");
    assertThat(queryRows("SELECT id FROM " + table)).containsExactly("0", "1", "2", "9");
    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("published-wap-id", "valid")
        .containsEntry("arrowproof.level", "full")
        .containsEntry("arrowproof.rows", "2");
  }

  @Test
  void auditsOnlyAddedFiles() {
    String table = createTableWithRow("lake");
    appendMissingFile(table, "main");
    stageRows(table, "valid", VALID_ROWS);
    PublishMethod.FAST_FORWARD.publishSnapshot(table, "valid");
    assertThat(IcebergFixture.getSummary(table)).containsEntry("wap.id", "valid");
  }

  @ParameterizedTest
  @CsvSource({"FAST_FORWARD", "CHERRYPICK"})
  void publishesAuditedSnapshotWhenSourceBranchAdvancesConcurrently(PublishMethod method) {
    String table = createTableWithRow("hooked");
    stageRows(table, "valid", VALID_ROWS);
    long auditedSnapshotId = IcebergFixture.loadTable(table).snapshot("valid").snapshotId();
    HookedFileIO.runBeforeOpeningDataFile(table, file -> appendMissingFile(table, "valid"));
    method.publishSnapshot(table, "valid");
    assertThat(IcebergFixture.loadTable(table).snapshot("valid").parentId())
        .isEqualTo(auditedSnapshotId);
    assertThat(IcebergFixture.loadTable(table).currentSnapshot().snapshotId())
        .isEqualTo(auditedSnapshotId);
  }

  @Test
  void preservesConcurrentCommitToMain() {
    String table = createTableWithRow("hooked");
    stageRows(table, "valid", VALID_ROWS);
    HookedFileIO.runBeforeOpeningDataFile(table, file -> appendMissingFile(table, "main"));
    assertThatThrownBy(() -> PublishMethod.FAST_FORWARD.publishSnapshot(table, "valid"));
    assertThat(queryRows("SELECT file_path LIKE '%%missing%%' FROM %s.files", table))
        .containsExactly("false", "true");
  }

  @Test
  void retriedCherryPickDoesNotRereadFiles() {
    String table = createTableWithRow("hooked");
    stageRows(table, "valid", "SELECT 1, 'a'");
    executeSql("INSERT INTO %s VALUES (9, 'later')", table);
    AtomicInteger rereadCount = new AtomicInteger();
    HookedFileIO.runBeforeOpeningDataFile(
        table,
        file -> {
          appendMissingFile(table, "main");
          String pattern = table.replace('.', '/') + "/data/.*parquet";
          // The first audit opens the file a second time, for the bounds in its footer.
          HookedFileIO.runBeforeOpening(
              pattern,
              footerFile ->
                  HookedFileIO.runBeforeOpening(
                      pattern, reopenedFile -> rereadCount.incrementAndGet()));
        });
    PublishMethod.CHERRYPICK.publishSnapshot(table, "valid");
    assertThat(IcebergFixture.getSummary(table)).containsEntry("total-data-files", "4");
    assertThat(rereadCount).hasValue(0);
  }

  @ParameterizedTest
  @EnumSource(names = {"FAST_FORWARD", "CHERRYPICK", "REPLACE_BRANCH"})
  void enforcesCheckConstraintOnPreviouslyStagedRows(PublishMethod method) {
    String table = createTableWithRow("lake");
    stageRows(table, "valid", VALID_ROWS);
    IcebergFixture.setProperties(table, "arrowproof.check.small=id < 2");
    if (method == PublishMethod.CHERRYPICK) {
      executeSql("INSERT INTO %s VALUES (1, 'later')", table);
    }
    assertRejected(table, () -> method.publishSnapshot(table, "valid"), "[check_failed]", "small");
  }

  @Test
  void publishesRepairedBranch() {
    String table = createTableWithRow("lake");
    stageRows(table, "invalid", INVALID_ROWS);
    executeSql(
        "UPDATE %s.branch_invalid SET name = repair_utf8(name, 'ISO-8859-1') WHERE NOT is_valid_arrow(*)",
        table);
    PublishMethod.FAST_FORWARD.publishSnapshot(table, "invalid");
    assertThat(queryRows("SELECT * FROM " + table))
        .containsExactly(EXISTING_ROW, "3,Bo", "4,École");
  }

  @Test
  void warnModeAcceptsInvalidValuesButRejectsMissingFile() {
    String table = createTableWithRow("lake", "arrowproof.write.on-failure=warn");
    stageRows(table, "invalid", INVALID_ROWS);
    PublishMethod.FAST_FORWARD.publishSnapshot(table, "invalid");
    appendMissingFile(table, "invalid");
    assertRejected(
        table,
        () -> PublishMethod.FAST_FORWARD.publishSnapshot(table, "invalid"),
        "[file_missing]");
  }

  @Test
  void rollbackIsNotGated() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    IcebergFixture.runUngated(() -> executeSql("INSERT INTO %s %s", table, INVALID_ROWS));
    executeSql("ALTER TABLE %s CREATE BRANCH before", table);
    executeSql("DELETE FROM " + table);
    PublishMethod.REPLACE_BRANCH.publishSnapshot(table, "before");
    assertThat(queryRows("SELECT id FROM " + table)).containsExactly("3", "4");
  }

  @ParameterizedTest
  @EnumSource(names = {"FAST_FORWARD", "CHERRYPICK"})
  void rejectsSecondEntryOfAPublishedFile(PublishMethod method) {
    String table = createTableWithRow("lake");
    Table icebergTable = IcebergFixture.loadTable(table);
    DataFile file = icebergTable.newScan().planFiles().iterator().next().file();
    icebergTable.manageSnapshots().createBranch("duplicate").commit();
    icebergTable.newAppend().appendFile(file).toBranch("duplicate").commit();

    assertRejected(table, () -> method.publishSnapshot(table, "duplicate"), "[manifest_mismatch]");
  }
}
