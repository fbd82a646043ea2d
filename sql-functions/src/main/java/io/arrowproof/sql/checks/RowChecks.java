package io.arrowproof.sql.checks;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** The row conditions among a table's checks, compiled for rows of one schema. */
public record RowChecks(List<CompiledCheck> checks) implements Serializable {
  public static final RowChecks NONE = new RowChecks(List.of());

  /** Compiles for rows that have the table's schema. */
  public static RowChecks compileChecks(
      SparkSession spark, String tableName, List<CheckConstraint> checks, StructType schema) {
    return compileChecks(spark, tableName, checks, schema, schema);
  }

  /**
   * Compiles the checks whose body is a {@link CheckBody.Condition}. A column or field of {@code
   * tableSchema} that {@code rowSchema} lacks evaluates to null.
   *
   * @throws InvalidCheckException for the first check that is forbidden or does not resolve
   */
  public static RowChecks compileChecks(
      SparkSession spark,
      String tableName,
      List<CheckConstraint> checks,
      StructType tableSchema,
      StructType rowSchema) {
    List<CheckConstraint> conditions =
        checks.stream().filter(check -> check.body() instanceof CheckBody.Condition).toList();
    if (conditions.isEmpty()) {
      return NONE;
    }
    return new RowChecks(
        new RowCheckCompiler(spark, tableName, tableSchema, rowSchema).compileChecks(conditions));
  }

  public boolean isEmpty() {
    return checks.isEmpty();
  }

  /** The names of the top-level columns that any check references. */
  public List<String> getColumnNames() {
    return checks.stream().flatMap(check -> check.columns().stream()).distinct().toList();
  }

  /** Returns the check names, which query plans display. */
  @Override
  public String toString() {
    return checks.stream().map(check -> check.constraint().name()).toList().toString();
  }

  /** Generates code, so call it in the task. */
  public RowCheckEvaluator createEvaluator() {
    return new RowCheckEvaluator(checks);
  }
}
