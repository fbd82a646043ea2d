package io.arrowproof.write.ddl;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.iceberg.HookedFileIO;
import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowCheckEnforcementTest {
  private static final String COLUMNS = "id INT, amount INT, s STRING, o STRUCT<a: INT, b: INT>";
  private static final String POSITIVE_CHECK_PROPERTY = "arrowproof.check.positive=amount >= 0";

  @Test
  void reportsEachViolatedCheckAndAcceptsNull() {
    String table =
        IcebergFixture.createTable(
            "lake", COLUMNS, POSITIVE_CHECK_PROPERTY, "arrowproof.check.even=amount % 2 = 0");

    assertRejected(
        table,
        () -> executeSql("INSERT INTO %s (amount) VALUES (-1), (3), (4)", table),
        "[check_failed] "
            + table
            + ": column amount: check even (amount % 2 = 0) evaluated to false",
        "check positive",
        "Bad rows: 2 of 3");
    executeSql("INSERT INTO %s (amount) VALUES (NULL), (2)", table);
    assertThat(IcebergFixture.getSummary(table)).containsEntry("total-records", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          AMOUNT BETWEEN 1 AND nullif(o.a, 0)         | 5, '', (9, 0) | 10, '', (9, 0)
          s IN ('a', 'b') AND s LIKE 'a%' -- comment  | 0, 'a', NULL  | 0, 'b', NULL
          forall(split(s, ','), x -> x RLIKE '^[0-9]') | 0, '1,2', NULL | 0, '1,x', NULL
          try_to_timestamp(s) IS NOT NULL             | 0, '2026-01-01', NULL | 0, 'soon', NULL
          """)
  void acceptsBuiltInExpressions(String condition, String validRow, String invalidRow) {
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.check.r=" + condition);

    assertRejected(
        table,
        () -> executeSql("INSERT INTO %s SELECT 1, %s", table, invalidRow),
        "evaluated to false");
    executeSql("INSERT INTO %s SELECT 1, %s", table, validRow);
    assertThat(IcebergFixture.getSummary(table)).containsEntry("total-records", "1");
  }

  @Test
  void evaluationErrorRejectsRowWithoutExposingValue() {
    String table =
        IcebergFixture.createTable("lake", COLUMNS, "arrowproof.check.number=CAST(s AS INT) > 0");

    Throwable error =
        assertRejected(
            table,
            () -> executeSql("INSERT INTO %s (s) VALUES ('secret'), ('1')", table),
            "check number",
            "threw SparkNumberFormatException",
            "Bad rows: 1 of 2");

    assertThat(error).message().doesNotContain("secret");
  }

  @Test
  void enforcesChecksAtLevelNone() {
    String table = IcebergFixture.createTable("lake", COLUMNS, POSITIVE_CHECK_PROPERTY);

    IcebergFixture.runUngated(() ->
        assertRejected(
            table,
            () -> executeSql("INSERT INTO %s (amount) VALUES (-1)", table),
            "check positive"));
  }

  @Test
  void treatsMissingColumnAsNull() {
    String table =
        IcebergFixture.createTable(
            "lake",
            COLUMNS,
            "write.spark.accept-any-schema=true",
            "arrowproof.check.r=s IS NOT NULL");

    assertRejected(
        table, () -> executeSql("SELECT 1 AS amount").writeTo(table).append(), "check r");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          amount >=                                        | PARSE_SYNTAX_ERROR
          price > 0                                        | `price` cannot be resolved
          amount + 1                                       | boolean condition
          sum(amount) > 0                                  | boolean condition
          lag(id) OVER (ORDER BY id) < id                  | boolean condition
          explode(array(true))                             | boolean condition
          rand() < 2                                       | deterministic
          current_date > DATE'2020-01-01'                  | current time
          s = current_user()                               | current time
          id IN (SELECT 1)                                 | subquery
          exists(array(1), x -> custom_udf(x) = 1)               | custom_udf is not one
          lake.system.bucket(2, id) = 0                    | only built-in
          Reflect('java.lang.String', 'valueOf', id) = '1' | reflect is not allowed
          IDENTIFIER(lower('REFLECT'))('a', 'b') = '1'       | IDENTIFIER
          soundex(s) = 'A000'                              | shadows the built-in
          id < max_id                                        | session variable
          """)
  void rejectsInvalidOrForbiddenCondition(String condition, String expectedMessage) {
    var session = IcebergFixture.getSpark().newSession();
    session
        .udf()
        .register("custom_udf", (UDF1<Integer, Integer>) value -> value, DataTypes.IntegerType);
    session.udf().register("soundex", (UDF1<String, String>) value -> value, DataTypes.StringType);
    session.sql("DECLARE max_id = 5");
    String table = IcebergFixture.createTable("lake", COLUMNS);
    String alterStatement = "ALTER TABLE %s SET TBLPROPERTIES ('arrowproof.check.r' = \"%s\")";

    assertRejected(
        table,
        () -> session.sql(alterStatement.formatted(table, condition)),
        "invalid check r",
        expectedMessage);
  }

  @Test
  void doesNotSubstituteWriterVariables() {
    String table = IcebergFixture.createTable("lake", COLUMNS);
    IcebergFixture.loadTable(table)
        .updateProperties()
        .set("arrowproof.check.r", "s <> '${spark.sql.shuffle.partitions}'")
        .commit();

    executeSql("INSERT INTO %s (s) VALUES ('2')", table);

    assertThat(IcebergFixture.getSummary(table)).containsEntry("total-records", "1");
  }

  @ParameterizedTest
  @CsvSource({
    "arrowproof.check.r, price > 0, invalid check r",
    "arrowproof.write.level, ful, 'expected one of none, minimal'",
    "arrowproof.ignore, file_empty, invalid_utf8",
    "arrowproof.write.on-failure, quarantine, arrowproof.quarantine.table must name",
    "arrowproof.quarantine.table, a b, expected a table",
    "arrowproof.quarantine.max-fraction, 50, from 0 to 1"
  })
  void rejectsInvalidPropertyInDdlAndAtWriteTime(String key, String value, String expectedMessage) {
    String table = IcebergFixture.generateTableName("lake");
    String createStatement = "CREATE TABLE %s TBLPROPERTIES ('%s' = '%s') AS SELECT 1 AS id";
    assertRejected(table, () -> executeSql(createStatement, table, key, value), expectedMessage);
    executeSql("CREATE TABLE %s (id INT)", table);
    assertRejected(
        table, () -> IcebergFixture.setProperties(table, key + "=" + value), expectedMessage);

    IcebergFixture.loadTable(table).updateProperties().set(key, value).commit();

    assertRejected(
        table, () -> executeSql("INSERT INTO %s VALUES (1)", table), table, key, expectedMessage);
    executeSql("ALTER TABLE %s UNSET TBLPROPERTIES ('%s')", table, key);
    executeSql("INSERT INTO %s VALUES (1)", table);
  }

  @Test
  void rejectsUnknownPropertyInDdlButNotAtWriteTime() {
    String table = IcebergFixture.createTable("lake", "id INT");

    assertRejected(
        table,
        () -> IcebergFixture.setProperties(table, "arrowproof.checks.r=id > 0"),
        "Unknown table");
    IcebergFixture.loadTable(table).updateProperties().set("arrowproof.newer", "on").commit();
    executeSql("INSERT INTO %s VALUES (1)", table);

    assertThat(IcebergFixture.getSummary(table)).containsEntry("arrowproof.rows", "1");
  }

  @Test
  void settingCheckValidatesLiveRows() {
    String table = IcebergFixture.createTable("lake", COLUMNS, "write.delete.mode=merge-on-read");
    executeSql("INSERT INTO %s (amount) VALUES (-1), (-2), (3), (4)", table);

    executeSql(
        "EXPLAIN ALTER TABLE %s SET TBLPROPERTIES ('arrowproof.check.p' = 'amount > 0')", table);
    assertRejected(
        table,
        () -> IcebergFixture.setProperties(table, POSITIVE_CHECK_PROPERTY),
        "check positive",
        "that violate it: 2");
    executeSql("DELETE FROM %s WHERE abs(amount) < 3", table);
    IcebergFixture.setProperties(table, POSITIVE_CHECK_PROPERTY);

    assertThat(IcebergFixture.loadTable(table).properties())
        .containsKey("arrowproof.check.positive");
  }

  @Test
  void concurrentViolatingWriteRollsBackNewCheck() {
    String table = IcebergFixture.createTable("hooked", COLUMNS);
    executeSql("INSERT INTO %s (amount) VALUES (1)", table);
    HookedFileIO.runBeforeOpeningDataFile(
        table,
        file ->
            IcebergFixture.runInParallel(
                () -> executeSql("INSERT INTO %s (amount) VALUES (-1)", table)));

    assertThatThrownBy(() -> IcebergFixture.setProperties(table, POSITIVE_CHECK_PROPERTY))
        .hasMessageContaining("that violate it: 1");

    assertThat(IcebergFixture.loadTable(table).properties())
        .doesNotContainKey("arrowproof.check.positive");
  }

  @Test
  void rejectsWriteStartedBeforeCheckWasSet() {
    String table = IcebergFixture.createTable("hooked", COLUMNS);
    HookedFileIO.runBeforeOpeningDataFile(
        table,
        file ->
            IcebergFixture.runInParallel(
                () -> IcebergFixture.setProperties(table, POSITIVE_CHECK_PROPERTY)));

    assertThatThrownBy(() -> executeSql("INSERT INTO %s (amount) VALUES (-1)", table))
        .hasMessageContaining("positive was set after this write began");

    assertThat(IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table).resolve("data")))
        .isEmpty();
  }

  @Test
  void rejectsDropOrRenameOfReferencedColumn() {
    String table = IcebergFixture.createTable("lake", COLUMNS, "arrowproof.check.r=amount > o.a");

    for (String change :
        List.of(
            "DROP COLUMN AMOUNT",
            "RENAME COLUMN amount TO total",
            "DROP COLUMN o",
            "RENAME COLUMN o.a TO c",
            "REPLACE COLUMNS (" + COLUMNS + ")")) {
      assertRejected(
          table, () -> executeSql("ALTER TABLE %s %s", table, change), "check r references it");
    }
    assertRejected(table, () -> executeSql("REPLACE TABLE %s (id INT)", table), "invalid check r");
    executeSql("ALTER TABLE %s DROP COLUMNS s, o.b", table);
    executeSql("ALTER TABLE %s ALTER COLUMN amount TYPE BIGINT", table);
    assertRejected(
        table, () -> executeSql("INSERT INTO %s SELECT 1, 1, struct(2)", table), "check r");
  }

  @Test
  void existingViolationFailsDeleteButNotCompaction() {
    String table =
        IcebergFixture.createTable(
            "lake", COLUMNS, POSITIVE_CHECK_PROPERTY, "arrowproof.write.on-failure=warn");
    executeSql("INSERT INTO %s (amount) VALUES (-1), (1), (2)", table);
    IcebergFixture.setProperties(table, "arrowproof.write.on-failure=fail");

    executeSql(
        "CALL lake.system.rewrite_data_files('%s', options => map('rewrite-all', 'true'))", table);

    assertThat(IcebergFixture.getSummary(table)).containsEntry("total-data-files", "1");
    assertRejected(
        table,
        () -> executeSql("DELETE FROM %s WHERE amount = 1", table),
        "check positive",
        "already in the table");
  }

  @Test
  void treatsMissingNestedFieldAsNull() {
    String table =
        IcebergFixture.createTable(
            "lake",
            "shop STRUCT<zip: STRING, staff: STRUCT<boss: STRING, size: INT>>",
            "write.spark.accept-any-schema=true",
            "arrowproof.check.r=coalesce(shop.zip, shop.staff.boss) IS NOT NULL OR shop.staff.size > 0");
    String insert = "INSERT INTO %s SELECT named_struct('staff', named_struct('size', %d)) AS shop";

    executeSql(insert, table, 1);
    assertRejected(table, () -> executeSql(insert, table, 0), "[check_failed]");

    assertThat(IcebergFixture.queryRows("SELECT shop.zip, shop.staff.size FROM %s", table))
        .containsExactly("null,1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ARRAY<%s>           | array(%s, NULL)    | c[0]
          MAP<INT, ARRAY<%s>> | map(1, array(%s))  | c[1][0]
          MAP<%s, INT>        | map(%s, 1)         | map_keys(c)[0]
          """)
  void treatsMissingFieldInArrayOrMapAsNull(String type, String value, String elementExpression) {
    String table =
        IcebergFixture.createTable(
            "lake",
            "c " + type.formatted("STRUCT<sku: STRING, n: INT>"),
            "write.spark.accept-any-schema=true",
            "arrowproof.check.r=%s.sku IS NOT NULL OR %1$s.n > 0".formatted(elementExpression));
    String insert = "INSERT INTO %s SELECT " + value.formatted("named_struct('n', %d)") + " AS c";

    executeSql(insert, table, 1);
    assertRejected(
        table, () -> executeSql(insert, table, 0), "[check_failed]", "evaluated to false");
  }
}
