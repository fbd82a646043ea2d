package io.arrowproof.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.sql.SparkInvalidDataException;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowFunctionsTest extends FunctionTestBase {
  /** Two rows that the optimizer cannot constant-fold. The second string is Latin-1. */
  private static final String MIXED_ENCODING_QUERY =
      "(SELECT id, IF(id = 0, '日本', " + LATIN1 + ") AS s FROM range(2))";

  @Test
  void reportsThePathAndOffsetButNotTheValue() {
    assertThat(
            collectRows(
                "SELECT to_json(arrow_findings(c.name)) FROM (SELECT named_struct('name', s) c FROM "
                    + MIXED_ENCODING_QUERY
                    + ")"))
        .containsExactly(
            "[[]]",
            """
            [[{"code":"invalid_utf8","column_path":"c.name",\
            "message":"expected UTF-8 but found an invalid sequence at byte 0"}]]\
            """);
  }

  @Test
  void supportsWholeStageCodeGeneration() {
    String plan =
        collectRows(
                "EXPLAIN SELECT arrow_findings(*), repair_utf8(s, 'latin1') FROM "
                    + MIXED_ENCODING_QUERY
                    + " WHERE NOT is_valid_arrow(*)")
            .get(0);
    assertThat(plan).containsPattern("\\*\\(1\\) Project .*arrow_findings.*repair_utf8");
    assertThat(plan).containsPattern("\\*\\(1\\) Filter NOT is_valid_arrow");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void expandsStarInUpdateDeleteAndMerge(String mode) {
    String tableName = "lake.rows." + mode.replace('-', '_');
    SPARK.sql(
        """
        CREATE TABLE %1$s USING iceberg TBLPROPERTIES
          ('write.update.mode' = '%2$s', 'write.delete.mode' = '%2$s', 'write.merge.mode' = '%2$s')
        AS SELECT id, IF(id = 0, 'ok', %3$s) AS s FROM range(0, 4, 1, 1)
        """
            .formatted(tableName, mode, LATIN1));
    SPARK.sql(
        "UPDATE %s SET s = repair_utf8(s, 'ISO-8859-1') WHERE id < 2 AND NOT is_valid_arrow(*)"
            .formatted(tableName));
    SPARK.sql(
        """
        MERGE INTO %s t USING (SELECT * FROM range(3)) r ON t.id = r.id
        WHEN MATCHED AND NOT is_valid_arrow(t.*) THEN UPDATE SET s = arrow_findings(t.*)[0].code
        """
            .formatted(tableName));
    SPARK.sql("DELETE FROM %s WHERE NOT is_valid_arrow(*)".formatted(tableName));
    assertThat(collectRows("SELECT * FROM %s ORDER BY id".formatted(tableName)))
        .containsExactly("[0,ok]", "[1,École]", "[2,invalid_utf8]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void repairsAtAnyDepthAndKeepsTheType(boolean codegenEnabled) {
    setCodegenEnabled(codegenEnabled);
    String nested =
        "(SELECT id, named_struct('n', id, 'm', map(s, array('é', NULL, s))) AS v FROM "
            + MIXED_ENCODING_QUERY
            + ")";
    assertThat(
            collectRows(
                "SELECT to_json(repair_utf8(v, ' iso-8859-1 ')), repair_utf8(id, 'GBK'),"
                    + " typeof(repair_utf8(v, 'latin1')) = typeof(v) FROM "
                    + nested))
        .containsExactly(
            "[{\"n\":0,\"m\":{\"日本\":[\"é\",null,\"日本\"]}},0,true]",
            "[{\"n\":1,\"m\":{\"École\":[\"é\",null,\"École\"]}},1,true]");
    assertThat(
            collectRows(
                "SELECT r.* FROM (SELECT repair_utf8(*, 'windows-1252') r FROM "
                    + MIXED_ENCODING_QUERY
                    + ")"))
        .containsExactly("[0,日本]", "[1,École]");
  }

  @Test
  void rejectsARepairThatCreatesDuplicateKeys() {
    assertThatThrownBy(() ->
            collectRows(
                "SELECT repair_utf8(m, 'latin1') FROM (SELECT map('École', 1, s, 2) m FROM "
                    + MIXED_ENCODING_QUERY
                    + ")"))
        .isInstanceOf(SparkInvalidDataException.class)
        .hasMessageStartingWith("[duplicate_map_key] repair_utf8: column m.key");
  }

  @Test
  void rejectsBytesThatTheCharsetCannotDecode() {
    assertThatThrownBy(
            () -> collectRows("SELECT repair_utf8(s, 'US-ASCII') FROM " + MIXED_ENCODING_QUERY))
        .isInstanceOf(SparkInvalidDataException.class)
        .hasMessageContaining(
            "expected UTF-8 or US-ASCII but found a sequence of neither at byte 0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          validate_arrow('ful')             | expected one of none, minimal, default, full, strict
          validate_arrow('default')         | use the table function
          validate_arrow(s)                 | a level, 'full' or 'strict', but found s
          validate_arrow(NULL)              | a level, 'full' or 'strict'
          validate_arrow()                  | expected validate_arrow(level[, column, ...])
          validate_arrow('full', path => s) | SELECT * FROM validate_arrow(
          is_valid_arrow()                  | expected is_valid_arrow(column
          arrow_findings_at('strict')       | expected arrow_findings_at(level, column
          arrow_findings_at('minimal', *)   | takes level full or strict
          repair_utf8(s)                    | expected repair_utf8(value, charset)
          repair_utf8(s, 'Latin 1')         | such as ISO-8859-1, windows-1252
          repair_utf8(s, s)                 | expected a constant string with a charset
          """)
  void rejectsInvalidArgumentsAtAnalysis(String call, String message) {
    assertThatThrownBy(() -> SPARK.sql("SELECT " + call + " FROM " + MIXED_ENCODING_QUERY))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "validate_arrow",
        "is_valid_arrow",
        "arrow_findings",
        "arrow_findings_at",
        "repair_utf8"
      })
  void describesEachFunctionWithACorrectExample(String name) {
    String description = String.join("\n", collectRows("DESCRIBE FUNCTION EXTENDED " + name));
    assertThat(description).contains("Usage: " + name + "(");
    String[] example = description.substring(description.indexOf("> SELECT") + 2).split(";?\n");
    Object result = SPARK.sql(example[0]).head().get(0);
    assertThat(result instanceof org.apache.spark.sql.Row report ? report.json() : result)
        .hasToString(example[1].strip());
  }
}
