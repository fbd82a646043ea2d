package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.listDataFiles;
import static io.arrowproof.iceberg.audit.AuditFixtures.listFindings;
import static io.arrowproof.iceberg.audit.AuditFixtures.runAudit;
import static io.arrowproof.iceberg.audit.DeleteFixtures.writeDeletionVector;
import static io.arrowproof.iceberg.audit.DeleteFixtures.writeEqualityDelete;
import static io.arrowproof.iceberg.audit.DeleteFixtures.writePositionDeletes;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Individually valid entries that conflict, and valid histories that must not be reported. */
class SnapshotConsistencyTest {
  @ParameterizedTest
  @CsvSource({"1, parquet", "2, orc", "2, avro", "3, parquet"})
  void acceptsEverySnapshotOfATableUnderMaintenance(int formatVersion, String format) {
    String mode = formatVersion == 1 ? "copy-on-write" : "merge-on-read";
    String tableName =
        createTable(
            "id INT, p STRING, n STRUCT<d: DOUBLE, l: ARRAY<FLOAT>>",
            ("PARTITIONED BY (p) TBLPROPERTIES ('format-version' = %d, 'write.format.default' = '%s',"
                    + " 'write.delete.mode' = '%3$s', 'write.update.mode' = '%3$s',"
                    + " 'write.delete.granularity' = 'partition', 'commit.manifest.min-count-to-merge' = 2)")
                .formatted(formatVersion, format, mode));
    insertUngated(
        tableName,
        "(1, 'a', struct(double('NaN'), array(1F))), (2, 'a', NULL), (3, 'a', struct(1D, NULL)), (4, NULL, NULL)");
    insertUngated(tableName, "(5, 'a', NULL), (6, 'a', NULL)");
    for (String statement :
        List.of(
            "DELETE FROM %s WHERE id IN (3, 5)",
            "ALTER TABLE %s REPLACE PARTITION FIELD p WITH bucket(2, id)",
            "ALTER TABLE %s SET TBLPROPERTIES ('format-version' = "
                + Math.min(3, formatVersion + 1)
                + ")",
            "UPDATE %s SET id = 7 WHERE id = 6",
            "CALL lake.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))",
            "CALL lake.system.rewrite_manifests('%s')")) {
      executeSql(statement, tableName);
      if (!statement.startsWith("ALTER")) {
        assertThat(listFindings("strict", tableName)).as(statement).isEmpty();
      }
    }
    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("1", "2", "4", "7");
  }

