package io.arrowproof.iceberg.scan;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.runUngated;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.HookedFileIO;
import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.StreamFixture;
import io.arrowproof.iceberg.audit.DeleteFixtures;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that depend on invalid manifest entries from another writer. */
class ScanGuardTest {
  private static final String COLUMNS = "id INT, s STRING";
  private static final String ROWS = "(1, 'a'), (2, NULL), (3, 'b'), (4, NULL)";
  private static final String COMPACTION_STATEMENT =
      "CALL lake.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))";

  private static String createTableWithRows(String columns, String rows, String... properties) {
    String table = createTable("lake", columns, properties);
    executeSql("INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES %s", table, rows);
    return table;
  }

  private static DataFile getDataFile(Table table) {
    return table.newScan().includeColumnStats().planFiles().iterator().next().file();
  }

  /** Replaces the entry of the table's only data file, as an ungated writer could. */
  private static void editEntry(String tableName, BiConsumer<DataFiles.Builder, DataFile> editor) {
    Table table = loadTable(tableName);
    DataFile file = getDataFile(table);
    DataFiles.Builder builder = DataFiles.builder(table.spec()).copy(file);
    editor.accept(builder, file);
    table.newDelete().deleteFile(file).commit();
    table.newAppend().appendFile(builder.build()).commit();
    executeSql("REFRESH TABLE %s", tableName);
  }

  private static void editMetrics(String tableName, Consumer<Metrics> editor) {
    editEntry(
        tableName,
        (builder, file) -> {
          Metrics metrics =
              new Metrics(
                  file.recordCount(),
                  null,
                  new HashMap<>(file.valueCounts()),
                  new HashMap<>(file.nullValueCounts()),
                  new HashMap<>(file.nanValueCounts()),
                  new HashMap<>(file.lowerBounds()),
                  new HashMap<>(file.upperBounds()));
          editor.accept(metrics);
          builder.withMetrics(metrics);
        });
  }

  private static ByteBuffer encodeInt(int value) {
    return Conversions.toByteBuffer(Types.IntegerType.get(), value);
  }

  private static List<String> queryIds(String table) {
    return queryRows("SELECT id FROM %s", table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void deleteWithInvalidValueCountRemovesOnlyMatchingRows(String mode) {
    String table = createTableWithRows(COLUMNS, ROWS, "write.delete.mode=" + mode);
    editMetrics(table, metrics -> metrics.valueCounts().put(2, 2L));

    executeSql("DELETE FROM %s WHERE s IS NULL", table);

    assertThat(queryIds(table)).containsExactly("1", "3");
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "true, 4", "false, 2", "false, 4"})
  void fileCommittedAfterPlanningIsVerifiedAtCommit(boolean isDelete, long valueCount) {
    String tableName = createTable("hooked", COLUMNS);
    executeSql("INSERT INTO %s VALUES (0, NULL)", tableName);
    Table table = loadTable(tableName);
    // With 2 nulls, a value count of 2 implies that every row matches.
    String rows = valueCount == 2 ? ROWS : "(1, string(NULL)), (2, NULL), (3, NULL), (4, NULL)";
    String source = createTableWithRows(COLUMNS, rows);
    editMetrics(source, metrics -> metrics.valueCounts().put(2, valueCount));
    DataFile concurrentFile = getDataFile(loadTable(source));
    HookedFileIO.runBeforeOpeningDataFile(
        tableName, file -> table.newAppend().appendFile(concurrentFile).commit());
    String statement =
        isDelete
            ? "DELETE FROM %s WHERE s IS NULL"
            : "INSERT INTO %s REPLACE WHERE s IS NULL VALUES (9, NULL)";

    if (valueCount == 2) {
      assertThatThrownBy(() -> executeSql(statement, tableName))
          .hasMessageContainingAll("[statistics_mismatch]", concurrentFile.location());
      assertThat(queryIds(tableName)).containsExactly("0", "1", "2", "3", "4");
      assertThat(IcebergFixture.getTableDirectory(tableName).resolve("data").toFile().list())
          .filteredOn(fileName -> fileName.endsWith(".parquet"))
          .hasSize(1);
    } else {
      executeSql(statement, tableName);
      assertThat(queryIds(tableName)).isEqualTo(isDelete ? List.of() : List.of("9"));
    }
  }

  /** Up to 64 delete files are verified on the driver, and more in a Spark job. */
  @ParameterizedTest
  @ValueSource(ints = {1, 65})
  void writeAndCompactionAreRejectedIfReadersSkipADelete(int validDeleteCount) {
    String tableName = createTableWithRows(COLUMNS, ROWS);
    Table table = loadTable(tableName);
    DataFile file = getDataFile(table);
    RowDelta validDeletes = table.newRowDelta();
    for (int index = 0; index < validDeleteCount; index++) {
      validDeletes.addDeletes(DeleteFixtures.writePositionDeletes(table, file, file.location(), 0));
    }
    validDeletes.commit();
    String copyTable = createTable("lake", COLUMNS);
    executeSql("INSERT INTO %s SELECT * FROM %s", copyTable, tableName);

    DeleteFile delete = DeleteFixtures.writePositionDeletes(table, file, file.location(), 1);
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .copy(delete)
                .withReferencedDataFile("/other.parquet")
                .build())
        .commit();

    assertThat(queryIds(tableName)).containsExactly("2", "3", "4");
    assertRejected(
        copyTable,
        () -> executeSql("INSERT INTO %s SELECT * FROM %s", copyTable, tableName),
        "references only /other.parquet");
    assertRejected(
        tableName, () -> executeSql(COMPACTION_STATEMENT, tableName), "[manifest_mismatch]");
  }

