package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.CompiledCheck;
import io.arrowproof.sql.checks.RowChecks;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.CatalystRowValidator;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Determines whether a rejected row-level write failed on values that the table already contained.
 * It runs the command's own scan again, which reads only the files that the command read.
 */
final class PreexistingViolationScan {
  private static final Logger LOG = LoggerFactory.getLogger(PreexistingViolationScan.class);

  private PreexistingViolationScan() {}

  /** Returns the elements of {@code writeFindings} that the scanned rows also have. */
  static List<Finding> findPreexistingViolations(List<Finding> writeFindings, PlannedWrite plan) {
    if (plan.target().kind() == WriteTarget.Kind.COMPACTION) {
      return writeFindings;
    }
    for (LogicalPlan leaf : ScalaInterop.toList(plan.target().query().collectLeaves())) {
      if (leaf instanceof DataSourceV2ScanRelation scan
          && scan.relation().table() instanceof RowLevelOperationTable) {
        try {
          List<Finding> scanFindings = validateScan(scan, plan).getFindings();
          return writeFindings.stream()
              .filter(finding ->
                  scanFindings.stream()
                      .anyMatch(scanFinding ->
                          WriteValidationResult.isSameViolation(scanFinding, finding)))
              .toList();
        } catch (Exception e) {
          // This exception must not replace the rejection.
          LOG.warn("Cannot scan {} for preexisting violations", plan.getTableName(), e);
        }
      }
    }
    return List.of();
  }

  private static WriteValidationResult validateScan(
      DataSourceV2ScanRelation scan, PlannedWrite plan) {
    StructType rowType = SchemaAlignment.alignWithTable(scan.schema(), plan.sink().getSchema());
    // Merge-on-read does not read the columns that it overwrites.
    List<CheckConstraint> checks =
        plan.compileRowValidator().rowChecks().checks().stream()
            .filter(check -> List.of(rowType.fieldNames()).containsAll(check.columns()))
            .map(CompiledCheck::constraint)
            .toList();
    WriteRowValidator rowValidator =
        new WriteRowValidator(
            CatalystRowValidator.of(rowType, plan.policy().level(), plan.policy().ignored()),
            RowChecks.compileChecks(plan.spark(), plan.getTableName(), checks, rowType),
            plan.policy().onFailure());
    return plan.spark()
        .sessionState()
        .executePlan(scan, CommandExecutionMode.SKIP())
        .toRdd()
        .toJavaRDD()
        .mapPartitions(rows -> {
          WriteRowValidator.TaskValidator validator = rowValidator.createTaskValidator();
          rows.forEachRemaining(row -> {
            List<Finding> findings = validator.validateRow(row, RowOrigin.COPIED);
            if (!findings.isEmpty()) {
              validator.applyPolicy(findings, RowOrigin.COPIED);
            }
          });
          return List.of(validator.getResult()).iterator();
        })
        .fold(new WriteValidationResult(), WriteValidationResult::mergeResult);
  }
}
