package io.arrowproof.sql.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.sql.TestSparkSessions;
import io.arrowproof.sql.checks.CheckResult.Status;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckValidatorTest {
  private static final CheckContext CONTEXT = CheckContext.forQuery(TableName.of("input"));
  private static SparkSession spark;

  @BeforeAll
  static void createSession() {
    spark = TestSparkSessions.createSession();
    spark.conf().set("spark.sql.session.timeZone", "UTC");
  }

  private static List<CheckConstraint> parseChecks(String... definitions) {
    return IntStream.range(0, definitions.length)
        .mapToObj(index -> new CheckDefinition("c" + index, definitions[index], null))
        .map(definition -> definition.parseConstraint("input", spark.sessionState().conf()))
        .toList();
  }

  private static List<CheckResult> validateQuery(String query, String... definitions) {
    return new CheckValidator(CONTEXT).validateChecks(spark.sql(query), parseChecks(definitions));
  }

  private static long queryLong(String query) {
    return spark.sql(query).first().getLong(0);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void randomChecksMatchReferenceSql(long seed) {
    RandomChecks generator = new RandomChecks(seed);
    spark.sql(generator.generateQuery(40)).repartition(3).createOrReplaceTempView("input");
    spark.sql(generator.generateQuery(6)).createOrReplaceTempView("parent");
    List<RandomChecks.Case> cases = generator.generateCases(seed % 2 == 0);
    List<CheckConstraint> checks =
        parseChecks(cases.stream().map(RandomChecks.Case::definition).toArray(String[]::new));
    CheckValidator validator = new CheckValidator(CONTEXT);

    List<CheckResult> results = validator.validateChecks(spark.table("input"), checks);
    List<Row> rows = validator.addFailedChecks(spark.table("input"), checks).collectAsList();

    assertThat(rows).hasSize(40);
    for (int index = 0; index < cases.size(); index++) {
      RandomChecks.Case expected = cases.get(index);
      CheckResult result = results.get(index);
      List<Integer> expectedIds =
          spark.sql(expected.violationQuery()).as(Encoders.INT()).collectAsList();
      assertThat(result.status())
          .as(expected.definition())
          .isEqualTo(
              expectedIds.size() > expected.allowedRowCount() ? Status.FAILED : Status.PASSED);
      assertThat(result.rowCount()).isEqualTo(40);
      if (!expected.definition().startsWith("ASSERT")) {
        assertThat(result.failedRowCount()).as(expected.definition()).isEqualTo(expectedIds.size());
        assertThat(
                rows.stream()
                    .filter(row -> row.getList(row.size() - 1).contains(result.checkName())))
            .as(expected.definition())
            .extracting(row -> row.getInt(0))
            .containsExactlyInAnyOrderElementsOf(expectedIds);
      }
    }
  }

  @Test
  void hashCollisionIsNotViolation() {
    String query = "SELECT * FROM VALUES (array(1, NULL)), (array(NULL, 1)) AS t(k)";

    assertThat(queryLong("SELECT count(DISTINCT xxhash64(k)) FROM (" + query + ")")).isEqualTo(1);
    assertThat(validateQuery(query, "UNIQUE (k)").get(0).failedRowCount()).isZero();
  }

  @Test
  void countsDuplicatesBeyondTheBufferAndHashLimits() {
    List<CheckResult> results =
        validateQuery(
            "SELECT id % 1099990 AS few, if(id < 140000, id DIV 2, id) AS many, 0 AS constant"
                + " FROM range(0, 1100000, 1, 1)",
            "UNIQUE (few)", "UNIQUE (many)", "PRIMARY KEY (constant)");

    assertThat(results)
        .extracting(CheckResult::failedRowCount)
        .containsExactly(20L, 140000L, 1100000L);
  }

  @Test
  void conditionsShareOneScanWithAssertionsOrKeys() {
    LongAccumulator readRowCount = spark.sparkContext().longAccumulator();
    UDF1<Long, Long> countRow =
        id -> {
          readRowCount.add(1);
          return id;
        };
    spark
        .udf()
        .register("count_row", functions.udf(countRow, DataTypes.LongType).asNondeterministic());
    String query = "SELECT count_row(id) AS id FROM range(10)";

    validateQuery(
        query, "id > 0", "id < 5", "ASSERT max(id) = 9", "ASSERT count(DISTINCT id) = 10");
    assertThat(readRowCount.value()).isEqualTo(10);
    validateQuery(query, "id > 0", "UNIQUE (id)", "PRIMARY KEY (id)");
    assertThat(readRowCount.value()).isEqualTo(20);
  }

  @Test
  void invalidCheckIsIsolatedAndDoesNotLeakValues() {
    List<CheckResult> results =
        validateQuery(
            "SELECT 'secret' AS s, map(1, 1) AS m, 1 AS id",
            "s = 'other'",
            "ASSERT max(s) = 'other'",
            "missing > 0",
            "ASSERT sum(CAST(s AS INT)) > 0",
            "ASSERT 1 / (count(*) - 1) > 0",
            "ASSERT id > min(id)",
            "ASSERT max(current_user()) = 'a'",
            "ASSERT max(s) > baseline(max(s))",
            "UNIQUE (m)",
            "FOREIGN KEY (id) REFERENCES missing (id)");

    assertThat(results.subList(0, 2)).extracting(CheckResult::status).containsOnly(Status.FAILED);
    assertThat(results.subList(2, 10)).extracting(CheckResult::status).containsOnly(Status.ERROR);
    assertThat(results.get(1).observed()).isEqualTo(Map.of("max(s)", "secret"));
    assertThat(results.get(3).message()).contains("CAST_INVALID_INPUT");
    assertThat(results.toString()).doesNotContain("secret");
  }

  @Test
  void assertionUsesCurrentTimeAndStoredSettings() {
    String query = "SELECT TIMESTAMP'2020-01-01 20:00:00Z' AS ts, '2020-01-01 extra' AS s";
    spark.conf().set("spark.sql.legacy.timeParserPolicy", "LEGACY");
    spark.conf().set("spark.sql.session.timeZone", "Asia/Tokyo");
    List<CheckConstraint> checks =
        parseChecks(
            "ASSERT max(ts) > current_timestamp() - INTERVAL 1 DAY",
            "ASSERT max(hour(ts)) = 5 AND count_if(to_date(s, 'yyyy-MM-dd') IS NOT NULL) = 1",
            "hour(ts) = 5 AND to_date(s, 'yyyy-MM-dd') IS NOT NULL");
    spark.conf().unset("spark.sql.legacy.timeParserPolicy");
    spark.conf().set("spark.sql.session.timeZone", "UTC");

    List<CheckResult> results =
        new CheckValidator(CONTEXT).validateChecks(spark.sql(query).repartition(1), checks);

    assertThat(results)
        .extracting(CheckResult::status)
        .containsExactly(Status.FAILED, Status.PASSED, Status.PASSED);
    assertThat(results.get(0).observed()).isEqualTo(Map.of("max(ts)", "2020-01-02 05:00:00"));
  }

  @Test
  void baselineIsMedianOfLastWrites() {
    List<CheckConstraint> checks =
        parseChecks("ASSERT EACH WRITE count(*) >= baseline(count(*), 4)");
    Baselines baselines = Baselines.EMPTY;
    List<Status> statuses = new ArrayList<>();

    // The medians from the fourth write on are 2, 2, 3 and 3.
    for (int rowCount : new int[] {1, 100, 2, 2, 4, 2, 2}) {
      List<CheckResult> results =
          new CheckValidator(CONTEXT.withBaselines(baselines))
              .validateChecks(spark.range(rowCount).toDF(), checks);
      statuses.add(results.get(0).status());
      if (results.get(0).status() != Status.FAILED) {
        baselines = Baselines.parseJson(baselines.appendResults(results, List.of("c0")).toJson());
      }
    }

    assertThat(statuses.toString())
        .isEqualTo("[skipped, skipped, skipped, passed, passed, failed, failed]");
    assertThat(baselines.toJson()).isEqualTo("{\"c0\":{\"count(*)\":[100.0,2.0,2.0,4.0]}}");
  }

  @ParameterizedTest(name = "with the Bloom filter above a million rows: {0}")
  @ValueSource(longs = {9, 10_000_000})
  void newKeysIgnoreViolationsAmongExistingRows(long estimatedRowCount) {
    Dataset<Row> existingRows = spark.sql("SELECT * FROM VALUES (1), (1), (2), (NULL) AS t(id)");
    Dataset<Row> newRows = spark.sql("SELECT * FROM VALUES (2), (3), (4), (4), (NULL) AS t(id)");

    assertThat(parseChecks("UNIQUE (id)", "PRIMARY KEY (id)"))
        .extracting(check ->
            new CheckValidator(CONTEXT)
                .validateNewKeys(newRows, 5, existingRows.union(newRows), estimatedRowCount, check)
                .failedRowCount())
        .containsExactly(4L, 5L);
  }
}