  @Test
  void streamIsRejectedAtTheMicroBatchWhoseSourceIsMisread() {
    String source = createTableWithRows(COLUMNS, ROWS);
    String sink = createTable("lake", COLUMNS);
    StreamFixture stream = StreamFixture.of("SELECT 1 AS id");
    Runnable runStream =
        () -> stream.runQuery(IcebergFixture.getSpark().readStream().table(source), "append", sink);
    runStream.run();

    Table table = loadTable(source);
    DataFile otherFile = getDataFile(loadTable(createTableWithRows(COLUMNS, "(5, 'c')")));
    table
        .newAppend()
        .appendFile(DataFiles.builder(table.spec()).copy(otherFile).withRecordCount(7).build())
        .commit();

    assertThatThrownBy(runStream::run).hasMessageContaining("[manifest_mismatch]");
    assertThat(queryIds(sink)).containsExactly("1", "2", "3", "4");
  }

  @Test
  void deleteWithoutNanCountKeepsNanRow() {
    String table = createTableWithRows("id INT, d DOUBLE", "(1, 1D), (2, double('NaN')), (3, 2D)");
    editMetrics(table, metrics -> metrics.nanValueCounts().clear());
    executeSql("CACHE TABLE %s", table);

    executeSql("DELETE FROM %s WHERE d < 100", table);

    assertThat(queryIds(table)).containsExactly("2");
    executeSql("UNCACHE TABLE %s", table);
  }

  @Test
  void overwriteByFilterIsRejectedIfItWouldRemoveOtherRows() {
    String table = createTableWithRows(COLUMNS, ROWS);
    editMetrics(table, metrics -> metrics.upperBounds().put(1, encodeInt(2)));
    var writer = executeSql("SELECT 0 AS id, 'x' AS s").writeTo(table);

    assertRejected(table, () -> writer.overwrite(expr("id < 3")), "[statistics_mismatch]", "row 2");
  }

  @Test
  void deleteWithCorrectMetricsRemainsMetadataOnly() {
    String table = createTableWithRows(COLUMNS, ROWS);
    executeSql("INSERT INTO %s VALUES (9, 'z')", table);

    String plan = executeSql("EXPLAIN DELETE FROM %s WHERE ID < 5", table).first().getString(0);
    executeSql("DELETE FROM %s WHERE ID < 5", table);

    assertThat(plan).contains("DeleteFromTable").doesNotContain("ReplaceData");
    assertThat(queryIds(table)).containsExactly("9");
  }

  @ParameterizedTest
  @CsvSource({"parquet,3", "orc,2", "avro,2"})
  void acceptsStatementsOnAnEvolvedTable(String format, int formatVersion) {
    String table =
        createTable(
            "lake",
            "id INT NOT NULL, a STRING, b STRING, part INT, point STRUCT<x: FLOAT>, amount DECIMAL(5, 2)",
            "write.format.default=" + format,
            "format-version=" + formatVersion,
            "write.delete.mode=merge-on-read");
    String insert =
        "INSERT INTO %s SELECT id, 'a', 'b', id %% 2, struct(id), id FROM range(%d, %d, 1, 1)";
    runUngated(() -> executeSql(insert, table, 0, 4));
    executeSql("ALTER TABLE %s ADD PARTITION FIELD part", table);
    runUngated(() -> executeSql(insert, table, 4, 8));
    long oldSnapshotId = loadTable(table).currentSnapshot().snapshotId();
    for (String change :
        List.of(
            "DROP COLUMN a",
            "RENAME COLUMN b TO a",
            "ADD COLUMN b STRING",
            "ALTER COLUMN id TYPE BIGINT",
            "ALTER COLUMN point.x TYPE DOUBLE",
            "ALTER COLUMN amount TYPE DECIMAL(20, 2)")) {
      executeSql("ALTER TABLE %s %s", table, change);
    }
    String copyTable = createTable("lake", "id BIGINT");

    executeSql("DELETE FROM %s WHERE id = 1", table);
    executeSql("DELETE FROM %s WHERE id >= 4 AND part = 0 AND b IS NULL", table);
    executeSql("INSERT INTO %s SELECT id FROM %s WHERE part = 1 AND point.x > 5", copyTable, table);
    executeSql(
        "INSERT INTO %s SELECT id FROM %s VERSION AS OF %d WHERE a = 'a' AND id < 1",
        copyTable, table, oldSnapshotId);
    executeSql("UPDATE %s SET b = 'z' WHERE amount > 6", table);
    executeSql(
        "CALL lake.system.rewrite_position_delete_files('%s', map('rewrite-all', 'true'))", table);
    executeSql(COMPACTION_STATEMENT, table);

    assertThat(queryIds(copyTable)).containsExactly("0", "7");
    assertThat(queryIds(table)).containsExactly("0", "2", "3", "5", "7");
  }

