package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.HookedFileIO;
import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.InvalidValues;
import io.arrowproof.iceberg.RestServer;
import io.arrowproof.iceberg.StreamFixture;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WriteFailureTest {
  private static final String COLUMNS = "id BIGINT, city STRING";
  private static final String ROWS = "SELECT id, sha2(string(id), 256) FROM range(0, 400, 1, 2)";

  @ParameterizedTest
  @CsvSource({"parquet", "orc", "avro"})
  void rejectsEmptyOrTruncatedNewFile(String format) {
    String table = IcebergFixture.createTable("hooked", COLUMNS, "write.format.default=" + format);

    HookedFileIO.runBeforeOpeningDataFile(table, file -> truncateFile(file, 0));
    assertRejected(
        table, () -> executeSql("INSERT INTO %s %s", table, ROWS), "[file_empty]", "new file");
    HookedFileIO.runBeforeOpeningDataFile(table, file -> truncateFile(file, Files.size(file) - 1));
    assertRejected(table, () -> executeSql("INSERT INTO %s %s", table, ROWS), "[file_truncated]");
  }

  @Test
  void rejectsCorruptFooterAtMinimalLevelUnderWarn() {
    String table =
        IcebergFixture.createTable(
            "hooked",
            COLUMNS,
            "arrowproof.write.level=minimal",
            "arrowproof.write.on-failure=warn");

    HookedFileIO.runBeforeOpeningDataFile(table, file -> corruptByte(file, Files.size(file) - 6));

    assertRejected(table, () -> executeSql("INSERT INTO %s %s", table, ROWS), "[footer_corrupt]");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rejectsTruncatedDeleteFile(int formatVersion) {
    String table =
        IcebergFixture.createTable(
            "hooked",
            COLUMNS,
            "write.delete.mode=merge-on-read",
            "format-version=" + formatVersion);
    executeSql("INSERT INTO %s %s", table, ROWS);

    HookedFileIO.runBeforeOpening("-deletes\\.", file -> truncateFile(file, 10));

    assertRejected(
        table, () -> executeSql("DELETE FROM %s WHERE id = 1", table), "[file_truncated]");
  }

  @Test
  void readBackDetectsCorruptPage() {
    String table = IcebergFixture.createTable("hooked", COLUMNS, "arrowproof.write.read-back=true");

    HookedFileIO.runBeforeOpeningDataFile(table, file -> corruptByte(file, Files.size(file) / 2));

    assertRejected(table, () -> executeSql("INSERT INTO %s %s", table, ROWS), "[page_");
    executeSql("INSERT INTO %s %s", table, ROWS);
    assertThat(IcebergFixture.getSummary(table)).containsEntry("arrowproof.rows", "400");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fail_midway", "fail_at_end"})
  void countsAreExactWhenFirstAttemptsFail(String flakyFunction) {
    InvalidValues.registerFlakyFunctions();
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.on-failure=warn");

    executeSql(
        "INSERT INTO %s SELECT %s(id), if(id %% 5 = 0, %s, '') FROM range(0, 20, 1, 2)",
        table, flakyFunction, LATIN1);

    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("total-records", "20")
        .containsEntry("arrowproof.rows", "20")
        .containsEntry("arrowproof.bad-rows", "4");
  }

  @Test
  void unrelatedJobFailureLeavesNoFiles() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    UDF1<Long, Long> failLast = WriteFailureTest::failAfterFirstTaskCompletes;
    IcebergFixture.getSpark().udf().register("fail_last", failLast, DataTypes.LongType);

    assertRejected(
        table,
        () -> executeSql("INSERT INTO %s SELECT fail_last(id), '' FROM range(0, 2, 1, 2)", table),
        "fail_last");
  }

  private static long failAfterFirstTaskCompletes(long id) throws InterruptedException {
    if (id == 0) {
      return id;
    }
    int stageId = TaskContext.get().stageId();
    var tracker = IcebergFixture.getSpark().sparkContext().statusTracker();
    while (!tracker.getStageInfo(stageId).exists(info -> info.numCompletedTasks() == 1)) {
      Thread.sleep(20);
    }
    throw new IllegalStateException("no such city");
  }

  @Test
  void cancelsStageAtFirstRejectionAfterTimeout() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    IcebergFixture.runWithSettings(
        Map.of("spark.arrowproof.write.cancelTimeout", "0s"),
        () ->
            assertRejected(
                table,
                () ->
                    executeSql(
                        "INSERT INTO %s SELECT id, %s FROM range(0, 500, 1, 500)", table, LATIN1),
                "cancelled",
                "[invalid_utf8] " + table));
  }

  @Test
  void rejectedWriteDoesNotAffectConcurrentWrite() {
    String table = IcebergFixture.createTable("jdbc", COLUMNS);
    InvalidValues.registerBarrierFunction();
    String insert = "INSERT INTO %s SELECT await_barrier(id), %s FROM range(%d, %d, 1, 1)";

    IcebergFixture.runInParallel(
        () -> executeSql(insert, table, "'a'", 0, 3),
        () -> executeSql(insert, table, "'b'", 10, 15));
    IcebergFixture.runInParallel(
        () -> executeSql(insert, table, "'c'", 20, 22),
        () ->
            assertThatThrownBy(() -> executeSql(insert, table, LATIN1, 30, 34))
                .hasMessageContaining("Bad rows: 4 of 4"));

    assertThat(queryRows("SELECT city, count(*) FROM %s GROUP BY 1", table))
        .containsExactly("a,3", "b,5", "c,2");
    assertThat(queryRows("SELECT summary['arrowproof.rows'] FROM %s.snapshots", table))
        .containsExactly("2", "3", "5");
    assertThat(IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table)))
        .filteredOn(fileEntry -> fileEntry.contains(".parquet "))
        .hasSize(3);
  }

  @Test
  void deletesNoFilesWhenCommitStateIsUnknown() {
    String table = IcebergFixture.createTable("rest", COLUMNS);
    RestServer.failNextCommit(table, RestServer.CommitFailure.DROP_REQUEST);

    assertThatThrownBy(() -> executeSql("INSERT INTO %s %s", table, ROWS))
        .isInstanceOf(CommitStateUnknownException.class);

    assertThat(IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table)))
        .filteredOn(fileEntry -> fileEntry.contains(".parquet "))
        .hasSize(2);
  }

  @Test
  void commitWithDroppedResponseRemainsReadable() {
    String table = IcebergFixture.createTable("rest", COLUMNS);
    RestServer.failNextCommit(table, RestServer.CommitFailure.DROP_RESPONSE);

    assertThatThrownBy(() -> executeSql("INSERT OVERWRITE %s %s", table, ROWS))
        .isInstanceOf(CommitStateUnknownException.class);

    assertThat(IcebergFixture.getSummary(table)).containsEntry("arrowproof.rows", "400");
    assertThat(queryRows("SELECT count(DISTINCT city) FROM %s", table)).containsExactly("400");
  }

  @Test
  void rejectedStreamRestartsFromCheckpoint() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    StreamFixture stream = StreamFixture.of("SELECT 1L AS id, 'Oslo' AS city");
    stream.appendToTable(table);
    stream.addBatch("SELECT 2L AS id, " + LATIN1 + " AS city");

    assertRejected(table, () -> stream.appendToTable(table), "[invalid_utf8]");
    stream.runQuery(
        stream.readStream().selectExpr("id", "repair_utf8(city, 'ISO-8859-1') AS city"),
        "append",
        table);

    assertThat(queryRows("TABLE %s", table)).containsExactly("1,Oslo", "2,École");
  }

  private static void truncateFile(Path file, long length) throws IOException {
    try (RandomAccessFile randomAccessFile = new RandomAccessFile(file.toFile(), "rw")) {
      randomAccessFile.setLength(length);
    }
  }

  private static void corruptByte(Path file, long position) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) position] ^= 0x55;
    Files.write(file, bytes);
  }

  @Test
  void rejectsContinuousTrigger() {
    String table = IcebergFixture.createTable("lake", "value BIGINT");
    DataStreamWriter<Row> stream =
        IcebergFixture.getSpark()
            .readStream()
            .format("rate")
            .option("numPartitions", 1)
            .load()
            .select("value")
            .writeStream()
            .option(
                "checkpointLocation",
                IcebergFixture.getTableDirectory(IcebergFixture.generateTableName("streams"))
                    .toString())
            .trigger(Trigger.Continuous("1 second"));

    assertRejected(
        table,
        () -> {
          StreamingQuery query = stream.toTable(table);
          try {
            query.awaitTermination(60_000);
          } finally {
            query.stop();
          }
        },
        "cannot validate the write of a stream with a continuous trigger");
  }
}
