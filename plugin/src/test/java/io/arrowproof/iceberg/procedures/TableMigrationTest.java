package io.arrowproof.iceberg.procedures;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.procedures.ImportSources.INVALID_ROWS;
import static io.arrowproof.iceberg.procedures.ImportSources.VALID_ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogEventListener;
import org.apache.spark.sql.catalyst.catalog.RenameTableEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableMigrationTest {
  /** A Hadoop catalog accepts only the location that it derives from the table name. */
  private static List<String> callMigrate(String table) {
    return queryRows(
        "CALL spark_catalog.system.migrate('%s', map('location', '%s'))",
        table, IcebergFixture.getTableDirectory(table));
  }

  private static List<String> callSnapshot(String source, String table, String properties) {
    return queryRows(
        "CALL lake.system.snapshot('%s', '%s', properties => map(%s))", source, table, properties);
  }

  private static String createExternalTable(Path directory, String format) {
    String table = IcebergFixture.generateTableName("spark_catalog");
    executeSql("CREATE TABLE %s USING %s LOCATION '%s'", table, format, directory);
    return table;
  }

  @Test
  void rejectedMigrationLeavesSourceUnchanged() {
    String table = ImportSources.createParquetTable(INVALID_ROWS);
    assertRejected(
        table, () -> callMigrate(table), "[invalid_utf8] " + table + ", migrate of", "column name");
    assertThat(queryRows("DESCRIBE EXTENDED " + table)).contains("Provider,parquet,");
    assertThat(IcebergFixture.getSpark().catalog().tableExists(table + "_BACKUP_")).isFalse();
  }

  @Test
  void migratesValidFiles() {
    String table = ImportSources.createParquetTable(VALID_ROWS);
    assertThat(callMigrate(table)).containsExactly("2");
    assertThat(queryRows("SELECT id, name FROM " + table)).containsExactly("1,Ann", "2,日本");
    assertThat(queryRows("SELECT count(*) FROM %s.files", table)).containsExactly("2");
    assertThat(IcebergFixture.getSummary(table)).containsEntry("arrowproof.rows", "2");
  }

  @Test
  void rejectedSnapshotCreatesNoTable() {
    String table = IcebergFixture.generateTableName("lake");
    String invalidTable =
        createExternalTable(ImportSources.writeFiles("orc", VALID_ROWS, INVALID_ROWS), "orc");
    assertRejected(
        table,
        () -> callSnapshot(invalidTable, table, "'a', 'b'"),
        "[invalid_utf8] " + table + ", snapshot of");
    assertThat(callSnapshot(invalidTable, table, "'arrowproof.write.level', 'minimal'"))
        .containsExactly("2");
  }

  @Test
  void enforcesPropertiesAndCheckConstraintsOfNewTable() {
    String source = ImportSources.createParquetTable(VALID_ROWS);
    String table = IcebergFixture.generateTableName("lake");
    assertRejected(
        table,
        () -> callSnapshot(source, table, "'arrowproof.check.small', 'id < 2'"),
        "[check_failed]",
        "small");
    assertRejected(
        table,
        () -> callSnapshot(source, table, "'arrowproof.check.odd', 'nothing > 1'"),
        "odd",
        "nothing");
    assertRejected(
        table, () -> callSnapshot(source, table, "'arrowproof.write.levle', 'full'"), "levle");
    callSnapshot(source, table, "'arrowproof.check.small', 'id < 3'");
    assertThat(queryRows("SELECT id, name FROM " + table)).containsExactly("1,Ann", "2,日本");
  }

  @Test
  void rejectsMillisecondTimestampsThatProduceInvalidBounds() {
    AtomicReference<Path> directory = new AtomicReference<>();
    ImportSources.runWithMillisecondTimestamps(() ->
        directory.set(
            ImportSources.writeFiles("parquet", "SELECT TIMESTAMP'2026-01-01 12:00:00' AS at")));
    String source = createExternalTable(directory.get(), "parquet");
    String table = IcebergFixture.generateTableName("lake");
    assertRejected(
        table, () -> callSnapshot(source, table, "'a', 'b'"), "[schema_mismatch]", "column at");
    IcebergFixture.runUngated(() -> callSnapshot(source, table, "'a', 'b'"));
    assertThat(queryRows("SELECT * FROM %s WHERE at > '2025-01-01'", table))
        .as("result without the gate")
        .isEmpty();
  }

  @Test
  void reportsFileThatIcebergCannotList() throws IOException {
    Path directory = ImportSources.writeFiles("parquet", VALID_ROWS);
    String source = createExternalTable(directory, "parquet");
    Files.createFile(directory.resolve("empty.parquet"));
    String table = IcebergFixture.generateTableName("lake");
    assertRejected(
        table, () -> callSnapshot(source, table, "'a', 'b'"), "[file_empty]", "empty.parquet");
  }

  @Test
  void rejectsColumnNameThatDiffersInCase() {
    String source = IcebergFixture.generateTableName("spark_catalog");
    Path directory = ImportSources.writeFiles("parquet", "SELECT 1 AS id, 'Ann' AS Name");
    executeSql(
        "CREATE TABLE %s (%s) USING parquet LOCATION '%s'",
        source, ImportSources.COLUMNS, directory);
    assertThat(queryRows("SELECT * FROM " + source)).containsExactly("1,Ann");
    String table = IcebergFixture.generateTableName("lake");
    assertRejected(
        table, () -> callSnapshot(source, table, "'a', 'b'"), "[schema_mismatch]", "column `Name`");
    IcebergFixture.runUngated(() -> callSnapshot(source, table, "'a', 'b'"));
    assertThat(queryRows("SELECT * FROM " + table))
        .as("result without the gate")
        .containsExactly("1,null");
  }

  @Test
  void rejectsInvalidFileAddedAfterPreAudit() {
    String table = ImportSources.createParquetTable(VALID_ROWS);
    Path partition = IcebergFixture.getTableDirectory(table).resolve("id=1");
    var catalog = IcebergFixture.getSpark().sharedState().externalCatalog();
    ExternalCatalogEventListener appendOnRename =
        event -> {
          if (event instanceof RenameTableEvent renameEvent
              && renameEvent.newName().endsWith("_backup_")) {
            executeSql("SELECT %s AS name", IcebergFixture.LATIN1)
                .write()
                .mode("append")
                .parquet("" + partition);
          }
        };
    catalog.addListener(appendOnRename);
    try {
      assertThatThrownBy(() -> callMigrate(table))
          .hasMessageContainingAll("[invalid_utf8] " + table + ", migrate of", "id=1");
    } finally {
      catalog.removeListener(appendOnRename);
    }

    assertThat(queryRows("DESCRIBE EXTENDED " + table)).contains("Provider,parquet,");
    assertThat(
            IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table).resolve("metadata")))
        .isEmpty();
  }

  @Test
  void migratePassesOptionsToIceberg() {
    String table = ImportSources.createParquetTable(VALID_ROWS);
    executeSql("ALTER TABLE %s ADD PARTITION (id = 9)", table);
    assertThat(IcebergFixture.getTableDirectory(table).resolve("id=9").toFile().delete()).isTrue();
    String backupTable = IcebergFixture.generateTableName("spark_catalog");

    var result =
        executeSql(
            "CALL spark_catalog.system.migrate('%s', map('location', '%s'), backup_table_name => '%s',"
                + " parallelism => 2, ignore_missing_files => true)",
            table,
            IcebergFixture.getTableDirectory(table),
            backupTable.substring("spark_catalog.default.".length()));

    assertThat(result.first().<Long>getAs("migrated_files_count")).isEqualTo(2);
    assertThat(queryRows("SELECT count(*) FROM %s WHERE id < 9", backupTable)).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "rest"})
  void snapshotCreatesTheSameTableAsAnUngatedCall(String catalog) {
    String source = ImportSources.createParquetTable(VALID_ROWS);
    String gatedTable = IcebergFixture.generateTableName(catalog);
    String ungatedTable = IcebergFixture.generateTableName(catalog);
    String call = "CALL lake.system.snapshot('%s', '%s', '%s-moved', map('a', 'b'))";

    var result = executeSql(call, source, gatedTable, IcebergFixture.getTableDirectory(gatedTable));
    IcebergFixture.runUngated(() ->
        assertThat(
                executeSql(
                        call, source, ungatedTable, IcebergFixture.getTableDirectory(ungatedTable))
                    .schema())
            .isEqualTo(result.schema()));

    String entriesQuery = "SELECT file_path, partition, readable_metrics FROM %s.files";
    assertThat(queryRows(entriesQuery, gatedTable))
        .hasSize(2)
        .isEqualTo(queryRows(entriesQuery, ungatedTable));
    assertThat(IcebergFixture.loadTable(gatedTable).properties())
        .containsEntry("a", "b")
        .containsOnlyKeys(IcebergFixture.loadTable(ungatedTable).properties().keySet());
    assertThat(IcebergFixture.loadTable(gatedTable).location()).endsWith("-moved");
  }
}