  @Test
  void timeTravelUsesTheSchemaThatReplaceTableSuperseded() {
    String table = createTable("lake", "id INT, s STRING, part INT");
    executeSql("ALTER TABLE %s ADD PARTITION FIELD part", table);
    executeSql("INSERT INTO %s VALUES (1, 'a', 1), (20, NULL, 2)", table);
    executeSql("ALTER TABLE %s CREATE TAG old", table);
    executeSql(
        "REPLACE TABLE %s (id DATE, s STRING NOT NULL, part STRING) USING iceberg PARTITIONED BY (days(id))",
        table);
    String copyTable = createTable("lake", COLUMNS);

    executeSql(
        "INSERT INTO %s SELECT id, s FROM %s VERSION AS OF 'old' WHERE id > 9", copyTable, table);
    executeSql("INSERT INTO %s SELECT min(id), 'b' FROM %s VERSION AS OF 'old'", copyTable, table);

    assertThat(queryIds(copyTable)).containsExactly("1", "20");
    for (String arguments : List.of("'%s', branch => 'old'", "'%s.tag_old'")) {
      String audit = "SELECT status FROM validate_arrow('full', table_name => " + arguments + ")";
      assertThat(queryRows(audit, table)).containsExactly("valid", "valid");
    }
  }

  @Test
  void auditsATableThatGainedATypeThatSparkLacks() {
    String table = createTableWithRows(COLUMNS, ROWS, "format-version=3");
    loadTable(table).updateSchema().addColumn("t", Types.TimestampNanoType.withZone()).commit();

    assertThat(queryRows("SELECT status FROM validate_arrow('full', table_name => '%s')", table))
        .containsExactly("valid");
  }

  @Test
  void timeTravelFiltersByADroppedPartitionColumn() {
    String table = createTable("lake", "id INT, part INT");
    executeSql("ALTER TABLE %s ADD PARTITION FIELD part", table);
    // Enough files that executors verify them.
    executeSql("INSERT INTO %s SELECT id, id FROM range(0, 70, 1, 1)", table);
    executeSql("ALTER TABLE %s CREATE TAG old", table);
    executeSql("ALTER TABLE %s DROP PARTITION FIELD part", table);
    executeSql("INSERT INTO %s VALUES (70, 70)", table);
    executeSql("ALTER TABLE %s DROP COLUMN part", table);
    executeSql("ALTER TABLE %s ADD COLUMN added INT", table);
    executeSql("ALTER TABLE %s ADD PARTITION FIELD bucket(2, added)", table);
    executeSql("ALTER TABLE %s WRITE ORDERED BY added", table);
    String copyTable = createTable("lake", "id INT");

    executeSql(
        "INSERT INTO %s SELECT id FROM %s VERSION AS OF 'old' WHERE part > 1", copyTable, table);

    assertThat(queryIds(copyTable)).hasSize(68);
  }

  @Test
  void deleteRemovesTheEntryOfAMissingFile() {
    String table = createTableWithRows(COLUMNS, ROWS);
    String location = getDataFile(loadTable(table)).location();
    assertThat(new File(location.replace("file:", "")).delete()).isTrue();

    executeSql("DELETE FROM %s WHERE id < 5", table);

    assertThat(queryIds(table)).isEmpty();
  }