  @Test
  void acceptsTotalsThatWereResetWhenACommitCreatedABranch() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2)");
    Table table = loadTable(tableName);
    for (int commitIndex = 0; commitIndex < 2; commitIndex++) {
      table
          .newAppend()
          .appendFile(copyDataFile(table, listDataFiles(table).get(0), commitIndex + ".parquet"))
          .toBranch("b")
          .commit();

      assertThat(runAudit("DISTINCT status", "strict", tableName, ", branch => 'b'"))
          .containsExactly("valid");
    }
  }

  @Test
  void acceptsDanglingDeleteAndReportsMovedTargetAtStrict() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2)");
    Table table = loadTable(tableName);
    DataFile originalFile = listDataFiles(table).get(0);
    table
        .newRowDelta()
        .addDeletes(writePositionDeletes(table, originalFile, originalFile.location(), 0))
        .commit();
    DataFile compactedFile = copyDataFile(table, originalFile, "compacted.parquet");
    table
        .newRewrite()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .dataSequenceNumber(1)
        .deleteFile(originalFile)
        .addFile(compactedFile)
        .commit();
    assertThat(runAudit("status", "strict", tableName, "")).containsExactly("valid", "valid");

    String fileName = MetadataEditor.toPath(originalFile.location()).getFileName().toString();
    table.newAppend().appendFile(copyDataFile(table, originalFile, fileName)).commit();
    assertThat(listFindings("full", tableName)).isEmpty();
    assertThat(listFindings("strict", tableName))
        .singleElement()
        .asString()
        .startsWith("invalid,delete_target_moved");
    assertThat(
            runAudit("DISTINCT status", "strict", tableName, ", ignore => 'delete_target_moved'"))
        .containsExactly("valid");
  }

  @Test
  void reportsPositionDeletesOfAnotherPartitionOrOutOfRange() {
    String tableName = createTable("id INT, p INT", "PARTITIONED BY (p)");
    insertUngated(tableName, "(1, 1), (2, 2)");
    Table table = loadTable(tableName);
    DataFile firstFile = listDataFiles(table).get(0);
    DataFile secondFile = listDataFiles(table).get(1);
    table
        .newRowDelta()
        .addDeletes(writePositionDeletes(table, firstFile, secondFile.location(), 0))
        .addDeletes(writePositionDeletes(table, firstFile, firstFile.location(), 1))
        .addDeletes(writePositionDeletes(table, secondFile, secondFile.location(), -1))
        .addDeletes(writeEqualityDelete(table, firstFile, "p", 3))
        .commit();

    assertThat(listFindings("default", tableName))
        .noneMatch(finding -> finding.contains("delete file"));
    assertThat(String.join("\n", listFindings("full", tableName)))
        .hasLineCount(4)
        .contains(
            "partitions differ",
            "record_count is 1",
            "negative position -1",
            "manifest_mismatch,p,");
  }

  @Test
  void reportsDeletionVectorThatOmitsPreviousDeletesOrIsOutOfRange() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2), (3)");
    Table table = loadTable(tableName);
    DataFile dataFile = listDataFiles(table).get(0);
    table
        .newRowDelta()
        .addDeletes(writePositionDeletes(table, dataFile, dataFile.location(), 0, 1))
        .commit();
    table.updateProperties().set("format-version", "3").commit();
    table.newRowDelta().addDeletes(writeDeletionVector(table, dataFile, 1, 3)).commit();

    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("1", "3");
    assertThat(String.join("\n", listFindings("full", tableName)))
        .hasLineCount(2)
        .contains("lacks 1 of its positions", "position of at least 3");
  }

  @Test
  void acceptsEqualityDeleteOnADroppedColumn() {
    String tableName = createTable("id INT NOT NULL, s STRING", "");
    insertUngated(tableName, "(1, 'a'), (2, 'b')");
    Table table = loadTable(tableName);
    table
        .newRowDelta()
        .addDeletes(writeEqualityDelete(table, listDataFiles(table).get(0), "s", "a"))
        .commit();
    table.updateSchema().deleteColumn("s").commit();
    table.updateSchema().addColumn("s", Types.LongType.get()).commit();

    assertThat(runAudit("status", "strict", tableName, "")).containsExactly("valid", "valid");
  }

  @Test
  void publishingRejectsOnlyTheDuplicateThatTheBranchAdds() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2)");
    Table table = loadTable(tableName);
    DataFile dataFile = listDataFiles(table).get(0);
    String location = dataFile.location();
    String equivalentLocation =
        location.startsWith("file:") ? location.substring("file:".length()) : "file:" + location;
    DataFile duplicate =
        DataFiles.builder(table.spec()).copy(dataFile).withPath(equivalentLocation).build();
    table.manageSnapshots().createBranch("b").commit();
    table.newAppend().appendFile(duplicate).toBranch("b").commit();
    String publishStatement = "CALL lake.system.fast_forward('" + tableName + "', 'main', 'b')";
    IcebergFixture.assertRejected(
        tableName,
        () -> executeSql(publishStatement),
        "[manifest_mismatch]",
        "2 live manifest entries");

    table.manageSnapshots().fastForwardBranch("main", "b").commit();
    insertUngated(tableName + ".branch_b", "(3)");
    executeSql(publishStatement);
    assertThat(queryRows("SELECT id FROM %s", tableName)).containsExactly("1", "1", "2", "2", "3");
  }

  @Test
  void acceptsTotalsAfterADuplicateEntryWasRemoved() {
    String tableName = createTable("id INT", "");
    insertUngated(tableName, "(1), (2)");
    Table table = loadTable(tableName);
    DataFile dataFile = listDataFiles(table).get(0);
    table.newAppend().appendFile(dataFile).commit();
    table.rewriteManifests().clusterBy(file -> 0).commit();
    table.newOverwrite().deleteFile(dataFile).addFile(dataFile).commit();

    assertThat(runAudit("status, row_count", "strict", tableName, "")).containsExactly("valid,2");
  }

  @Test
  void importRejectsAFileThatTheTableHas(@TempDir Path directory) {
    executeSql("SELECT 1 AS id").write().parquet(directory + "/source");
    String tableName = createTable("id INT", "");
    String addFilesStatement =
        "CALL lake.system.add_files(table => '%s', source_table => '`parquet`.`%s/source`', check_duplicate_files => false)"
            .formatted(tableName, directory);
    executeSql(addFilesStatement);

    IcebergFixture.assertRejected(
        tableName,
        () -> executeSql(addFilesStatement),
        "[manifest_mismatch]",
        "2 live manifest entries");
  }

  @Test
  void auditsTypesUnsupportedBySpark() {
    String tableName =
        createTable(
            "id INT",
            "TBLPROPERTIES ('format-version' = 3, 'arrowproof.check.positive' = 'id > 0')");
    Table table = loadTable(tableName);
    table
        .updateSchema()
        .addColumn("t", Types.TimeType.get())
        .addColumn("ns", Types.TimestampNanoType.withoutZone())
        .commit();
    table.updateSpec().addField(Expressions.bucket("t", 1)).commit();
    Record row =
        GenericRecord.create(table.schema())
            .copy(
                "id", 1, "t", LocalTime.of(9, 30), "ns", LocalDateTime.of(2026, 1, 1, 0, 0, 0, 1));
    OutputFile file = table.io().newOutputFile(table.location() + "/data/rows.parquet");
    FileAppender<Record> appender = AuditFixtures.writeParquet(file, table.schema(), List.of(row));
    DataFile dataFile =
        DataFiles.builder(table.spec())
            .withInputFile(file.toInputFile())
            .withPartitionPath("t_bucket_1=0")
            .withMetrics(appender.metrics())
            .build();
    table.newAppend().appendFile(dataFile).commit();

    assertThat(runAudit("status, row_count, message", "full", tableName, ""))
        .containsExactly("valid,1,null");
  }

  /** Copies a data file into the directory {@code copies} of its table. */
  private static DataFile copyDataFile(Table table, DataFile file, String fileName) {
    Path copy = MetadataEditor.toPath(table.location()).resolve("copies").resolve(fileName);
    try {
      Files.createDirectories(copy.getParent());
      Files.copy(MetadataEditor.toPath(file.location()), copy);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return DataFiles.builder(table.spec()).copy(file).withPath(copy.toString()).build();
  }
}
