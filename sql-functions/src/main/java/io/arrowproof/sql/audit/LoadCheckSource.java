package io.arrowproof.sql.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckValidator;
import io.arrowproof.sql.checks.InvalidCheckException;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.SparkErrors;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Adds to the results of {@code files} the violations of the row conditions, keys and foreign keys
 * of the {@code like_table}. The files together count as one write: keys are compared across them,
 * and an allowance applies to their total.
 *
 * @param table the current rows of the {@code like_table}
 */
record LoadCheckSource(
    AuditSource files, TableName tableName, Dataset<Row> table, Map<String, String> properties)
    implements AuditSource {

  /** The counts of one file. */
  private static final class FileCounts {
    long rowCount;
    final Map<String, Long> failedRowCountsByCheck = new HashMap<>();
  }

  @Override
  public JavaRDD<AuditedFile> auditFiles(SparkSession spark, AuditOptions options) {
    JavaRDD<AuditedFile> results = files.auditFiles(spark, options);
    if (!options.level().includes(Level.FULL)) {
      return results;
    }
    List<CheckConstraint> checks =
        CheckProperties.parseChecks(tableName.toString(), properties, spark.sessionState().conf())
            .stream()
            .filter(check -> !(check.body() instanceof CheckBody.Assertion))
            .toList();
    if (checks.isEmpty()) {
      return results;
    }
    List<AuditedFile> auditedFiles =
        results.map(JavaSerialization::serializeValue).collect().stream()
            .map(JavaSerialization::<AuditedFile>deserializeValue)
            .toList();
    Map<String, List<Finding>> findings = findViolations(spark, auditedFiles, checks);
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(
            auditedFiles.stream()
                .map(file -> file.withFindings(findings.getOrDefault(file.location(), List.of())))
                .map(JavaSerialization::serializeValue)
                .toList())
        .map(JavaSerialization::deserializeValue);
  }

  /** Returns the additional findings by file location. */
  private Map<String, List<Finding>> findViolations(
      SparkSession spark, List<AuditedFile> auditedFiles, List<CheckConstraint> checks) {
    List<AuditedFile> readableFiles =
        auditedFiles.stream().filter(LoadCheckSource::isReadable).toList();
    Map<String, FileCounts> countsByLocation = Map.of();
    boolean areAllRowsCounted = false;
    String failureReason = "Spark cannot read the rows of this file";
    // An invalid value can fail Spark's reader, which must not discard the results of valid files.
    for (List<AuditedFile> attemptFiles :
        List.of(readableFiles, readableFiles.stream().filter(LoadCheckSource::isValid).toList())) {
      try {
        countsByLocation = countViolations(spark, attemptFiles, checks);
        areAllRowsCounted = !countsByLocation.containsKey(null);
        break;
      } catch (InvalidCheckException e) {
        throw e;
      } catch (Exception e) {
        SparkErrors.rethrowIfCancelled(e);
        failureReason = "reading the files with Spark threw " + SparkErrors.getName(e);
      }
    }
    Map<String, List<Finding>> findings = createFindings(countsByLocation, checks);
    for (AuditedFile file : auditedFiles) {
      long rowCount = countsByLocation.getOrDefault(file.location(), new FileCounts()).rowCount;
      // The row count of a CSV or JSON file is its line count.
      boolean isEvaluated =
          file.report().readOptions() != null
              ? areAllRowsCounted
              : Objects.equals(file.report().rowCount(), rowCount);
      if (isValid(file) && !isEvaluated) {
        String message = "the checks of " + tableName + " were not evaluated: " + failureReason;
        findings.put(file.location(), List.of(Finding.of(Code.UNSUPPORTED, message)));
      }
    }
    return findings;
  }

  private Map<String, FileCounts> countViolations(
      SparkSession spark, List<AuditedFile> readableFiles, List<CheckConstraint> checks) {
    CheckContext context = CheckContext.forTable(tableName, OnFailure.FAIL);
    Set<String> columnNames =
        new HashSet<>(new CheckValidator(context).resolveColumns(spark, table.schema(), checks));
    checks.stream()
        .map(CheckConstraint::body)
        .flatMap(body ->
            body instanceof CheckBody.ForeignKey key && context.isSelfReference(key)
                ? key.parentColumns().stream()
                : Stream.empty())
        .forEach(path -> columnNames.add(path.getNames().get(0)));
    StructType schema =
        new StructType(
            Stream.of(table.schema().asNullable().fields())
                .filter(field -> columnNames.stream().anyMatch(field.name()::equalsIgnoreCase))
                .toArray(StructField[]::new));
    Optional<Dataset<Row>> rows =
        LoadFileReader.readFiles(spark, readableFiles, table.schema(), schema);
    Map<String, FileCounts> countsByLocation = new HashMap<>();
    if (rows.isEmpty()) {
      return countsByLocation;
    }
    Dataset<Row> groups =
        new CheckValidator(context.withSelfRows(List.of(table, rows.get())))
            .addFailedChecks(rows.get(), checks)
            .groupBy(LoadFileReader.LOCATION_COLUMN, CheckValidator.FAILED_CHECKS)
            .count();
    for (Row group : groups.collectAsList()) {
      FileCounts fileCounts =
          countsByLocation.computeIfAbsent(group.getString(0), location -> new FileCounts());
      fileCounts.rowCount += group.getLong(2);
      group
          .<String>getList(1)
          .forEach(checkName ->
              fileCounts.failedRowCountsByCheck.merge(checkName, group.getLong(2), Long::sum));
    }
    return countsByLocation;
  }

  private static Map<String, List<Finding>> createFindings(
      Map<String, FileCounts> countsByLocation, List<CheckConstraint> checks) {
    long rowCount = countsByLocation.values().stream().mapToLong(file -> file.rowCount).sum();
    Map<String, List<Finding>> findings = new HashMap<>();
    for (CheckConstraint check : checks) {
      long totalFailedRowCount =
          countsByLocation.values().stream()
              .mapToLong(file -> file.failedRowCountsByCheck.getOrDefault(check.name(), 0L))
              .sum();
      countsByLocation.forEach((location, file) -> {
        Long failedRowCount = file.failedRowCountsByCheck.get(check.name());
        if (failedRowCount != null && !check.isAllowed(totalFailedRowCount, rowCount)) {
          findings
              .computeIfAbsent(location, unusedLocation -> new ArrayList<>())
              .add(check.createFinding(failedRowCount));
        }
      });
    }
    return findings;
  }

  private static boolean isValid(AuditedFile file) {
    return file.report().findings().isEmpty();
  }

  private static boolean isReadable(AuditedFile file) {
    return file.report().findings().stream()
        .allMatch(finding -> finding.code().kind() == Code.Kind.VALUE);
  }
}
