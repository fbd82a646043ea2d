package io.arrowproof.sql.functions;

import io.arrowproof.sql.TestSparkSessions;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Shared session, invalid values and result formatting for the function tests. */
abstract class FunctionTestBase {
  /** "École" in Latin-1. */
  static final String LATIN1 = "CAST(X'C9636F6C65' AS STRING)";

  static final SparkSession SPARK = TestSparkSessions.createSession();

  @BeforeEach
  void disableCodegenFallback() {
    SparkSession.setActiveSession(SPARK);
    setCodegenEnabled(true);
    SPARK.conf().set("spark.sql.codegen.fallback", "false");
  }

  @AfterEach
  void resetSettings() {
    SPARK.conf().unset(TestSparkSessions.IGNORE_KEY);
    SPARK.conf().unset("spark.sql.adaptive.enabled");
  }

  static void setCodegenEnabled(boolean enabled) {
    SPARK.conf().set("spark.sql.codegen.wholeStage", enabled);
    SPARK.conf().set("spark.sql.codegen.factoryMode", enabled ? "CODEGEN_ONLY" : "NO_CODEGEN");
  }

  /** Returns each result row as text, such as {@code [1,true]}. */
  static List<String> collectRows(String query) {
    return SPARK.sql(query).collectAsList().stream().map(Row::toString).toList();
  }

  /** Summarizes the report in the only row of {@code query}. */
  static String summarizeReport(String query) {
    return summarizeReport(SPARK.sql(query).head().getStruct(0));
  }

  /** Formats {@code report} as, for example, {@code 3 rows [invalid_utf8 name 1]}. */
  static String summarizeReport(Row report) {
    List<String> findings =
        report.<Row>getList(2).stream()
            .map(finding -> finding.get(0) + " " + finding.get(1) + " " + finding.get(2))
            .toList();
    return (report.getBoolean(0) ? "valid " : "") + report.getLong(1) + " rows " + findings;
  }

  /** Creates a DataFrame from {@code rows}, bypassing Spark's encoders and null checks. */
  static Dataset<Row> createUnvalidatedDataFrame(StructType schema, List<InternalRow> rows) {
    var rdd = JavaSparkContext.fromSparkContext(SPARK.sparkContext()).parallelize(rows, 2).rdd();
    return ((org.apache.spark.sql.classic.SparkSession) SPARK)
        .internalCreateDataFrame(rdd, schema, false);
  }

  static InternalRow createRow(Object... values) {
    return new GenericInternalRow(values);
  }

  static UTF8String toUtf8String(String value) {
    return UTF8String.fromString(value);
  }
}
