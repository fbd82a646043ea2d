package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.queryPaths;
import static io.arrowproof.iceberg.audit.AuditFixtures.replaceManifestEntry;
import static io.arrowproof.iceberg.audit.AuditFixtures.runAudit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableAuditTest {
  @Test
  void reportsInvertedBoundsAtDefaultLevel() {
    String table = AuditFixtures.createTableWithInvertedBounds("");

    assertThat(runAudit("status", "minimal", table, "")).containsExactly("valid");
    assertThat(runAudit("code, column_path", "default", table, ""))
        .containsExactly("statistics_mismatch,s");
    assertThat(runAudit("code, first_row", "full", table, "")).contains("invalid_utf8,0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void acceptsSchemaAndPartitionEvolution(String format) {
    String table =
        createTable(
            "id INT NOT NULL, f FLOAT, d DECIMAL(5,2), old STRING, ts TIMESTAMP, b BINARY,"
                + " n STRUCT<x: INT, l: ARRAY<STRING>>, m MAP<STRING, DATE>",
            "PARTITIONED BY (id, days(ts), bucket(2, d), truncate(2, b))"
                + (" TBLPROPERTIES ('write.format.default' = '" + format + "')"));
    // Iceberg reads an ORC timestamp in the last second before 1970 as one of the next day.
    String time = format.equals("orc") ? "23:59:58.999999" : "23:59:59.999999";
    insertUngated(
        table,
        "(1, 0.1F, 1.5, 'a string longer than any bound', TIMESTAMP'1969-12-31 "
            + time
            + "',"
            + " X'FF0001', struct(1, array('é', NULL)), map('k', DATE'2026-01-01')),"
            + " (2, float('NaN'), NULL, NULL, NULL, NULL, NULL, NULL)");
    long firstSnapshotId = IcebergFixture.loadTable(table).currentSnapshot().snapshotId();
    for (String change :
        List.of(
            "ALTER COLUMN id TYPE BIGINT",
            "ALTER COLUMN f TYPE DOUBLE",
            "ALTER COLUMN d TYPE DECIMAL(20,2)",
            "RENAME COLUMN n.x TO y",
            "RENAME COLUMN m TO dates",
            "DROP COLUMN old",
            "ADD COLUMN old INT",
            "DROP PARTITION FIELD days(ts)",
            "DROP COLUMN ts")) {
      executeSql("ALTER TABLE %s %s", table, change);
    }
    executeSql("INSERT INTO %s (id, old) VALUES (5000000000, 1)", table);

    assertThat(runAudit("format, status, message", "strict", table, ""))
        .containsOnly(format + ",valid,null")
        .hasSize(3);
    assertThat(runAudit("message", "full", table, ", snapshot => " + firstSnapshotId))
        .containsExactly("null", "null");
  }

  @Test
  void reportsCurrentColumnNamesAndSkipsDroppedColumns() {
    String table = createTable("id INT, s STRING, dropped STRING", "");
    insertUngated(table, "(1, %1$s, %1$s)".formatted(LATIN1));
    executeSql("ALTER TABLE %s RENAME COLUMN s TO city", table);
    executeSql("ALTER TABLE %s DROP COLUMN dropped", table);

    assertThat(runAudit("DISTINCT column_path", "full", table, "")).containsExactly("city");
  }

  @Test
  void resolvesImportedColumnsByNameMapping(@TempDir Path directory) {
    executeSql("SELECT 1 AS id, 'a' AS p").write().partitionBy("p").parquet(directory + "/source");
    String table = createTable("id INT NOT NULL, p STRING NOT NULL", "PARTITIONED BY (p)");
    IcebergFixture.runUngated(() ->
        executeSql("CALL lake.system.add_files('%s', '`parquet`.`%s/source`')", table, directory));
    executeSql("ALTER TABLE %s RENAME COLUMN id TO key", table);

    assertThat(runAudit("status, partition_path", "full", table, "")).containsExactly("valid,p=a");
  }

  @Test
  void reportsEveryCorruptFileAndManifest() throws IOException {
    String table = createTable("id INT", "PARTITIONED BY (id)");
    insertUngated(table, "(9)");
    Path manifest = queryPaths("SELECT path FROM %s.manifests", table).get(0);
    insertUngated(table, "(1), (2), (3), (4)");
    List<Path> files = queryPaths("SELECT file_path FROM %s.files", table);
    Files.delete(files.get(0));
    Files.write(files.get(1), new byte[0]);
    Files.write(files.get(2), Arrays.copyOf(Files.readAllBytes(files.get(2)), 50));
    Files.write(manifest, Arrays.copyOf(Files.readAllBytes(manifest), 50));

    assertThat(runAudit("partition_path, code", "minimal", table, ""))
        .containsExactly(
            "id=1,file_missing",
            "id=2,file_empty",
            "id=3,file_truncated",
            "id=4,null",
            "null,manifest_mismatch");
    Files.delete(manifest);
    assertThat(runAudit("file, code", "minimal", table, "")).contains(manifest + ",file_missing");
  }

  @ParameterizedTest
  @CsvSource({
    "3, 1, 1, 5, null",
    "4, 1, 1, 5, manifest_mismatch",
    "3, 0, 1, 5, manifest_mismatch",
    "3, 1, 2, 5, statistics_mismatch",
    "3, 1, 0, 9, statistics_mismatch"
  })
  void validatesManifestMetricsAgainstFileContents(
      long rowCount, long nullCount, int lowerBound, int upperBound, String expectedCode) {
    String table = createTable("id INT", "");
    insertUngated(table, "(1), (NULL), (5)");
    Metrics declaredMetrics =
        new Metrics(
            rowCount,
            null,
            Map.of(1, rowCount),
            Map.of(1, nullCount),
            null,
            createBound(lowerBound),
            createBound(upperBound));
    replaceManifestEntry(table, entry -> entry.withMetrics(declaredMetrics));

    assertThat(runAudit("DISTINCT code", "full", table, "")).containsExactly(expectedCode);
  }

  @ParameterizedTest
  @ValueSource(strings = {"id", "bucket(8, id)", "truncate(10, id)"})
  void reportsRowsOutsideTheDeclaredPartition(String transform) {
    String table = createTable("id INT", "PARTITIONED BY (" + transform + ")");
    insertUngated(table, "(34), (34)");
    PartitionData wrongPartition =
        new PartitionData(IcebergFixture.loadTable(table).spec().partitionType());
    wrongPartition.set(0, 0);
    replaceManifestEntry(table, entry -> entry.withPartition(wrongPartition));

    assertThat(runAudit("code, column_path", "full", table, ""))
        .containsExactly("manifest_mismatch,id");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void auditsPositionDeletesAndDeletionVectors(int formatVersion) throws IOException {
    String table =
        createTable(
            "id INT",
            "TBLPROPERTIES ('format-version' = %d, 'write.delete.mode' = 'merge-on-read')"
                .formatted(formatVersion));
    insertUngated(table, "(1), (2), (3)");
    executeSql("DELETE FROM %s WHERE id = 2", table);
    assertThat(runAudit("status, row_count", "strict", table, ""))
        .containsExactly("valid,1", "valid,3");

    Path deleteFilePath = queryPaths("SELECT file_path FROM %s.delete_files", table).get(0);
    byte[] bytes = Files.readAllBytes(deleteFilePath);
    bytes[formatVersion == 2 ? 60 : 20] ^= 1;
    Files.write(deleteFilePath, bytes);
    assertThat(runAudit("code", "full", table, "")).containsExactly("null", "page_checksum");
    Files.write(deleteFilePath, Arrays.copyOf(bytes, 30));
    assertThat(runAudit("code", "minimal", table, "")).containsExactly("file_truncated", "null");
  }

  @Test
  void auditsBranchSnapshotOrIncrement() {
    String table = createTable("id INT", "");
    assertThat(runAudit("row_count", "full", table, "")).isEmpty();
    insertUngated(table, "(1)");
    long firstSnapshotId = IcebergFixture.loadTable(table).currentSnapshot().snapshotId();
    executeSql("ALTER TABLE %s CREATE BRANCH staged", table);
    insertUngated(table + ".branch_staged", "(1), (2), (3)");
    insertUngated(table, "(1), (2)");
    IcebergFixture.loadTable(table).rewriteManifests().clusterBy(file -> 0).commit();
    String sinceArgument = ", since_snapshot => " + firstSnapshotId;

    assertThat(runAudit("row_count", "full", table, "")).containsExactly("1", "2");
    assertThat(runAudit("row_count", "full", table, ", snapshot => " + firstSnapshotId))
        .containsExactly("1");
    assertThat(runAudit("row_count", "full", table, ", branch => 'staged'"))
        .containsExactly("1", "3");
    assertThat(runAudit("row_count", "full", table + ".branch_staged", sinceArgument))
        .containsExactly("3");
    assertThat(runAudit("row_count", "full", table, sinceArgument)).containsExactly("2");
    for (String invalidArgument :
        List.of("snapshot => 7", "since_snapshot => 7", "branch => 'b'")) {
      assertThatThrownBy(() -> runAudit("file", "full", table, ", " + invalidArgument))
          .isInstanceOf(AnalysisException.class)
          .hasMessageContaining("has no");
    }
  }

  @Test
  void ignoreArgumentOverridesTableProperty() {
    String table =
        createTable("s ARRAY<STRING>", "TBLPROPERTIES ('arrowproof.ignore' = 'invalid_utf8')");
    insertUngated(table, "(array(" + LATIN1 + "))");

    assertThat(runAudit("code", "full", table, "")).containsExactly("null");
    assertThat(runAudit("code", "full", table, ", ignore => 'none'"))
        .containsExactly("invalid_utf8");
  }

  private static Map<Integer, ByteBuffer> createBound(int value) {
    return Map.of(1, Conversions.toByteBuffer(Types.IntegerType.get(), value));
  }
}
