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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddFilesTest {
  private static List<String> addFiles(String table, String format, Path directory) {
    return queryRows(
        "CALL %s.system.add_files('%s', '`%s`.`%s`')",
        table.split("\\.")[0], table, format, directory);
  }

  @ParameterizedTest
  @CsvSource({"lake,parquet,2", "jdbc,orc,1", "rest,avro,3", "spark_catalog,parquet,2"})
  void rejectsInvalidFilesAndRecordsSummaryOfValidFiles(
      String catalog, String format, int formatVersion) {
    String table = IcebergFixture.createTable(catalog, COLUMNS, "format-version=" + formatVersion);
    Path invalidDirectory = ImportSources.writeFiles(format, VALID_ROWS, INVALID_ROWS);
    List<String> sourceFiles = IcebergFixture.listFiles(invalidDirectory);
    assertRejected(
        table,
        () -> addFiles(table, format, invalidDirectory),
        "[invalid_utf8] " + table + ", add_files of",
        "column name, row 1",
        "repair_utf8",
        "Files with findings: 1 of 2");
    assertThat(IcebergFixture.listFiles(invalidDirectory)).isEqualTo(sourceFiles);

    addFiles(table, format, ImportSources.writeFiles(format, VALID_ROWS));
    assertThat(queryRows("SELECT * FROM " + table)).containsExactly("1,Ann", "2,日本");
    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("arrowproof.level", "full")
        .containsEntry("arrowproof.rows", "2")
        .containsEntry("arrowproof.bad-rows", "0");
  }

  /** A gated import commits the name mapping with its snapshot, and so has one version fewer. */
  private static List<String> listFilesExceptVersions(String table) {
    return IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table)).stream()
        .filter(file -> !file.contains(".metadata.json"))
        .toList();
  }

  @Test
  void validFilesProduceTheSameTableAsAnUngatedImport() {
    Path validDirectory = ImportSources.writeFiles("parquet", VALID_ROWS, VALID_ROWS);
    String gatedTable = IcebergFixture.createTable("lake", COLUMNS);
    String ungatedTable = IcebergFixture.createTable("lake", COLUMNS);
    List<String> output = addFiles(gatedTable, "parquet", validDirectory);
    IcebergFixture.runUngated(
        () -> assertThat(addFiles(ungatedTable, "parquet", validDirectory)).isEqualTo(output));
    String entriesQuery = "SELECT file_path, record_count, readable_metrics FROM %s.files";
    assertThat(queryRows(entriesQuery, gatedTable))
        .hasSize(2)
        .isEqualTo(queryRows(entriesQuery, ungatedTable));
    assertThat(IcebergFixture.loadTable(gatedTable).properties())
        .isEqualTo(IcebergFixture.loadTable(ungatedTable).properties());
    assertThat(listFilesExceptVersions(gatedTable))
        .hasSameSizeAs(listFilesExceptVersions(ungatedTable));
    assertThat(IcebergFixture.getSummary(ungatedTable)).doesNotContainKey("arrowproof.level");
  }

  @Test
  void auditsOnlyImportedPartitions() {
    String sourceTable = ImportSources.createParquetTable(INVALID_ROWS);
    String table = IcebergFixture.generateTableName("lake");
    executeSql("CREATE TABLE %s (%s) USING iceberg PARTITIONED BY (id)", table, COLUMNS);
    String call =
        "CALL lake.system.add_files(source_table => '%s', table => '%s', partition_filter => map('id', '%d'))";
    assertRejected(table, () -> executeSql(call, sourceTable, table, 4), "[invalid_utf8]", "id=4");
    executeSql(call, sourceTable, table.substring("lake.".length()), 3);
    assertThat(queryRows("SELECT * FROM " + table)).containsExactly("3,Bo");
  }

  @Test
  void validatesFilesAgainstSchemaAndCheckConstraints() {
    String table =
        IcebergFixture.createTable(
            "lake", "id INT NOT NULL, name STRING", "arrowproof.check.small=id < 2");
    Path nullDirectory =
        ImportSources.writeFiles("parquet", "SELECT CAST(NULL AS INT) id, 'a' name");
    assertRejected(
        table, () -> addFiles(table, "parquet", nullDirectory), "[null_in_required]", "column id");
    Path wrongTypeDirectory = ImportSources.writeFiles("parquet", "SELECT 1 id, 2.5D name");
    assertRejected(
        table,
        () -> addFiles(table, "parquet", wrongTypeDirectory),
        "[schema_mismatch]",
        "column name");
    Path violatingDirectory = ImportSources.writeFiles("parquet", VALID_ROWS);
    assertRejected(
        table, () -> addFiles(table, "parquet", violatingDirectory), "[check_failed]", "small");
  }

  @Test
  void rejectsMisreadMillisecondTimestampsWithoutManifestBounds() {
    String table =
        IcebergFixture.createTable(
            "lake", "at TIMESTAMP, seen ARRAY<TIMESTAMP>", "write.metadata.metrics.default=counts");
    ImportSources.runWithMillisecondTimestamps(() -> {
      Path topLevelDirectory =
          ImportSources.writeFiles("parquet", "SELECT TIMESTAMP'2026-01-01' AS at");
      assertRejected(
          table,
          () -> addFiles(table, "parquet", topLevelDirectory),
          "[schema_mismatch]",
          "column at");
      IcebergFixture.runUngated(() -> addFiles(table, "parquet", topLevelDirectory));
      assertThat(queryRows("SELECT * FROM %s WHERE at > '2025-01-01'", table))
          .as("result without the gate")
          .isEmpty();

      String listQuery = "SELECT timestamp(NULL) AS at, array(TIMESTAMP'2026-01-01') AS seen";
      addFiles(table, "parquet", ImportSources.writeFiles("parquet", listQuery));
      assertThat(queryRows("SELECT year(seen[0]) FROM " + table)).containsExactly("2026", "null");
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void rejectsColumnNameThatDiffersInCase(String format) {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    Path directory = ImportSources.writeFiles(format, "SELECT 1 AS id, 'Ann' AS Name");
    assertRejected(
        table, () -> addFiles(table, format, directory), "[schema_mismatch]", "column `Name`");
    IcebergFixture.runUngated(() -> addFiles(table, format, directory));
    assertThat(queryRows("SELECT * FROM " + table))
        .as("result without the gate")
        .containsExactly("1,null");

    IcebergFixture.runWithSettings(
        Map.of("spark.sql.caseSensitive", "true"),
        () -> executeSql("ALTER TABLE %s RENAME COLUMN name TO Name", table));
    assertThat(queryRows("SELECT * FROM " + table)).containsExactly("1,Ann");
    assertThat(queryRows("SELECT status FROM validate_arrow('full', table_name => '%s')", table))
        .containsExactly("valid");
  }

  @Test
  void rejectsFileWithNoMatchingColumn() {
    String table = IcebergFixture.createTable("lake", "a INT, b STRING");
    Path directory = ImportSources.writeFiles("parquet", VALID_ROWS);
    assertRejected(
        table,
        () -> addFiles(table, "parquet", directory),
        "[schema_mismatch]",
        "every row reads as nulls");
  }

  @ParameterizedTest
  @CsvSource({"'',file_empty", "PAR1 and then nothing,file_truncated"})
  void reportsFileThatIcebergCannotList(String contents, String code) throws IOException {
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.on-failure=warn");
    Path directory = ImportSources.writeFiles("parquet", VALID_ROWS);
    Files.writeString(directory.resolve("truncated.parquet"), contents);
    assertRejected(
        table,
        () -> addFiles(table, "parquet", directory),
        "[" + code + "]",
        table,
        "truncated.parquet");
  }

  @Test
  void warnModeAcceptsAndCountsInvalidValues() {
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.on-failure=warn");
    addFiles(table, "parquet", ImportSources.writeFiles("parquet", VALID_ROWS, INVALID_ROWS));
    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("arrowproof.rows", "4")
        .containsEntry("arrowproof.bad-rows", "1");
  }

  @Test
  void quarantineModeRejectsInvalidFile() {
    String table =
        IcebergFixture.createTable(
            "lake",
            COLUMNS,
            "arrowproof.write.on-failure=quarantine",
            "arrowproof.quarantine.table=" + IcebergFixture.generateTableName("lake"));
    Path invalidDirectory = ImportSources.writeFiles("parquet", INVALID_ROWS);
    assertRejected(table, () -> addFiles(table, "parquet", invalidDirectory), "INSERT their rows");
  }

  @Test
  void enforcesCheckConstraintSetDuringAudit() {
    String table = IcebergFixture.createTable("hooked", COLUMNS);
    Path directory = ImportSources.writeFiles("parquet", VALID_ROWS);
    HookedFileIO.runBeforeOpening(
        directory.getFileName() + "/part-",
        file ->
            IcebergFixture.loadTable(table)
                .updateProperties()
                .set("arrowproof.check.small", "id < 2")
                .commit());
    assertThatThrownBy(() -> addFiles(table, "parquet", directory))
        .hasMessageContaining("[check_failed]");
    assertThat(IcebergFixture.loadTable(table).currentSnapshot()).isNull();
  }

  @Test
  void refreshesACachedTable() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    executeSql("CACHE TABLE " + table);
    addFiles(table, "parquet", ImportSources.writeFiles("parquet", VALID_ROWS));
    assertThat(queryRows("SELECT id FROM " + table)).containsExactly("1", "2");
    executeSql("UNCACHE TABLE " + table);
  }

  @ParameterizedTest
  @ValueSource(strings = {"db.missing", "jdbc.db.other"})
  void propagatesIcebergErrorForUnknownTable(String table) {
    assertThatThrownBy(
            () -> executeSql("CALL lake.system.add_files('%s', '`parquet`.`/none`')", table))
        .hasMessageContaining(table.replace("jdbc.", ""))
        .hasMessageNotContaining("audited");
  }

  @Test
  void rejectsOrcTimestampsThatIcebergCannotRead() {
    Path directory = ImportSources.writeFiles("orc", "SELECT array(TIMESTAMP'2026-01-01') AS seen");
    String timestampTable = IcebergFixture.createTable("lake", "seen ARRAY<TIMESTAMP>");
    assertRejected(
        timestampTable,
        () -> addFiles(timestampTable, "orc", directory),
        "[schema_mismatch]",
        "seen.element");
    IcebergFixture.runUngated(() -> addFiles(timestampTable, "orc", directory));
    assertThatThrownBy(() -> queryRows("SELECT * FROM " + timestampTable))
        .as("result without the gate")
        .hasMessageContaining("Can not promote");

    String timestampNtzTable = IcebergFixture.createTable("lake", "seen ARRAY<TIMESTAMP_NTZ>");
    addFiles(timestampNtzTable, "orc", directory);
    assertThat(queryRows("SELECT year(seen[0]) FROM " + timestampNtzTable)).containsExactly("2026");
  }

  @ParameterizedTest
  @CsvSource({"int32,32", "int64,64"})
  void reportsUnsignedColumnThatIcebergCannotList(String physicalType, int bitWidth)
      throws IOException {
    String table = IcebergFixture.createTable("lake", "id BIGINT");
    Path directory = ImportSources.writeUnsignedColumn(physicalType, bitWidth);

    assertRejected(
        table,
        () -> addFiles(table, "parquet", directory),
        "[schema_mismatch] " + table + ", add_files of",
        "column id",
        "uint" + bitWidth);
  }

  @Test
  void acceptsRleBooleansOnlyIfVectorizedReadsAreDisabled() throws IOException {
    String table = IcebergFixture.createTable("lake", "flag BOOLEAN");
    Path directory =
        ImportSources.writeParquetRow("optional boolean flag;", row -> row.append("flag", true));
    assertRejected(
        table,
        () -> addFiles(table, "parquet", directory),
        "[schema_mismatch]",
        "column flag",
        "RLE");

    IcebergFixture.setProperties(table, "read.parquet.vectorization.enabled=false");
    addFiles(table, "parquet", directory);
    assertThat(queryRows("SELECT flag FROM " + table)).containsExactly("true");
  }

  @Test
  void rejectsVariableLengthDecimalsThatIcebergMisreads() throws IOException {
    String table = IcebergFixture.createTable("lake", "amount DECIMAL(30, 2)");
    Path directory =
        ImportSources.writeParquetRow(
            "optional binary amount (DECIMAL(30,2));",
            row -> row.append("amount", Binary.fromConstantByteArray(new byte[] {125})));
    assertRejected(
        table, () -> addFiles(table, "parquet", directory), "[schema_mismatch]", "column amount");

    IcebergFixture.runUngated(() -> addFiles(table, "parquet", directory));
    assertThatThrownBy(() -> queryRows("SELECT amount FROM " + table))
        .as("result without the gate");
  }

  @Test
  void rejectsFieldIdsThatContradictColumnNames() {
    String source = IcebergFixture.createTable("lake", "payee STRING, payer STRING");
    executeSql("INSERT INTO %s VALUES ('payee', 'payer')", source);
    String table = IcebergFixture.createTable("lake", "payer STRING, payee STRING");
    Path directory = IcebergFixture.getTableDirectory(source).resolve("data");

    assertRejected(
        table, () -> addFiles(table, "parquet", directory), "[schema_mismatch]", "column paye");
  }

  @Test
  void rejectsFileThatTheTableAlreadyContains() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    Path directory = ImportSources.writeFiles("parquet", VALID_ROWS);
    addFiles(table, "parquet", directory);
    String call =
        "CALL lake.system.add_files('%s', '`parquet`.`%s`', check_duplicate_files => false)";

    assertRejected(table, () -> executeSql(call, table, directory), "[manifest_mismatch]");
  }
}
