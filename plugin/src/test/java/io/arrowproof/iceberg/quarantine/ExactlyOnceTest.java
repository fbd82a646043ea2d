package io.arrowproof.iceberg.quarantine;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.config.Settings;
import io.arrowproof.iceberg.HookedFileIO;
import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.InvalidValues;
import io.arrowproof.iceberg.RestServer;
import io.arrowproof.iceberg.StreamFixture;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.spark.actions.SparkActions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each input row is committed or quarantined exactly once, under every injected failure. */
class ExactlyOnceTest {
  private static final String RECONCILE_QUERY =
      "SELECT status, row_count FROM arrowproof_reconcile('%s')";

  @ParameterizedTest
  @ValueSource(strings = {"fail_midway", "fail_at_end"})
  void quarantinesOnceUnderTaskRetries(String flakyFunction) {
    InvalidValues.registerFlakyFunctions();
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");

    fixture.appendRows(flakyFunction + "(id)", 0, 20);

    fixture.assertEachRowStoredOnce(0, 20);
    assertThat(fixture.listStagedFiles()).isEmpty();
  }

  @Test
  void quarantinesWriteWithNoValidRows() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("spark_catalog");

    executeSql("INSERT INTO %s VALUES (0, %s)", fixture.table(), LATIN1);

    fixture.assertEachRowStoredOnce(0, 1);
    assertThat(IcebergFixture.getSummary(fixture.table())).containsEntry("arrowproof.rows", "1");
  }

  @Test
  void quarantinesOnceWhenStreamReplaysBatch() throws IOException {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    StreamFixture stream = StreamFixture.of(QuarantineFixture.buildQuery("id", 0, 10));
    stream.appendToTable(fixture.table());
    // Simulates a driver crash between the Iceberg commit and the checkpoint commit.
    Files.delete(stream.getCheckpointDirectory().resolve("commits/0"));
    Files.deleteIfExists(stream.getCheckpointDirectory().resolve("commits/.0.crc"));

    stream.addBatch(QuarantineFixture.buildQuery("id", 10, 20)).appendToTable(fixture.table());

    fixture.assertEachRowStoredOnce(0, 20);
    assertThat(fixture.listStagedFiles()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "rest"})
  void quarantinesOnceWithConcurrentWriters(String catalog) {
    InvalidValues.registerBarrierFunction();
    QuarantineFixture fixture = QuarantineFixture.createInCatalog(catalog);

    IcebergFixture.runInParallel(
        () -> fixture.appendRows("await_barrier(id)", 0, 10),
        () -> fixture.appendRows("await_barrier(id)", 10, 20));

    fixture.assertEachRowStoredOnce(0, 20);
  }

  @Test
  void nextWriteCommitsPendingBatch() {
    QuarantineFixture fixture = createPendingBatch();

    fixture.appendRows("id", 10, 20);

    fixture.assertEachRowStoredOnce(0, 20);
    assertThat(fixture.listStagedFiles()).isEmpty();
  }

  @Test
  void reconcileCommitsPendingBatchAfterOrphanRemoval() {
    QuarantineFixture fixture = createPendingBatch();
    SparkActions.get(IcebergFixture.getSpark())
        .deleteOrphanFiles(IcebergFixture.loadTable(fixture.table()))
        .olderThan(Long.MAX_VALUE)
        .execute();

    assertThat(queryRows(RECONCILE_QUERY, fixture.table())).containsExactly("delivered,4");

    fixture.assertEachRowStoredOnce(0, 10);
    assertThat(queryRows(RECONCILE_QUERY, fixture.table())).isEmpty();
  }

  @Test
  void quarantinesOnceWhenConcurrentWriterCommitsSameBatch() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("hooked");
    HookedFileIO.runBeforeOpeningDataFile(
        fixture.quarantineTable(),
        file ->
            IcebergFixture.runInParallel(() ->
                assertThat(queryRows(RECONCILE_QUERY, fixture.table()))
                    .containsExactly("delivered,4")));

    fixture.appendRows("id", 0, 10);

    fixture.assertEachRowStoredOnce(0, 10);
    assertThat(
            IcebergFixture.listFiles(IcebergFixture.getTableDirectory(fixture.quarantineTable())))
        .filteredOn(fileEntry -> fileEntry.contains(".parquet "))
        .hasSize(1);
  }

  @Test
  void quarantinesOnceAfterQuarantineSnapshotExpires() throws IOException {
    QuarantineFixture fixture = createPendingBatch();
    File stagingDirectory =
        IcebergFixture.getTableDirectory(fixture.table()).resolve("_arrowproof").toFile();
    File backupDirectory =
        IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("saved")).toFile();
    FileUtils.copyDirectory(stagingDirectory, backupDirectory);
    queryRows(RECONCILE_QUERY, fixture.table());
    FileUtils.copyDirectory(backupDirectory, stagingDirectory);
    Table quarantineTable = IcebergFixture.loadTable(fixture.quarantineTable());
    quarantineTable.newAppend().commit();
    quarantineTable.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    queryRows(RECONCILE_QUERY, fixture.table());

    fixture.assertEachRowStoredOnce(0, 10);
    assertThat(fixture.listStagedFiles()).isEmpty();
  }

  @Test
  void quarantinesOnceWhenCommitResponseIsDropped() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("rest");
    RestServer.failNextCommit(fixture.table(), RestServer.CommitFailure.DROP_RESPONSE);
    assertThatThrownBy(() -> fixture.appendRows("id", 0, 10))
        .isInstanceOf(CommitStateUnknownException.class);

    fixture.appendRows("id", 10, 20);

    fixture.assertEachRowStoredOnce(0, 20);
  }

  @Test
  void quarantinesNothingWhenCommitRequestIsDropped() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("rest");
    RestServer.failNextCommit(fixture.table(), RestServer.CommitFailure.DROP_REQUEST);
    assertThatThrownBy(() -> fixture.appendRows("id", 0, 10))
        .isInstanceOf(CommitStateUnknownException.class);

    fixture.appendRows("id", 0, 10);

    assertThat(queryRows(RECONCILE_QUERY, fixture.table())).containsExactly("no_snapshot,4");
    fixture.assertEachRowStoredOnce(0, 10);
  }

  @Test
  void retainsPendingBatchAfterSnapshotExpirationAndRelocation() {
    QuarantineFixture fixture = createPendingBatch();
    Table source = IcebergFixture.loadTable(fixture.table());
    source.newAppend().commit();
    source.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    source.updateLocation().setLocation(source.location() + "_moved").commit();

    assertThat(queryRows(RECONCILE_QUERY, fixture.table())).containsExactly("delivered,4");

    assertThat(queryRows("SELECT original.id FROM %s", fixture.quarantineTable()))
        .containsExactly("0", "3", "6", "9");
    assertThat(fixture.listStagedFiles()).isEmpty();
    assertThat(IcebergFixture.loadTable(fixture.table()).properties().keySet())
        .noneMatch(key -> key.startsWith(Settings.PENDING_BATCH_PREFIX));
  }

  @Test
  void retainsPendingBatchAfterOrphanRemovalWithFileListAndEmptyManifest() throws IOException {
    QuarantineFixture fixture = createPendingBatch();
    Path tableDirectory = IcebergFixture.getTableDirectory(fixture.table());
    Path orphanFile = Files.createFile(tableDirectory.resolve("data/orphan.parquet"));
    Files.createFile(tableDirectory.resolve("_arrowproof/quarantine/0000.json"));
    String paths =
        FileUtils.listFiles(tableDirectory.toFile(), null, true).stream()
            .filter(file -> !file.isHidden())
            .map(file -> "('" + file + "')")
            .collect(Collectors.joining(", "));
    executeSql(
        "CREATE OR REPLACE TEMP VIEW inventory AS SELECT col1 AS file_path,"
            + " TIMESTAMP'2020-01-01' AS last_modified FROM VALUES %s",
        paths);

    assertThat(
            queryRows(
                "CALL rest.system.remove_orphan_files(table => '%s', file_list_view => 'inventory')",
                fixture.table()))
        .containsExactly(orphanFile.toString());

    assertThat(queryRows(RECONCILE_QUERY, fixture.table()))
        .containsExactly("delivered,4", "no_snapshot,null");
    fixture.assertEachRowStoredOnce(0, 10);
  }

  @Test
  void reportsPendingBatchWhoseFilesWereDeleted() throws IOException {
    QuarantineFixture fixture = createPendingBatch();
    FileUtils.deleteDirectory(
        IcebergFixture.getTableDirectory(fixture.table()).resolve("_arrowproof").toFile());

    assertThat(queryRows(RECONCILE_QUERY, fixture.table())).containsExactly("missing,null");
  }

  /** The source commit succeeds, and the request of the quarantine commit is dropped. */
  private static QuarantineFixture createPendingBatch() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("rest");
    RestServer.failNextCommit(fixture.quarantineTable(), RestServer.CommitFailure.DROP_REQUEST);
    fixture.appendRows("id", 0, 10);
    assertThat(queryRows("SELECT count(*) FROM %s", fixture.table())).containsExactly("6");
    assertThat(queryRows("TABLE %s", fixture.quarantineTable())).isEmpty();
    return fixture;
  }
}
