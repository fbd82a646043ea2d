package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.runAudit;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.OutputFileFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowCheckAuditTest {
  /** Sets a check as another engine would, without validating the rows. */
  private static void setCheckWithoutValidation(String table, String checkName, String condition) {
    IcebergFixture.loadTable(table)
        .updateProperties()
        .set("arrowproof.check." + checkName, condition)
        .commit();
    executeSql("REFRESH TABLE %s", table);
  }

  @ParameterizedTest
  @CsvSource({"2, parquet", "3, orc", "2, avro"})
  void reportsEachCheckForLiveRowsOnly(int formatVersion, String format) {
    String table =
        createTable(
            "id INT, amount INT",
            ("TBLPROPERTIES ('format-version' = %d, 'write.format.default' = '%s',"
                    + " 'write.delete.mode' = 'merge-on-read')")
                .formatted(formatVersion, format));
    insertUngated(table, "(1, -1), (2, NULL), (3, -2), (4, 500), (5, -3), (6, -4)");
    executeSql("DELETE FROM %s WHERE id IN (1, 6)", table);
    setCheckWithoutValidation(table, "positive", "amount >= 0");
    setCheckWithoutValidation(table, "small", "amount < 100");
    String columns = "code, first_row, bad_rows, message LIKE '%positive%'";

    assertThat(runAudit(columns, "full", table, ""))
        .containsExactly("check_failed,2,2,true", "check_failed,3,1,false", "null,null,null,null");
    assertThat(runAudit("DISTINCT status", "default", table, "")).containsExactly("valid");
  }

  @Test
  void skipsRowsRemovedByEqualityDelete() throws IOException {
    String tableName = createTable("id INT NOT NULL, amount INT NOT NULL", "");
    insertUngated(tableName, "(1, -1), (2, -2)");
    Table table = IcebergFixture.loadTable(tableName);
    Schema keySchema = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        FormatModelRegistry.equalityDeleteWriteBuilder(
                FileFormat.PARQUET,
                Record.class,
                OutputFileFactory.builderFor(table, 1, 1).build().newOutputFile())
            .schema(keySchema)
            .spec(table.spec())
            .equalityFieldIds(1)
            .build();
    try (writer) {
      writer.write(GenericRecord.create(keySchema).copy("id", 1));
    }
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    setCheckWithoutValidation(tableName, "positive", "amount >= 0");

    assertThat(runAudit("row_count, code, first_row, bad_rows", "full", tableName, ""))
        .containsExactly("1,null,null,null", "2,check_failed,1,1");
  }

  @Test
  void reportsViolatedKeysAndAssertionsForTheAuditedSnapshot() {
    String table = IcebergFixture.createTable("lake", "id INT");
    IcebergFixture.executeSql("INSERT INTO %s VALUES (1)", table);
    long firstSnapshotId = IcebergFixture.loadTable(table).currentSnapshot().snapshotId();
    IcebergFixture.executeSql("INSERT INTO %s VALUES (1)", table);
    setCheckWithoutValidation(table, "pk", "PRIMARY KEY (id)");
    setCheckWithoutValidation(table, "volume", "ASSERT count(*) > 1");
    String query =
        "SELECT code, bad_rows, split(message, ' ')[1] FROM validate_arrow('full', table_name => '%s'%s)"
            + " WHERE status <> 'valid'";

    assertThat(IcebergFixture.queryRows(query, table, "")).containsExactly("check_failed,2,pk");
    assertThat(IcebergFixture.queryRows(query, table, ", snapshot => " + firstSnapshotId))
        .containsExactly("check_failed,null,volume");
  }

  @Test
  void reportsViolationsWhenAnotherFileIsUnreadable() throws IOException {
    String table = createTable("day INT, amount INT", "PARTITIONED BY (day)");
    insertUngated(table, "(1, 1), (2, 1), (3, 9)");
    Files.write(
        AuditFixtures.queryPaths("SELECT file_path FROM %s.files", table).get(0), new byte[0]);
    setCheckWithoutValidation(table, "amount_exceeds_day", "amount > day");

    assertThat(runAudit("partition_path, code", "full", table, ""))
        .containsExactly("day=1,file_empty", "day=2,check_failed", "day=3,null");
  }
}
