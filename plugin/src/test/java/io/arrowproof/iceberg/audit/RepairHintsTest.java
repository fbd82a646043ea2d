package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.listDataFiles;
import static io.arrowproof.iceberg.audit.AuditFixtures.listFindings;
import static io.arrowproof.iceberg.audit.AuditFixtures.replaceManifestEntry;
import static io.arrowproof.iceberg.audit.AuditFixtures.runAudit;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applies the hints for a committed snapshot, and asserts the expected rows and a valid table. */
class RepairHintsTest {
  @Test
  void rewritingManifestsRepairsPartitionSummaries() {
    String tableName = createTable("id INT, p INT", "PARTITIONED BY (p)");
    insertUngated(tableName, "(1, 1), (2, 2)");
    new MetadataEditor(tableName)
        .setPartitionSummary(
            0, "upper_bound", Conversions.toByteBuffer(Types.IntegerType.get(), 1));
    assertThat(queryRows("SELECT id FROM %s WHERE p = 2", tableName)).isEmpty();
    assertThat(getHint(tableName))
        .contains("table.rewriteManifests().clusterBy(file -> 0).commit()");

    loadTable(tableName).rewriteManifests().clusterBy(file -> 0).commit();

    assertRepaired(tableName, "p = 2", "2");
  }

  @Test
  void replacingTheEntryRepairsAFileSizeOfZero() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2)");
    DataFile correctEntry = listDataFiles(loadTable(tableName)).get(0);
    replaceManifestEntry(tableName, entry -> entry.withFileSizeInBytes(0));
    assertThat(queryRows("SELECT id FROM %s", tableName)).isEmpty();
    assertThat(getHint(tableName)).startsWith("Do not rewrite").contains("table.newRewrite()");

    Table table = loadTable(tableName);
    table.newRewrite().deleteFile(listDataFiles(table).get(0)).addFile(correctEntry).commit();

    assertRepaired(tableName, "true", "1", "2");
  }

  @Test
  void rewritingDataFilesRepairsBounds() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (5)");
    new MetadataEditor(tableName)
        .setMetric(0, "upper_bounds", 1, Conversions.toByteBuffer(Types.IntegerType.get(), 2));
    assertThat(queryRows("SELECT id FROM %s WHERE id = 5", tableName)).isEmpty();
    assertThat(getHint(tableName)).contains("rewrite_data_files", "'rewrite-all'");

    executeSql(
        "CALL lake.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))",
        tableName);

    assertRepaired(tableName, "id = 5", "5");
  }

  @Test
  void invalidBoundsWithEqualityDeletesSuggestNoRewrite() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (5)");
    Table table = loadTable(tableName);
    table
        .newRowDelta()
        .addDeletes(DeleteFixtures.writeEqualityDelete(table, listDataFiles(table).get(0), "id", 5))
        .commit();
    new MetadataEditor(tableName)
        .setMetric(0, "upper_bounds", 1, Conversions.toByteBuffer(Types.IntegerType.get(), 2));

    assertThat(getHint(tableName)).startsWith("Do not rewrite");
  }

  @Test
  void rollingBackRepairsADeleteThatReadersSkip() {
    String tableName =
        createTable("id INT", "TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')");
    insertUngated(tableName, "(1), (2)");
    long validSnapshotId = loadTable(tableName).currentSnapshot().snapshotId();
    executeSql("DELETE FROM %s WHERE id = 1", tableName);
    insertUngated(tableName, "(3)");
    new MetadataEditor(tableName).setFileField(2, "referenced_data_file", "/other.parquet");
    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("1", "2", "3");
    assertThat(getHint(tableName))
        .startsWith("Do not rewrite")
        .contains("tag the current snapshot, roll back");

    executeSql("ALTER TABLE %s CREATE TAG before_repair", tableName);
    executeSql("CALL lake.system.rollback_to_snapshot('%s', %d)", tableName, validSnapshotId);
    executeSql("DELETE FROM %s WHERE id = 1", tableName);
    executeSql("INSERT INTO %s VALUES (3)", tableName);

    assertRepaired(tableName, "true", "2", "3");
  }

  @Test
  void deletingAgainRepairsARenamedTarget() throws IOException {
    String tableName =
        createTable(
            "id INT",
            "TBLPROPERTIES ('format-version' = 3, 'write.delete.mode' = 'merge-on-read')");
    insertUngated(tableName, "(1), (2)");
    executeSql("DELETE FROM %s WHERE id = 1", tableName);
    Path originalPath =
        MetadataEditor.toPath(listDataFiles(loadTable(tableName)).get(0).location());
    Path renamedPath = Files.move(originalPath, originalPath.resolveSibling("renamed.parquet"));
    new MetadataEditor(tableName).setFileField(0, "file_path", renamedPath.toString());
    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("1", "2");
    assertThat(listFindings("full", tableName)).isEmpty();
    assertThat(runAudit("code, hint", "strict", tableName, ""))
        .anySatisfy(row ->
            assertThat(row).startsWith("delete_target_moved").contains("delete the rows again"));

    executeSql("DELETE FROM %s WHERE id = 1", tableName);

    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("2");
  }

  @Test
  void insertingByNameRepairsSwappedColumns(@TempDir Path directory) {
    executeSql("SELECT 900 AS credit, 1 AS id").write().parquet(directory + "/source");
    String tableName = createTable("id INT, credit INT", "");
    executeSql("CALL lake.system.add_files('%s', '`parquet`.`%s/source`')", tableName, directory);
    loadTable(tableName).updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("900");
    assertThat(getHint(tableName)).contains("insert its rows by name");

    executeSql(
        "INSERT OVERWRITE %s BY NAME SELECT * FROM parquet.`%s/source`", tableName, directory);

    assertRepaired(tableName, "true", "1");
  }

  @Test
  void wideningTheColumnRepairsAFileOfAWiderType(@TempDir Path directory) {
    executeSql("SELECT 5000000000 AS id").write().parquet(directory + "/source");
    String tableName =
        createTable("id INT", "TBLPROPERTIES ('write.metadata.metrics.default' = 'none')");
    IcebergFixture.runUngated(() ->
        executeSql(
            "CALL lake.system.add_files('%s', '`parquet`.`%s/source`')", tableName, directory));
    assertThat(getHint(tableName))
        .startsWith("Do not rewrite")
        .contains("Correct the table's schema");

    executeSql("ALTER TABLE %s ALTER COLUMN id TYPE BIGINT", tableName);

    assertRepaired(tableName, "true", "5000000000");
  }

  @Test
  void disablingVectorizationRepairsRleBooleans(@TempDir Path directory) {
    executeSql("SELECT 1 AS id, true AS flag")
        .write()
        .option("parquet.writer.version", "v2")
        .parquet(directory + "/source");
    String tableName = createTable("id INT, flag BOOLEAN", "");
    IcebergFixture.runUngated(() ->
        executeSql(
            "CALL lake.system.add_files('%s', '`parquet`.`%s/source`')", tableName, directory));
    assertThat(getHint(tableName)).contains("read.parquet.vectorization.enabled to false");

    IcebergFixture.setProperties(tableName, "read.parquet.vectorization.enabled=false");

    assertRepaired(tableName, "flag", "1");
  }

  private static String getHint(String table) {
    List<String> hints = new ArrayList<>(runAudit("DISTINCT hint", "full", table, ""));
    hints.remove("null");
    assertThat(hints).hasSize(1);
    return hints.get(0);
  }

  private static void assertRepaired(String table, String filter, String... expectedIds) {
    assertThat(queryRows("SELECT id FROM %s WHERE %s", table, filter)).containsExactly(expectedIds);
    assertThat(listFindings("strict", table)).isEmpty();
  }
}
