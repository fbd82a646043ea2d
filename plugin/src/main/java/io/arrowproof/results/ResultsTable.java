package io.arrowproof.results;

import io.arrowproof.config.Settings;
import io.arrowproof.engine.Finding;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SparkErrors;
import io.arrowproof.sql.compat.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends check results to the table that {@link Settings#RESULTS_TABLE} names. */
public final class ResultsTable {
  private static final Logger LOG = LoggerFactory.getLogger(ResultsTable.class);

  private static final StructType SCHEMA =
      Stream.of(CheckResult.SCHEMA.fields())
          .reduce(
              new StructType()
                  .add("event_time", DataTypes.TimestampType)
                  .add("table_name", DataTypes.StringType)
                  .add("operation", DataTypes.StringType)
                  .add("outcome", DataTypes.StringType)
                  .add("snapshot_id", DataTypes.LongType)
                  .add("application_id", DataTypes.StringType),
              StructType::add,
              (first, second) -> second);

  /** The append is itself a gated write, which must not record results. */
  private static final ThreadLocal<Boolean> IS_APPENDING = ThreadLocal.withInitial(() -> false);

  /** The values of the {@code outcome} column. */
  public enum Outcome {
    COMMITTED,
    REJECTED,
    VALIDATED
  }

  /**
   * A gated write, or a run of {@code validate_checks}.
   *
   * @param snapshotId the committed or validated snapshot; null if there is none
   */
  public record Event(
      TableName tableName, String operation, Outcome outcome, @Nullable Long snapshotId) {}

  private ResultsTable() {}

  /** Returns the result of a built-in finding, whose name is {@code code:column.path}. */
  public static CheckResult toResult(Finding finding, CheckResult.Status status, long rowCount) {
    String checkName = finding.code() + (finding.path() == null ? "" : ":" + finding.path());
    return new CheckResult(
        checkName,
        finding.code().toString(),
        status,
        rowCount,
        finding.badRows(),
        Map.of(),
        finding.message(),
        Map.of());
  }

  /**
   * Appends a row per result, if {@code properties} or the session names a results table. Logs any
   * failure and never throws, because the write that it describes may have been committed.
   */
  public static void appendResults(
      SparkSession spark, Map<String, String> properties, Event event, List<CheckResult> results) {
    if (IS_APPENDING.get() || results.isEmpty()) {
      return;
    }
    IS_APPENDING.set(true);
    try {
      Optional<String> resultsTableName =
          findResultsTableName(spark, properties, event.tableName());
      if (resultsTableName.isPresent()) {
        appendRows(resultsTableName.get(), createRows(spark, event, results));
      }
    } catch (Exception e) {
      LOG.warn(
          "Cannot append the {} check results of {} on {} to the results table: {}",
          results.size(),
          event.operation(),
          event.tableName(),
          e instanceof AnalysisException ? e.getMessage() : SparkErrors.getName(e));
    } finally {
      IS_APPENDING.remove();
    }
  }

  /** Returns the recorded rows of {@code tableName}; none if it has no results table. */
  static Dataset<Row> readResults(
      SparkSession spark, Map<String, String> properties, TableName tableName) {
    return findResultsTableName(spark, properties, tableName)
        .filter(spark.catalog()::tableExists)
        .map(name ->
            spark.table(name).where(functions.col("table_name").equalTo(tableName.toString())))
        .orElseGet(() -> spark.createDataFrame(List.<Row>of(), SCHEMA));
  }

  private static Optional<String> findResultsTableName(
      SparkSession spark, Map<String, String> properties, TableName tableName) {
    boolean isProperty = properties.containsKey(Settings.RESULTS_TABLE.tableKey());
    return Settings.RESULTS_TABLE
        .getValue(spark.sessionState().conf(), properties)
        .map(name -> resolveTableName(name, isProperty ? tableName : null));
  }

  /**
   * A name in a table's property is relative to that table, if {@code owningTable} is qualified.
   */
  private static String resolveTableName(String name, @Nullable TableName owningTable) {
    List<String> parts =
        ScalaInterop.toList(CatalystSqlParser$.MODULE$.parseMultipartIdentifier(name));
    return (owningTable == null || owningTable.isPath()
            ? new TableName(parts)
            : owningTable.resolveSibling(parts))
        .toString();
  }

  private static Dataset<Row> createRows(
      SparkSession spark, Event event, List<CheckResult> results) {
    Object[] eventValues = {
      Instant.now(),
      event.tableName().toString(),
      event.operation(),
      event.outcome().name().toLowerCase(Locale.ROOT),
      event.snapshotId(),
      spark.sparkContext().applicationId()
    };
    List<Row> rows = new ArrayList<>();
    for (CheckResult result : results) {
      Object[] resultValues = ScalaInterop.toList(result.toRow().toSeq()).toArray();
      rows.add(RowFactory.create(ArrayUtils.addAll(eventValues, resultValues)));
    }
    return spark.createDataFrame(rows, SCHEMA).coalesce(1);
  }

  private static void appendRows(String tableName, Dataset<Row> rows) throws Exception {
    SparkSession spark = rows.sparkSession();
    if (!spark.catalog().tableExists(tableName)) {
      try {
        // Without a provider, Spark 3.5 creates a Hive table. An Iceberg catalog takes it as the
        // file format.
        rows.limit(0)
            .writeTo(tableName)
            .using(spark.sessionState().conf().defaultDataSourceName())
            .create();
      } catch (Exception e) {
        // A concurrent writer may have created it; catalogs report that in different ways.
        if (!spark.catalog().tableExists(tableName)) {
          throw e;
        }
      }
    }
    // insertInto matches by position, and is the one API for both V1 and V2 tables.
    List<String> columnNames = List.of(SCHEMA.fieldNames());
    List<String> tableColumns = List.of(spark.table(tableName).columns());
    if (!tableColumns.containsAll(columnNames)) {
      throw AnalysisErrors.of(tableName + " does not have all of the columns " + columnNames);
    }
    Column[] columns =
        tableColumns.stream()
            .map(columnName ->
                columnNames.contains(columnName) ? functions.col(columnName) : functions.lit(null))
            .toArray(Column[]::new);
    rows.select(columns).write().insertInto(tableName);
  }
}
