package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.iceberg.InvalidValues;
import java.util.Map;
import org.apache.iceberg.spark.CommitMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueValidationTest {
  private static final String COLUMNS = "id BIGINT, city STRING";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STRUCT<items: ARRAY<STRUCT<sku: STRING>>> | named_struct("items", array(named_struct("sku", %s))) | c.items.element.sku
          MAP<STRING, INT>                          | map(%s, 1)                                            | c.key
          MAP<INT, ARRAY<STRING>>                   | map(1, array(NULL, %s))                               | c.value.element
          """)
  void detectsViolationInNestedField(String type, String value, String expectedColumnPath) {
    String table = IcebergFixture.createTable("lake", "c " + type);

    assertRejected(
        table,
        () -> executeSql("INSERT INTO %s SELECT %s", table, value.formatted(LATIN1)),
        "[invalid_utf8]",
        "column " + expectedColumnPath + ":");
  }

  @Test
  void rejectsInvalidPartitionValue() {
    String table = IcebergFixture.generateTableName("lake");
    executeSql("CREATE TABLE %s (%s) PARTITIONED BY (city)", table, COLUMNS);

    assertRejected(
        table,
        () -> executeSql("INSERT INTO %s VALUES (1, 'a'), (2, %s)", table, LATIN1),
        "column city");
  }

  @Test
  void rejectsDecimalExceedingPrecision() {
    String table = IcebergFixture.createTable("lake", "amount DECIMAL(5,2)");
    String source = InvalidValues.createOversizedDecimalView();

    Throwable error =
        assertRejected(
            table,
            () -> executeSql("INSERT INTO %s TABLE %s", table, source),
            "[decimal_precision]");
    assertThat(error).message().doesNotContain("12345678");
  }

  @Test
  void validatesNullsAgainstTableSchema() {
    String table =
        IcebergFixture.createTable(
            "lake", "id BIGINT NOT NULL", "write.spark.accept-any-schema=true");
    var rows = executeSql("SELECT nullif(id, 1) AS id FROM range(3)");

    assertRejected(
        table,
        () -> rows.writeTo(table).option("check-nullability", "false").append(),
        "[null_in_required]");
  }

  @Test
  void listsEveryFindingWithExactCounts() {
    String table = IcebergFixture.createTable("lake", "id BIGINT, a STRING, b STRING");

    assertRejected(
        table,
        () ->
            executeSql(
                "INSERT INTO %s SELECT id, if(id = 5, %s, ''), if(id IN (5, 35), %2$s, '')"
                    + " FROM range(0, 40, 1, 8)",
                table, LATIN1),
        "column a",
        "Also [invalid_utf8] column b",
        "Bad rows: 2 of 40.");
  }

  @Test
  void warnCommitsAndCountsInvalidRows() {
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.on-failure= WARN");

    executeSql("INSERT INTO %s VALUES (1, %s), (2, 'Oslo')", table, LATIN1);

    assertThat(queryRows("SELECT hex(city) FROM %s", table))
        .containsExactly("4F736C6F", "C9636F6C65");
    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("arrowproof.rows", "2")
        .containsEntry("arrowproof.bad-rows", "1");
  }

  @Test
  void tableLevelOverridesSessionLevel() {
    String strictTable =
        IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.level=strict");
    String minimalTable =
        IcebergFixture.createTable("lake", COLUMNS, "arrowproof.write.level=minimal");

    IcebergFixture.runUngated(() ->
        assertRejected(
            strictTable,
            () -> executeSql("INSERT INTO %s VALUES (1, '\uFFFD')", strictTable),
            "[replacement_character]"));
    executeSql("INSERT INTO %s VALUES (1, %s)", minimalTable, LATIN1);
    assertThat(IcebergFixture.getSummary(minimalTable))
        .containsEntry("arrowproof.level", "minimal");
  }

  @Test
  void ignoresViolationOnlyInNamedColumn() {
    String table =
        IcebergFixture.createTable(
            "lake", "a STRING, b STRING", "arrowproof.ignore=invalid_utf8:a");

    assertRejected(
        table, () -> executeSql("INSERT INTO %s VALUES ('', %s)", table, LATIN1), "column b");
    executeSql("INSERT INTO %s VALUES (%s, '')", table, LATIN1);
    assertThat(IcebergFixture.getSummary(table)).containsEntry("arrowproof.bad-rows", "0");
  }

  @Test
  void preservesUserCommitProperties() throws Exception {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    var row = executeSql("SELECT 1L AS id, 'Oslo' AS city");

    Map<String, String> propertiesAfterCommit =
        CommitMetadata.withCommitProperties(
            Map.of("job", "nightly"),
            () -> {
              row.writeTo(table).append();
              row.writeTo(table).option("snapshot-property.ticket", "42").append();
              return Map.copyOf(CommitMetadata.commitProperties());
            },
            Exception.class);

    assertThat(IcebergFixture.getSummary(table))
        .containsAllEntriesOf(Map.of("job", "nightly", "ticket", "42", "arrowproof.rows", "1"));
    assertThat(propertiesAfterCommit).containsOnlyKeys("job");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void preservesRowLineageAndMergeSummary(String mode) {
    String table =
        IcebergFixture.createTable("lake", COLUMNS, "format-version=3", "write.merge.mode=" + mode);
    executeSql("INSERT INTO %s SELECT id, 'old' FROM range(0, 3, 1, 1)", table);

    executeSql(
        "MERGE INTO %s t USING (SELECT 1 AS id) s ON t.id = s.id"
            + " WHEN MATCHED THEN UPDATE SET city = 'new'",
        table);

    assertThat(queryRows("SELECT _row_id, city FROM %s", table))
        .containsExactly("0,old", "1,new", "2,old");
    assertThat(IcebergFixture.getSummary(table))
        .containsEntry("spark.merge-into.num-target-rows-updated", "1");
  }

  @Test
  void doesNotValidateOtherSinks() {
    String table = IcebergFixture.generateTableName("spark_catalog");

    executeSql("CREATE TABLE %s USING parquet AS SELECT %s AS city", table, LATIN1);
    IcebergFixture.getSpark().table(table).write().format("noop").mode("append").save();

    assertThat(queryRows("SELECT hex(city) FROM %s", table)).containsExactly("C9636F6C65");
  }

  @Test
  void acceptsNullInColumnMadeOptionalBySchemaMerge() throws Exception {
    String table =
        IcebergFixture.createTable(
            "lake", "id BIGINT NOT NULL", "write.spark.accept-any-schema=true");

    executeSql("SELECT nullif(id, 1) AS id FROM range(2)")
        .writeTo(table)
        .option("mergeSchema", "true")
        .append();

    assertThat(queryRows("SELECT id FROM " + table)).containsExactly("0", "null");
  }
}
