package io.arrowproof.write;

import io.arrowproof.config.Settings;
import io.arrowproof.sql.checks.CheckBody;
import io.arrowproof.sql.checks.CheckConstraint;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.checks.RowChecks;
import io.arrowproof.sql.rows.CatalystRowValidator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * A write with its policy read and its checks compiled. Creating one has no side effects, because
 * EXPLAIN also plans a write.
 *
 * @param rowType the layout of the rows, with the table's names and nullability
 * @param checks all checks that apply to this write
 */
public record PlannedWrite(
    SparkSession spark,
    WriteTarget target,
    Sink sink,
    WritePolicy policy,
    StructType rowType,
    List<CheckConstraint> checks) {

  /** Returns empty if validation is disabled. */
  static Optional<PlannedWrite> of(SparkSession spark, WriteTarget target, Sink sink) {
    String tableName = sink.getName().toString();
    SQLConf conf = spark.sessionState().conf();
    WritePolicy policy = WritePolicy.of(tableName, sink.getProperties(), conf);
    if (policy.isDisabled()) {
      return Optional.empty();
    }
    StructType rowType = SchemaAlignment.alignWithTable(target.getRowSchema(), sink.getSchema());
    List<CheckConstraint> checks =
        target.kind() == WriteTarget.Kind.COMPACTION
            ? List.of()
            : policy.parseChecks(sink.getName(), conf);
    return Optional.of(new PlannedWrite(spark, target, sink, policy, rowType, checks));
  }

  public String getTableName() {
    return sink.getName().toString();
  }

  /** Whether this write sends invalid rows to the quarantine table. */
  public boolean isQuarantining() {
    WriteTarget.Kind kind = target.kind();
    return (kind == WriteTarget.Kind.APPEND || kind == WriteTarget.Kind.MERGE)
        && (policy.onFailure() == OnFailure.QUARANTINE
            || checks.stream().anyMatch(check -> check.onViolation() == OnFailure.QUARANTINE));
  }

  /** Whether the results of this write are appended to a results table. */
  public boolean recordsResults() {
    return target.kind() != WriteTarget.Kind.COMPACTION
        && Settings.RESULTS_TABLE
            .getValue(spark.sessionState().conf(), sink.getProperties())
            .isPresent();
  }

  /** Whether the writer receives both new and copied rows, and a check distinguishes them. */
  boolean requiresRowOrigins() {
    return target.isCopyOnWrite()
        && target.kind() != WriteTarget.Kind.DELETE
        && checks.stream()
            .anyMatch(
                check -> check.isForNewRows() || !(check.body() instanceof CheckBody.Condition));
  }

  WriteRowValidator compileRowValidator() {
    return new WriteRowValidator(
        CatalystRowValidator.of(rowType, policy.level(), policy.ignored()),
        RowChecks.compileChecks(spark, getTableName(), checks, sink.getSchema(), rowType),
        policy.onFailure());
  }
}