  @Test
  void writeIsRejectedIfItsSourcePrunesAFileByInvalidBounds() {
    String source = createTableWithRows(COLUMNS, ROWS);
    editMetrics(source, metrics -> metrics.upperBounds().put(1, encodeInt(2)));
    String target = createTableWithRows(COLUMNS, ROWS);

    for (String statement :
        List.of(
            "INSERT OVERWRITE %s SELECT * FROM %s WHERE id > 2",
            "DELETE FROM %s WHERE id NOT IN (SELECT id FROM %s WHERE id > 2)",
            "INSERT INTO %s SELECT max(id), 'max' FROM %s")) {
      assertRejected(
          target,
          () -> executeSql(statement, target, source),
          "[statistics_mismatch] " + source,
          "column id");
    }
    executeSql("INSERT OVERWRITE %s SELECT * FROM %s WHERE s = 'b'", target, source);
    assertThat(queryIds(target)).containsExactly("3");

    executeSql(COMPACTION_STATEMENT, source);
    executeSql("INSERT OVERWRITE %s SELECT * FROM %s WHERE id > 2", target, source);
    assertThat(queryIds(target)).containsExactly("3", "4");
  }

  @Test
  void rewritesAreRejectedIfAnEntryMakesReadersSkipRows() {
    List<BiConsumer<DataFiles.Builder, DataFile>> editors =
        List.of(
            (builder, file) -> builder.withFileSizeInBytes(0),
            (builder, file) -> builder.withRecordCount(0),
            (builder, file) -> builder.withSplitOffsets(List.of(file.fileSizeInBytes() - 10)));
    for (var editor : editors) {
      String table = createTableWithRows(COLUMNS, ROWS);
      editEntry(table, editor);
      executeSql("INSERT INTO %s VALUES (9, 'z')", table);

      for (String statement :
          List.of(COMPACTION_STATEMENT, "INSERT OVERWRITE %1$s SELECT * FROM %1$s WHERE id > 0")) {
        assertRejected(table, () -> executeSql(statement, table), "[manifest_mismatch]");
      }
    }
  }

  @Test
  void compactionIsRejectedIfAFileHasTwoEntries() {
    String table = createTableWithRows(COLUMNS, ROWS);
    Table icebergTable = loadTable(table);
    icebergTable.newAppend().appendFile(getDataFile(icebergTable)).commit();

    assertRejected(
        table,
        () -> executeSql(COMPACTION_STATEMENT, table),
        "[manifest_mismatch]",
        "more than one");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "point.x"})
  void nullInRequiredColumnIsRejectedUntilTheHintIsApplied(String column) {
    String table = createTable("lake", "id INT, point STRUCT<x: INT>, s STRING");
    String rows = "(1, struct(1), 'a'), (NULL, struct(int(NULL)), 'b')";
    runUngated(
        () -> executeSql("INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES %s", table, rows));
    loadTable(table).updateSchema().allowIncompatibleChanges().requireColumn(column).commit();
    executeSql("REFRESH TABLE %s", table);
    String update = "UPDATE " + table + " SET s = 'z' WHERE s = 'a'";

    String message =
        assertRejected(table, () -> executeSql(update), "[null_in_required]", "column " + column)
            .getMessage();
    executeSql("INSERT INTO %s SELECT s FROM %s", createTable("lake", "s STRING"), table);

    executeSql(
        message.substring(message.indexOf("ALTER TABLE"), message.indexOf(". The statement")));
    executeSql(update);
    assertThat(queryRows("SELECT id, point.x, s FROM %s", table))
        .containsExactly("1,1,z", "null,null,b");
  }

  @Test
  void manyFilesAreVerifiedOnTheExecutors() {
    String table = IcebergFixture.generateTableName("lake");
    executeSql(
        "CREATE TABLE %s USING iceberg PARTITIONED BY (part) AS SELECT int(id) AS id, id AS part FROM range(70)",
        table);
    editMetrics(table, metrics -> metrics.nullValueCounts().put(1, 1L));

    assertRejected(table, () -> executeSql("DELETE FROM %s WHERE id > -1", table), "column id");
  }

  @Test
  void verificationOfFilesCanBeDisabled() {
    String table = createTableWithRows(COLUMNS, ROWS, "arrowproof.write.verify-metadata=false");
    editMetrics(table, metrics -> metrics.valueCounts().put(2, 2L));

    executeSql("DELETE FROM %s WHERE s IS NULL", table);

    assertThat(queryIds(table)).as("the loss that verification prevents").isEmpty();
  }

  @Test
  void errorQuotesATableNameThatContainsADot() {
    String table = IcebergFixture.generateTableName("lake").replace("db.", "db.`a.") + "`";
    executeSql(
        "CREATE TABLE %s USING iceberg AS SELECT /*+ COALESCE(1) */ * FROM VALUES %s AS t(id, s)",
        table, ROWS);
    editEntry(table, (builder, file) -> builder.withFileSizeInBytes(0));

    assertThatThrownBy(() -> executeSql("UPDATE %s SET id = 0", table))
        .hasMessageContaining("[manifest_mismatch] " + table + ", file");
  }
}
