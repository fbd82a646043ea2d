package io.arrowproof.iceberg.quarantine;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MergeQuarantineTest {
  private static final String SOURCE_RELATION =
      """
      (VALUES (1, 'Lyon', 1), (2, %s, 2), (3, 'Riga', -3), (4, NULL, 4), (5, 'Graz', 500),
        (6, 'delete', -6), (8, 'Pisa', 8), (9, 'Kiel', -9), (10, NULL, 10) AS v(id, city, amount)) s
      """
          .formatted(LATIN1);

  @ParameterizedTest
  @CsvSource({"copy-on-write, 2", "copy-on-write, 3", "merge-on-read, 2", "merge-on-read, 3"})
  void invalidSourceRowIsQuarantinedAndTargetRowIsUnchanged(String mode, int formatVersion) {
    QuarantineFixture fixture = createTarget(mode, formatVersion);

    executeSql(
        "MERGE INTO %s t USING %s ON t.id = s.id WHEN MATCHED AND s.city = 'delete' THEN DELETE"
            + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
        fixture.table(), SOURCE_RELATION);

    assertThat(queryRows("TABLE %s", fixture.table()))
        .containsExactly(
            "1,Lyon,1", "2,Oslo,0", "3,Oslo,0", "4,Oslo,0", "5,Oslo,0", "7,Oslo,0", "8,Pisa,8");
    assertThat(
            queryRows(
                "SELECT original.id, original.amount, findings[0].code FROM %s",
                fixture.quarantineTable()))
        .containsExactly(
            "10,10,null_in_required",
            "2,2,invalid_utf8",
            "3,-3,check_failed",
            "4,4,null_in_required",
            "5,500,decimal_precision",
            "9,-9,check_failed");
    if (formatVersion == 3) {
      assertThat(queryRows("SELECT id - _row_id FROM %s WHERE id < 8", fixture.table()))
          .containsOnly("1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "WHEN NOT MATCHED AND s.id = 9 THEN INSERT *"})
  void insertOnlyMergeQuarantines(String firstClause) {
    QuarantineFixture fixture = createTarget("copy-on-write", 2);

    executeSql(
        "MERGE INTO %s t USING %s ON t.id = s.id %s WHEN NOT MATCHED THEN INSERT *",
        fixture.table(), SOURCE_RELATION, firstClause);

    assertThat(queryRows("TABLE %s", fixture.table())).hasSize(8).contains("8,Pisa,8");
    assertThat(queryRows("SELECT original.id FROM %s", fixture.quarantineTable()))
        .containsExactly("10", "9");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void updateWithoutSourceRowFails(String mode) {
    QuarantineFixture fixture = createTarget(mode, 2);

    assertRejected(
        fixture.table(),
        () ->
            executeSql(
                "MERGE INTO %s t USING %s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *"
                    + " WHEN NOT MATCHED BY SOURCE THEN UPDATE SET amount = -1",
                fixture.table(), SOURCE_RELATION),
        "[check_failed]",
        "the source rows of a MERGE");
  }

  private static QuarantineFixture createTarget(String mode, int formatVersion) {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns(
            "lake",
            "id INT, city STRING NOT NULL, amount DECIMAL(2,0)",
            "arrowproof.check.positive=amount >= 0",
            "write.merge.mode=" + mode,
            "format-version=" + formatVersion);
    executeSql("ALTER TABLE %s ADD PARTITION FIELD city", fixture.table());
    executeSql("INSERT INTO %s SELECT id, 'Oslo', 0 FROM range(1, 8, 1, 1)", fixture.table());
    return fixture;
  }
}
