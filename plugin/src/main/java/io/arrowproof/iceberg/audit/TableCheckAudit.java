package io.arrowproof.iceberg.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.iceberg.compat.IcebergTableNames;
import io.arrowproof.sql.audit.JavaSerialization;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.checks.CheckValidator;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkReadOptions;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Evaluates the checks that span files: keys, foreign keys and assertions on the table. */
final class TableCheckAudit {
  private TableCheckAudit() {}

  /** Adds a result for the table's location if {@code snapshot} violates one of these checks. */
  static JavaRDD<AuditedFile> addResult(
      SparkSession spark,
      JavaRDD<AuditedFile> fileResults,
      SparkTable sparkTable,
      @Nullable Snapshot snapshot,
      List<CheckDefinition> definitions) {
    Table table = sparkTable.table();
    List<CheckConstraint> checks =
        definitions.stream()
            .map(
                definition -> definition.parseConstraint(table.name(), spark.sessionState().conf()))
            .filter(TableCheckAudit::spansFiles)
            .toList();
    List<Finding> findings =
        snapshot == null || checks.isEmpty()
            ? List.of()
            : findViolations(spark, sparkTable, snapshot, checks);
    if (findings.isEmpty()) {
      return fileResults;
    }
    AuditedFile result =
        new AuditedFile(table.location(), null, new FileReport(null, null, findings, null, null));
    return fileResults.union(
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(JavaSerialization.serializeValue(result)), 1)
            .map(JavaSerialization::deserializeValue));
  }

  private static boolean spansFiles(CheckConstraint check) {
    return check.body() instanceof CheckBody.Assertion assertion
        ? !assertion.isPerWrite()
        : !(check.body() instanceof CheckBody.Condition);
  }

  private static List<Finding> findViolations(
      SparkSession spark, SparkTable sparkTable, Snapshot snapshot, List<CheckConstraint> checks) {
    TableName tableName = IcebergTableNames.resolveTableName(spark, sparkTable.table());
    Dataset<Row> rows;
    try {
      rows = readSnapshot(spark, sparkTable, tableName, snapshot);
    } catch (UnsupportedOperationException e) {
      String message =
          "the keys and assertions were not evaluated, because Spark has no type for a column";
      return List.of(Finding.of(Code.UNSUPPORTED, message));
    }
    CheckContext context =
        CheckContext.forTable(tableName, OnFailure.FAIL).withSelfRows(List.of(rows));
    List<CheckResult> results = new CheckValidator(context).validateChecks(rows, checks);
    List<Finding> findings = new ArrayList<>();
    for (int index = 0; index < checks.size(); index++) {
      CheckResult result = results.get(index);
      if (result.status() == CheckResult.Status.ERROR) {
        String message = "check " + result.checkName() + " was not evaluated: " + result.message();
        findings.add(Finding.of(Code.IO_ERROR, message).withCheckName(result.checkName()));
      } else if (result.status() == CheckResult.Status.FAILED
          || result.status() == CheckResult.Status.WARNED) {
        findings.add(checks.get(index).createFinding(result.failedRowCount()));
      }
    }
    return findings;
  }

  /** Time travel reads with the snapshot's schema, so only a non-default snapshot uses it. */
  private static Dataset<Row> readSnapshot(
      SparkSession spark, SparkTable sparkTable, TableName tableName, Snapshot snapshot) {
    if (snapshot.equals(AuditableIcebergTable.getScanSnapshot(sparkTable))) {
      return Datasets.ofPlan(
          spark, DataSourceV2Relation.create(sparkTable, Option.empty(), Option.empty()));
    }
    return spark
        .read()
        .format("iceberg")
        .option(SparkReadOptions.VERSION_AS_OF, snapshot.snapshotId())
        .load(tableName.isPath() ? tableName.parts().get(0) : tableName.toString());
  }
}
