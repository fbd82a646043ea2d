package io.arrowproof.sql.functions;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.sql.TestSparkSessions;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AggregateTest extends FunctionTestBase {
  private static final String FULL_TABLE_SUMMARY =
      "4 rows [invalid_utf8 name 1, invalid_utf8 tags.element 2]";
  private static final AtomicInteger FAILED_ATTEMPT_COUNT = new AtomicInteger();

  @BeforeAll
  static void createOrders() {
    SPARK.sql(
        """
        CREATE TABLE orders USING parquet PARTITIONED BY (day) AS SELECT /*+ COALESCE(1) */ * FROM VALUES
          (1, 'Ann', array('a'), 1), (2, '日本', array(), 1),
          (3, %1$s, array(%1$s, %1$s), 2), (4, NULL, array(NULL, %1$s), 2) AS t(id, name, tags, day)
        """
            .formatted(LATIN1));
  }

  @Test
  void checksAllColumnsAndCountsEachRowOnce() {
    assertThat(summarizeReport("SELECT validate_arrow('full') FROM orders"))
        .isEqualTo(FULL_TABLE_SUMMARY);
    assertThat(summarizeReport("SELECT validate_arrow(' Full ', *) FROM orders"))
        .isEqualTo(FULL_TABLE_SUMMARY);
  }

  @Test
  void countsARowOnceForColumnsThatShareAName() {
    assertThat(
            summarizeReport("SELECT validate_arrow('full') FROM orders a JOIN orders b USING (id)"))
        .isEqualTo(FULL_TABLE_SUMMARY);
  }

  @Test
  void validatesColumnarBatchesOfAFullScan() {
    String query = "SELECT validate_arrow('full', name, tags, name) FROM orders";
    SPARK.conf().set("spark.sql.adaptive.enabled", false);

    assertThat(summarizeReport(query)).isEqualTo(FULL_TABLE_SUMMARY);
    assertThat(collectRows("EXPLAIN " + query).get(0)).contains("Tally");
  }

  @Test
  void rejectsDistinct() {
    assertThatThrownBy(
            () -> collectRows("SELECT validate_arrow(DISTINCT 'full', name) FROM orders"))
        .hasMessageContaining("does not support DISTINCT");
  }

  @Test
  void checksOnlyTheNamedColumnsAndFilteredRows() {
    assertThat(summarizeReport("SELECT validate_arrow('full', id, name) FROM orders"))
        .isEqualTo("4 rows [invalid_utf8 name 1]");
    assertThat(summarizeReport("SELECT validate_arrow('full') FROM orders WHERE id < 3"))
        .isEqualTo("valid 2 rows []");
    assertThat(summarizeReport("SELECT validate_arrow('full') FILTER (WHERE id = 4) FROM orders"))
        .isEqualTo("1 rows [invalid_utf8 tags.element 1]");
  }

  @Test
  void hasTheDocumentedTypeAndAShortName() {
    Dataset<Row> result =
        SPARK.sql("SELECT validate_arrow('full'), validate_arrow('strict', name) FROM orders");
    assertThat(result.columns())
        .containsExactly("validate_arrow(full)", "validate_arrow(strict, name)");
    assertThat(result.schema().fields()[0].dataType().catalogString())
        .isEqualTo(
            "struct<valid:boolean,row_count:bigint,findings:array<struct<code:string,"
                + "column_path:string,bad_rows:bigint,message:string>>>");
  }

  @Test
  void returnsAValidReportForEmptyInput() {
    assertThat(summarizeReport("SELECT validate_arrow('full') FROM orders WHERE false"))
        .isEqualTo("valid 0 rows []");
    assertThat(
            collectRows(
                """
                SELECT (SELECT validate_arrow('full') FROM orders WHERE day = d).row_count
                FROM VALUES (2), (9) AS days(d) ORDER BY d
                """))
        .containsExactly("[2]", "[0]");
  }

  @Test
  void groupsByFileWithoutCheckingTheMetadataColumn() {
    List<Row> files =
        SPARK
            .sql(
                """
                SELECT _metadata.file_path, validate_arrow('full') FROM orders
                GROUP BY _metadata.file_path HAVING NOT validate_arrow('full').valid
                """)
            .collectAsList();
    assertThat(files).hasSize(1);
    assertThat(files.get(0).getString(0)).contains("day=2");
  }

  @Test
  void resolvesAllColumnsInHavingAndOrderBy() {
    assertThat(
            collectRows(
                "SELECT day FROM orders GROUP BY day HAVING NOT validate_arrow('full').valid"))
        .containsExactly("[2]");
    assertThat(
            collectRows(
                "SELECT day FROM orders GROUP BY day HAVING NOT validate_arrow('full', *).valid"))
        .containsExactly("[2]");
    assertThat(
            collectRows(
                "SELECT day FROM orders GROUP BY day ORDER BY validate_arrow('full').valid"))
        .containsExactly("[2]", "[1]");
    assertThat(
            collectRows("SELECT 'bad' FROM orders HAVING NOT validate_arrow('full', name).valid"))
        .containsExactly("[bad]");
  }

  @Test
  void combinesWithDistinctAggregates() {
    assertThat(
            summarizeReport(
                "SELECT validate_arrow('full'), count(DISTINCT id), count(DISTINCT day), max(id)"
                    + " FROM orders"))
        .isEqualTo(FULL_TABLE_SUMMARY);
  }

  @Test
  void supportsWindowsPivotsAndGroupingSets() {
    assertThat(
            collectRows(
                "SELECT r.valid FROM (SELECT id, validate_arrow('full') OVER (PARTITION BY day) r"
                    + " FROM orders) ORDER BY id"))
        .containsExactly("[true]", "[true]", "[false]", "[false]");
    assertThat(
            collectRows(
                "SELECT a.row_count, a.valid, b.valid FROM (SELECT name, day FROM orders)"
                    + " PIVOT (validate_arrow('full', name) FOR day IN (1 a, 2 b))"))
        .containsExactly("[2,true,false]");
    assertThat(
            collectRows(
                "SELECT id FROM (SELECT id, 'x' name FROM range(2)) GROUP BY ROLLUP(id)"
                    + " HAVING validate_arrow('full').valid AND is_valid_arrow(id) ORDER BY id"))
        .containsExactly("[null]", "[0]", "[1]");
  }

  @Test
  void supportsViewsAndAllowsOuterJoinNulls() {
    SPARK.sql("CREATE VIEW order_report AS SELECT validate_arrow('full') AS report FROM orders");
    assertThat(summarizeReport("SELECT * FROM order_report")).isEqualTo(FULL_TABLE_SUMMARY);
    assertThat(
            summarizeReport(
                "SELECT validate_arrow('full') FROM orders o LEFT JOIN range(2) r ON o.id = r.id"))
        .isEqualTo(FULL_TABLE_SUMMARY);
    Dataset<Long> left = SPARK.range(3);
    Dataset<Row> right = SPARK.range(1).toDF("other");
    Dataset<Row> joined = left.join(right, left.col("id").equalTo(right.col("other")), "left");
    assertThat(joined.where(call_function("is_valid_arrow", right.col("other"))).count())
        .isEqualTo(3);
  }

  @Test
  void supportsTheDataFrameApi() {
    Dataset<Row> orders = SPARK.table("orders");
    Row ungroupedResult = orders.agg(call_function("validate_arrow", lit("full"))).head();
    assertThat(summarizeReport(ungroupedResult.getStruct(0))).isEqualTo(FULL_TABLE_SUMMARY);
    Row secondDay =
        orders
            .groupBy("day")
            .agg(call_function("validate_arrow", lit("full"), col("name")))
            .where("day = 2")
            .head();
    assertThat(summarizeReport(secondDay.getStruct(1))).isEqualTo("2 rows [invalid_utf8 name 1]");
  }

  @Test
  void omitsIgnoredCodes() {
    SPARK.conf().set(TestSparkSessions.IGNORE_KEY, "invalid_utf8:tags");
    assertThat(summarizeReport("SELECT validate_arrow('full') FROM orders"))
        .isEqualTo("4 rows [invalid_utf8 name 1]");
  }

  @Test
  void distinguishesANameWithADotFromANestedField() {
    String query =
        "SELECT validate_arrow('full') FROM (SELECT named_struct('payload', name) raw, name `raw.payload` FROM orders)";
    assertThat(summarizeReport(query))
        .isEqualTo("4 rows [invalid_utf8 `raw.payload` 1, invalid_utf8 raw.payload 1]");

    SPARK.conf().set(TestSparkSessions.IGNORE_KEY, "invalid_utf8:raw");
    assertThat(summarizeReport(query)).isEqualTo("4 rows [invalid_utf8 `raw.payload` 1]");
  }

  @Test
  void prunesColumnsWithoutValidators() {
    String plan = collectRows("EXPLAIN SELECT validate_arrow('full') FROM orders").get(0);
    assertThat(plan).contains("ReadSchema: struct<name:string,tags:array<string>>");
  }

  @Test
  void countsExactlyAfterTaskRetries() {
    UDF1<Long, Boolean> failOnce =
        id -> {
          if (id % 500 == 250 && TaskContext.get().attemptNumber() == 0) {
            FAILED_ATTEMPT_COUNT.incrementAndGet();
            throw new IllegalStateException("first attempt");
          }
          return true;
        };
    SPARK.udf().register("fail_once", failOnce, DataTypes.BooleanType);
    assertThat(
            summarizeReport(
                "SELECT validate_arrow('full', name) FROM (SELECT IF(id % 10 = 0, "
                    + LATIN1
                    + ", 'ok') name FROM range(0, 1000, 1, 2) WHERE fail_once(id))"))
        .isEqualTo("1000 rows [invalid_utf8 name 100]");
    assertThat(FAILED_ATTEMPT_COUNT).hasValue(2);
  }

  @Test
  void keepsBufferSizeIndependentOfInvalidRowCount() {
    ArrayData rowFindings =
        new GenericArrayData(
            new Object[] {
              createRow(toUtf8String("invalid_utf8"), toUtf8String("name"), toUtf8String("why"))
            });
    ValidationAggregateBuffer buffer = new ValidationAggregateBuffer();
    buffer.addRow(rowFindings);
    int initialSize = buffer.toBytes().length;
    for (int i = 0; i < 1000; i++) {
      buffer.addRow(rowFindings);
    }
    assertThat(buffer.toBytes()).hasSize(initialSize);
  }

  @Test
  void restoresStreamingStateAfterRestart(@TempDir Path directory) throws Exception {
    String inputDirectory = directory.resolve("landing").toString();
    List<String> reports = new CopyOnWriteArrayList<>();
    VoidFunction2<Dataset<Row>, Long> sink =
        (batch, id) -> reports.add(summarizeReport(batch.collectAsList().get(0).getStruct(0)));
    for (int runIndex = 0; runIndex < 2; runIndex++) {
      SPARK
          .sql("SELECT * FROM VALUES ('a'), (" + LATIN1 + ") t(name)")
          .write()
          .mode("append")
          .parquet(inputDirectory);
      SPARK
          .readStream()
          .schema("name STRING")
          .parquet(inputDirectory)
          .selectExpr("validate_arrow('full')")
          .writeStream()
          .outputMode("complete")
          .option("checkpointLocation", directory.resolve("checkpoint").toString())
          .trigger(Trigger.AvailableNow())
          .foreachBatch(sink)
          .start()
          .awaitTermination();
    }
    assertThat(reports)
        .containsExactly("2 rows [invalid_utf8 name 1]", "4 rows [invalid_utf8 name 2]");
  }
}
