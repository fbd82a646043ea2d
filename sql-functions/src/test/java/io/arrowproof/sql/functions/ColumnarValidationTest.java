package io.arrowproof.sql.functions;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The column vector fast path must never accept a batch that has an invalid row. */
class ColumnarValidationTest extends FunctionTestBase {
  private static final String OFF_HEAP_KEY = "spark.sql.columnVector.offheap.enabled";

  @TempDir Path directory;

  @AfterEach
  void resetOffHeapSetting() {
    SPARK.conf().unset(OFF_HEAP_KEY);
  }

  private Dataset<Row> roundTripRows(String format, boolean useDictionary, String query) {
    SPARK
        .sql(query)
        .write()
        .mode("append")
        .option("parquet.enable.dictionary", useDictionary)
        .format(format)
        .save(directory.toString());
    return SPARK.read().format(format).load(directory.toString());
  }

  /** Each column path has one violation, in a separate batch that is otherwise valid. */
  @ParameterizedTest
  @CsvSource({"parquet,true,false", "parquet,false,false", "parquet,false,true", "orc,false,false"})
  void findsASingleViolationAtEachDepth(String format, boolean useDictionary, boolean offHeap) {
    SPARK.conf().set(OFF_HEAP_KEY, offHeap);
    String valueTemplate = "IF(id = %d, " + LATIN1 + ", elt(id %% 3 + 1, '', NULL, '日本'))";
    Dataset<Row> rows =
        roundTripRows(
            format,
            useDictionary,
            """
            SELECT id, %s a, IF(id %% 7 = 1, NULL, named_struct('n', id, 'name', %s)) b,
              IF(id %% 7 = 1, NULL, array(array(), array('x', %s))) c, map(nvl(%s, 'k'), %s) d
            FROM range(0, 6 * 4096, 1, 1)
            """
                .formatted(
                    valueTemplate.formatted(0),
                    valueTemplate.formatted(2 * 4096 - 2),
                    valueTemplate.formatted(2 * 4096),
                    valueTemplate.formatted(4 * 4096 - 1),
                    valueTemplate.formatted(4 * 4096 + 100)));
    assertThat(summarizeReport(rows.selectExpr("validate_arrow('full')").head().getStruct(0)))
        .isEqualTo(
            "24576 rows [invalid_utf8 a 1, invalid_utf8 b.name 1, invalid_utf8 c.element.element 1,"
                + " invalid_utf8 d.key 1, invalid_utf8 d.value 1]");
    Dataset<Row> invalidRows = rows.where("NOT is_valid_arrow(*)");
    assertThat(invalidRows.collectAsList()).hasSize(5).allMatch(row -> row.size() == 5);
    assertThat(invalidRows.queryExecution().executedPlan().toString()).contains("ValidateBatches");
  }

  @Test
  void findsACharacterThatIsSplitBetweenTwoRows() {
    Dataset<Row> rows =
        roundTripRows(
            "parquet",
            false,
            "SELECT CAST(IF(id = 0, X'61C3', X'A962') AS STRING) s FROM range(0, 2, 1, 1)");
    assertThat(
            rows.where("NOT is_valid_arrow(s)")
                .selectExpr("size(arrow_findings(s))")
                .collectAsList())
        .map(row -> row.getInt(0))
        .containsExactly(1, 1);
  }
}
