package io.arrowproof.write.ddl;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.runWithSettings;
import static io.arrowproof.iceberg.IcebergFixture.setProperties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.IcebergFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A check depends only on the row and on the session that set it, and is never ignored. */
class CheckSettingsTest {
  private static final String TIME_ZONE_KEY = "spark.sql.session.timeZone";
  private static final String POSITIVE_CHECK_PROPERTY = "arrowproof.check.positive=id > 0";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          ansi.enabled                 | true  | false      | CAST(s AS INT) > 0 | 1 | abc
          session.timeZone             | UTC   | Asia/Tokyo | hour(timestamp(s)) < 12 | 2020-01-01 05:00:00Z | 2020-01-01 20:00:00Z
          ansi.doubleQuotedIdentifiers | false | true       | s IN ("Oslo") | Oslo | Rome
          caseSensitive                | false | true       | S = 'a' | a | b
          mapKeyDedupPolicy            | LAST_WIN | EXCEPTION | map(s, 1, 'a', 2)[s] = 2 | a | b
          """)
  void writerSettingDoesNotChangeResult(
      String setting,
      String ownerValue,
      String writerValue,
      String condition,
      String validValue,
      String invalidValue) {
    String table = IcebergFixture.generateTableName("lake");
    runWithSettings(
        Map.of("spark.sql." + setting, ownerValue),
        () ->
            executeSql(
                "CREATE TABLE %s (s STRING) TBLPROPERTIES ('arrowproof.check.c' = '%s')",
                table, condition.replace("'", "\\'")));

    runWithSettings(
        Map.of("spark.sql." + setting, writerValue),
        () -> {
          executeSql("INSERT INTO %s VALUES ('%s')", table, validValue);
          assertRejected(
              table,
              () -> executeSql("INSERT INTO %s VALUES ('%s')", table, invalidValue),
              "check c");
        });

    assertThat(queryRows("SELECT s FROM %s", table)).containsExactly(validValue);
  }

  @Test
  void unchangedCheckKeepsItsSettingsAndReadsNoRows() {
    String table =
        createTable("lake", "id INT", POSITIVE_CHECK_PROPERTY, "arrowproof.write.on-failure=warn");
    executeSql("INSERT INTO %s VALUES (-1)", table);
    Map<String, String> properties = loadTable(table).properties();

    runWithSettings(
        Map.of(TIME_ZONE_KEY, "Asia/Tokyo"), () -> setProperties(table, POSITIVE_CHECK_PROPERTY));
    assertThat(loadTable(table).properties()).isEqualTo(properties);

    runWithSettings(
        Map.of(TIME_ZONE_KEY, "Asia/Tokyo"),
        () -> setProperties(table, POSITIVE_CHECK_PROPERTY + " - 5"));
    assertThat(loadTable(table).properties().get("arrowproof.sql-conf.positive")).contains("Tokyo");

    executeSql("ALTER TABLE %s UNSET TBLPROPERTIES ('arrowproof.check.positive')", table);
    assertThat(loadTable(table).properties()).doesNotContainKey("arrowproof.sql-conf.positive");
  }

  @Test
  void checkWithoutStoredSettingsUsesWriterSettingsUntilSetAgain() {
    String table = createTable("lake", "ts TIMESTAMP");
    loadTable(table).updateProperties().set("arrowproof.check.c", "hour(ts) = 5").commit();
    String insert = "INSERT INTO " + table + " VALUES (TIMESTAMP'2020-01-01 20:00:00Z')";

    runWithSettings(
        Map.of(TIME_ZONE_KEY, "UTC"),
        () -> assertRejected(table, () -> executeSql(insert), "check c"));
    runWithSettings(
        Map.of(TIME_ZONE_KEY, "Asia/Tokyo"),
        () -> {
          executeSql(insert);
          setProperties(table, "arrowproof.check.c=hour(ts) = 5");
        });
    runWithSettings(Map.of(TIME_ZONE_KEY, "UTC"), () -> executeSql(insert));

    assertThat(queryRows("SELECT count(*) FROM %s", table)).containsExactly("2");
  }

  @Test
  void rejectsConstantThatDependsOnCurrentTime() {
    String table = createTable("lake", "ts TIMESTAMP, s STRING");

    for (String value :
        List.of(
            "TIMESTAMP'now'",
            "date /* c */ ' Today'",
            "TIMESTAMP_NTZ'yesterday'",
            "TIMESTAMP'12:00:00'",
            "'tomorrow'",
            "CAST(concat('n', 'ow') AS TIMESTAMP)",
            "to_date('today')")) {
      assertRejected(
          table, () -> setProperties(table, "arrowproof.check.c=ts > " + value), "current time");
    }
    setProperties(table, "arrowproof.check.c=ts > TIMESTAMP'epoch' AND s <> 'now'");
  }

  @Test
  void rejectsPropertiesAndOptionsThatWouldHaveNoEffect(@TempDir Path directory) {
    String icebergTable = createTable("lake", "id BIGINT");
    String parquetTable = IcebergFixture.generateTableName("spark_catalog");
    executeSql("CREATE TABLE %s (id BIGINT) USING parquet", parquetTable);
    String clause = "('arrowproof.check.c' = 'id > 0')";
    Dataset<Row> rows = executeSql("SELECT -1L AS id");
    Map<String, String> options = Map.of("arrowproof.check.c", "id > 0");

    List<ThrowingCallable> statements =
        List.of(
            () -> setProperties(parquetTable, POSITIVE_CHECK_PROPERTY),
            () -> executeSql("CREATE TABLE ungated (id INT) USING parquet TBLPROPERTIES " + clause),
            () ->
                executeSql(
                    "CREATE TABLE ungated USING orc OPTIONS " + clause + " AS SELECT 1 AS id"),
            () -> executeSql("CREATE VIEW ungated TBLPROPERTIES " + clause + " AS SELECT 1 AS id"),
            () -> executeSql("CREATE TABLE lake.db.ungated (id INT) OPTIONS " + clause),
            () -> rows.writeTo(icebergTable).options(options).append(),
            () -> rows.writeTo("lake.db.ungated").options(options).create(),
            () ->
                rows.writeTo(icebergTable)
                    .option("spark.arrowproof.write.level", "strict")
                    .append(),
            () -> rows.write().options(options).parquet(directory.resolve("output").toString()));

    assertThat(statements)
        .allSatisfy(statement ->
            assertThatThrownBy(statement).hasMessageContaining("would have no effect"));
  }
}
