package io.arrowproof.iceberg.quarantine;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.InvalidValues;
import io.arrowproof.iceberg.StreamFixture;
import java.util.HexFormat;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableUtil;
import org.apache.spark.sql.Row;
import org.apache.spark.unsafe.types.VariantVal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QuarantineTest {
  @Test
  void storesValuesLosslesslyAndOneStatementRestoresThem() {
    String columns = "amount DECIMAL(5,2), city STRING, tags MAP<STRING, ARRAY<DECIMAL(5,2)>>";
    QuarantineFixture fixture = QuarantineFixture.createWithColumns("lake", columns);
    executeSql(
        "INSERT INTO %s SELECT amount, if(amount > 2, %s, 'Oslo'),"
            + " map(if(amount > 2, %2$s, 'k'), array(amount, NULL)) FROM %s",
        fixture.table(), LATIN1, InvalidValues.createOversizedDecimalView());
    Snapshot snapshot = IcebergFixture.loadTable(fixture.table()).currentSnapshot();

    assertThat(queryRows("SELECT city FROM %s", fixture.table())).containsExactly("Oslo");
    assertThat(
            queryRows(
                "SELECT source_table, source_snapshot_id, unix_millis(quarantined_at),"
                    + " original.amount, hex(original.city), is_valid_arrow(*),"
                    + " array_join(findings.column_path, ' '), findings[0].code FROM %s",
                fixture.quarantineTable()))
        .containsExactly(
            "%s,%d,%d,12345678.90,C9636F6C65,true,amount city tags.key tags.value.element,decimal_precision"
                .formatted(fixture.table(), snapshot.snapshotId(), snapshot.timestampMillis()));

    executeSql("ALTER TABLE %s ALTER COLUMN amount TYPE DECIMAL(10,2)", fixture.table());
    executeSql(
        "ALTER TABLE %s ALTER COLUMN tags.value.element TYPE DECIMAL(10,2)", fixture.table());
    executeSql(
        "INSERT INTO %s SELECT r.* FROM (SELECT repair_utf8(CAST(original AS STRUCT<%s>),"
            + " 'ISO-8859-1') AS r FROM %s)",
        fixture.table(), columns.replace("(5,", "(10,"), fixture.quarantineTable());
    assertThat(
            queryRows(
                "SELECT amount, tags['École'][0] FROM %s WHERE city = 'École'", fixture.table()))
        .containsExactly("12345678.90,12345678.90");
  }

  @Test
  void storesOtherTypesUnchanged() {
    String values =
        "1L, true, 1.5F, double('NaN'), DATE'0001-01-01', TIMESTAMP'2026-01-01 00:00:00.000001',"
            + " TIMESTAMP_NTZ'2026-01-01', X'00FF', 1234567890123456789012345678901234567.8,"
            + " parse_json('{\"a\":[1]}'), named_struct('x y', 1)";
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns(
            "lake",
            "a BIGINT NOT NULL, b BOOLEAN, c FLOAT, d DOUBLE, e DATE, f TIMESTAMP, g TIMESTAMP_NTZ,"
                + " h BINARY, i DECIMAL(38,1), j VARIANT, `k.k` STRUCT<`x y`: INT>",
            "format-version=3",
            "arrowproof.check.r=a = 0");

    executeSql("INSERT INTO %s SELECT %s", fixture.table(), values);

    assertThat(queryRows("SELECT string(original) FROM %s", fixture.quarantineTable()))
        .isEqualTo(queryRows("SELECT string(struct(%s))", values));
  }

  @Test
  void validWriteCreatesNoQuarantineTable() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");

    executeSql("INSERT INTO %s VALUES (1, 'Oslo')", fixture.table());

    assertThat(IcebergFixture.getTableDirectory(fixture.quarantineTable())).doesNotExist();
    assertThat(queryRows("SELECT * FROM arrowproof_reconcile('%s')", fixture.table())).isEmpty();
    assertThat(IcebergFixture.getSummary(fixture.table()))
        .doesNotContainKey(CommittedBatch.SUMMARY_KEY);
  }

  @Test
  void quarantineSchemaEvolvesWithSourceSchema() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    executeSql("INSERT INTO %s VALUES (-1, 'Oslo')", fixture.table());
    executeSql("ALTER TABLE %s DROP COLUMN city", fixture.table());
    executeSql("ALTER TABLE %s ADD COLUMN day INT FIRST", fixture.table());
    executeSql(
        "ALTER TABLE %s ADD PARTITION FIELD days(quarantined_at)", fixture.quarantineTable());

    executeSql("INSERT INTO %s VALUES (7, -2)", fixture.table());

    assertThat(
            queryRows(
                "SELECT original.id, string(original.city), original.day FROM %s",
                fixture.quarantineTable()))
        .containsExactly("-1,Oslo,null", "-2,null,7");
  }

  @Test
  void unqualifiedNameResolvesInSourceNamespace() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("jdbc");
    IcebergFixture.setProperties(
        fixture.table(),
        "arrowproof.quarantine.table=" + fixture.quarantineTable().replace("jdbc.db.", ""));

    fixture.appendRows("id", 0, 10);

    fixture.assertEachRowStoredOnce(0, 10);
  }

  @Test
  void rejectsTableWithoutQuarantineSchema() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    executeSql("CREATE TABLE %s (id BIGINT)", fixture.quarantineTable());

    assertRejected(
        fixture.table(), () -> fixture.appendRows("id", 0, 10), "is not a quarantine table");

    assertThat(IcebergFixture.getSpark().table(fixture.quarantineTable()).columns())
        .containsExactly("id");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT OVERWRITE %s VALUES (-1, '')",
        "REPLACE TABLE %s AS SELECT -1L AS id",
        "UPDATE %s SET id = -1 WHERE id = 1",
        "CALL lake.system.rewrite_data_files('%s', options => map('rewrite-all', 'true'))"
      })
  void writeThatReplacesRowsFailsInsteadOfQuarantining(String command) {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    IcebergFixture.runUngated(
        () -> executeSql("INSERT INTO %s VALUES (1, ''), (2, %s)", fixture.table(), LATIN1));

    assertRejected(fixture.table(), () -> executeSql(command, fixture.table()), "Only an append");

    assertThat(IcebergFixture.getTableDirectory(fixture.quarantineTable())).doesNotExist();
  }

  @Test
  void completeModeStreamFailsInsteadOfQuarantining() {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns("lake", "city STRING, count BIGINT");
    StreamFixture stream = StreamFixture.of("SELECT " + LATIN1 + " AS city");

    assertRejected(
        fixture.table(),
        () ->
            stream.runQuery(
                stream.readStream().groupBy("city").count(), "complete", fixture.table()),
        "Only an append");
  }

  @Test
  void defaultLimitAppliesAboveBothFractionAndRowAllowance() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    String insert = "INSERT INTO %s SELECT id, '' FROM range(%d, %d)";

    assertRejected(
        fixture.table(),
        () -> executeSql(insert, fixture.table(), -1001, 1000),
        "Bad rows: 1001 of 2001",
        "arrowproof.quarantine.max-fraction is 0.5");
    assertThat(IcebergFixture.getTableDirectory(fixture.quarantineTable())).doesNotExist();
    executeSql(insert, fixture.table(), -1001, 1001);
    executeSql(insert, fixture.table(), -1000, 0);

    assertThat(queryRows("SELECT count(*) FROM %s", fixture.quarantineTable()))
        .containsExactly("2001");
  }

  @Test
  void explicitFractionAppliesToAnyWriteSize() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    IcebergFixture.setProperties(fixture.table(), "arrowproof.quarantine.max-fraction=0.29");
    String insert = "INSERT INTO %s SELECT id, '' FROM range(%d, %d)";

    assertRejected(
        fixture.table(),
        () -> executeSql(insert, fixture.table(), -30, 70),
        "Cannot quarantine 30 of 100 new rows");
    executeSql(insert, fixture.table(), -29, 71);

    assertThat(queryRows("SELECT count(*) FROM %s", fixture.quarantineTable()))
        .containsExactly("29");
  }

  @Test
  void sourcesWhoseNamesDifferInCaseShareColumns() {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns("lake", "s STRUCT<city: STRING>");
    String secondSource =
        IcebergFixture.createTable(
            "lake",
            "S STRUCT<CITY: STRING>",
            "arrowproof.write.on-failure=quarantine",
            "arrowproof.quarantine.table=" + fixture.quarantineTable());

    executeSql("INSERT INTO %s SELECT struct(%s)", fixture.table(), LATIN1);
    executeSql("INSERT INTO %s SELECT struct(%s)", secondSource, LATIN1);

    assertThat(
            queryRows(
                "SELECT hex(original.s.city), original_json FROM %s", fixture.quarantineTable()))
        .containsExactly(
            "C9636F6C65,{\"S\":{\"CITY\":\"\\\\xC9cole\"}}",
            "C9636F6C65,{\"s\":{\"city\":\"\\\\xC9cole\"}}");
  }

  @Test
  void upgradesFormatVersionOnlyWhenColumnTypeRequiresIt() {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    executeSql("INSERT INTO %s VALUES (-1, '')", fixture.table());
    IcebergFixture.setProperties(fixture.table(), "format-version=3");
    executeSql("INSERT INTO %s VALUES (-2, '')", fixture.table());
    assertThat(TableUtil.formatVersion(IcebergFixture.loadTable(fixture.quarantineTable())))
        .isEqualTo(2);

    executeSql("ALTER TABLE %s ADD COLUMN v VARIANT", fixture.table());
    executeSql("INSERT INTO %s SELECT -3, '', parse_json('[1]')", fixture.table());

    assertThat(
            queryRows("SELECT original.id, to_json(original.v) FROM %s", fixture.quarantineTable()))
        .containsExactly("-1,null", "-2,null", "-3,[1]");
  }

  @Test
  void relativeNameResolvesForSourceWithDotInName() {
    String quarantineTable = IcebergFixture.generateTableName("lake");
    String relativeName = quarantineTable.substring("lake.db.".length());
    String source = "lake.db.`" + relativeName + "_source.v2`";
    executeSql(
        "CREATE TABLE %s (city STRING) TBLPROPERTIES ('arrowproof.write.on-failure' = 'quarantine',"
            + " 'arrowproof.quarantine.table' = '%s')",
        source, relativeName);

    executeSql("INSERT INTO %s VALUES (%s)", source, LATIN1);

    assertThat(queryRows("SELECT count(*) FROM %s", quarantineTable)).containsExactly("1");
  }

  @Test
  void storesBytesOfVariantWithInvalidString() {
    String valueHex = "15c9636f6c65";
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns("lake", "v VARIANT", "format-version=3");

    executeSql(
        "INSERT INTO %s TABLE %s", fixture.table(), InvalidValues.createVariantView(valueHex));

    Row row = executeSql("SELECT original.v FROM %s", fixture.quarantineTable()).first();
    assertThat(HexFormat.of().formatHex(row.<VariantVal>getAs(0).getValue())).isEqualTo(valueHex);
    assertThat(queryRows("SELECT count(*) FROM %s", fixture.table())).containsExactly("1");
  }

  @Test
  void writeThatViolatesKeyQuarantinesNothing() {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns(
            "lake", "id INT, city STRING", "arrowproof.check.key=UNIQUE (id)");

    assertRejected(
        fixture.table(),
        () ->
            executeSql("INSERT INTO %s VALUES (1, ''), (1, ''), (2, %s)", fixture.table(), LATIN1),
        "check key");
    assertThat(IcebergFixture.getTableDirectory(fixture.quarantineTable())).doesNotExist();

    executeSql("INSERT INTO %s VALUES (1, ''), (1, %s)", fixture.table(), LATIN1);
    assertThat(queryRows("SELECT original.id FROM %s", fixture.quarantineTable()))
        .containsExactly("1");
  }

  @Test
  void nullMapKeyFailsWrite() {
    assertCannotQuarantine(
        "v MAP<INT, INT>", InvalidValues.createNullMapKeyView(), "[null_map_key]");
  }

  @Test
  void decimalOver38DigitsFailsWrite() {
    assertCannotQuarantine(
        "v ARRAY<DECIMAL(38,0)>", InvalidValues.create39DigitDecimalView(), "[decimal_precision]");
  }

  private static void assertCannotQuarantine(String column, String view, String expectedCode) {
    QuarantineFixture fixture = QuarantineFixture.createWithColumns("lake", column);

    assertRejected(
        fixture.table(),
        () -> executeSql("INSERT INTO %s SELECT v FROM %s", fixture.table(), view),
        expectedCode,
        "a quarantine table cannot store");

    assertThat(IcebergFixture.getTableDirectory(fixture.quarantineTable())).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "db."})
  void pathBasedWriteResolvesSameQuarantineTable(String namespace) {
    QuarantineFixture fixture = QuarantineFixture.createInCatalog("lake");
    String relativeName = namespace + fixture.quarantineTable().substring("lake.db.".length());
    IcebergFixture.setProperties(fixture.table(), "arrowproof.quarantine.table=" + relativeName);

    // Iceberg's catalog for paths defaults to a Hive catalog.
    String catalog = "spark.sql.catalog.default_iceberg";
    IcebergFixture.runWithSettings(
        Map.of(
            catalog,
            "org.apache.iceberg.spark.SparkCatalog",
            catalog + ".type",
            "hadoop",
            catalog + ".warehouse",
            IcebergFixture.getTableDirectory("unused").toString()),
        () ->
            executeSql(QuarantineFixture.buildQuery("id", 0, 10))
                .write()
                .format("iceberg")
                .mode("append")
                .save(IcebergFixture.getTableDirectory(fixture.table()).toString()));
    fixture.appendRows("id", 10, 20);

    fixture.assertEachRowStoredOnce(0, 20);
  }
}
