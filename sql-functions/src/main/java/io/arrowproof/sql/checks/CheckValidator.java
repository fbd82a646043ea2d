package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SparkErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** Evaluates checks on a Dataset, for {@code validate_checks}, DDL and commits alike. */
public final class CheckValidator {
  /** The column that {@link #addFailedChecks} appends. */
  public static final String FAILED_CHECKS = "failed_checks";

  private final CheckContext context;
  private final String tableName;

  public CheckValidator(CheckContext context) {
    this.context = context;
    this.tableName = context.tableName().toString();
  }

  /**
   * Resolves {@code checks} against a table with this schema, and reads no rows.
   *
   * @return the names of the top-level columns that the checks read
   * @throws InvalidCheckException for the first check that does not resolve
   */
  public List<String> resolveColumns(
      SparkSession spark, StructType schema, List<CheckConstraint> checks) {
    Set<String> names =
        new LinkedHashSet<>(
            RowChecks.compileChecks(spark, tableName, checks, schema).getColumnNames());
    for (CheckConstraint check : checks) {
      if (!isCondition(check)) {
        Dataset<Row> emptyTable = spark.createDataFrame(List.<Row>of(), schema);
        new CheckValidator(context.withSelfRows(List.of(emptyTable)))
            .resolveCheck(new InputRows(emptyTable), check).getInputs().stream()
                .flatMap(
                    input -> ScalaInterop.<Attribute>toList(input.references().toSeq()).stream())
                .forEach(attribute -> names.add(attribute.name()));
      }
    }
    return List.copyOf(names);
  }

  /**
   * Returns a result for each check, in order; status {@code ERROR} if it cannot be evaluated. Row
   * conditions share a scan with the assertions, or else with the unique keys, which share one too.
   */
  public List<CheckResult> validateChecks(Dataset<Row> rows, List<CheckConstraint> checks) {
    InputRows input = new InputRows(rows);
    Map<String, CheckResult> results = new HashMap<>();
    List<CheckConstraint> conditions = new ArrayList<>();
    Map<CheckConstraint, ResolvedCheck> resolvedChecks = new LinkedHashMap<>();
    boolean allConditionsCompile = allConditionsCompile(input, checks);
    for (CheckConstraint check : checks) {
      try {
        if (!isCondition(check)) {
          resolvedChecks.put(check, resolveCheck(input, check));
          continue;
        }
        if (!allConditionsCompile) {
          RowChecks.compileChecks(input.getSpark(), tableName, List.of(check), input.getSchema());
        }
        conditions.add(check);
      } catch (InvalidCheckException e) {
        results.put(check.name(), createErrorResult(check, e));
      }
    }
    List<CheckConstraint> keys = selectChecks(resolvedChecks, ResolvedKey.class);
    List<CheckConstraint> aggregatedChecks = selectChecks(resolvedChecks, ResolvedAssertion.class);
    (aggregatedChecks.isEmpty() && !keys.isEmpty() ? keys : aggregatedChecks).addAll(conditions);
    List<List<CheckConstraint>> scans = new ArrayList<>(List.of(aggregatedChecks, keys));
    selectChecks(resolvedChecks, ResolvedForeignKey.class).forEach(key -> scans.add(List.of(key)));
    for (List<CheckConstraint> scan : scans) {
      executeScanWithFallback(input, scan, resolvedChecks)
          .forEach(result -> results.put(result.checkName(), result));
    }
    return checks.stream().map(check -> Objects.requireNonNull(results.get(check.name()))).toList();
  }

  /**
   * Validates a unique or primary key for one write. The failed rows are those of {@code tableRows}
   * whose key occurs twice there and also occurs in {@code newRows}, and for a primary key the rows
   * of {@code newRows} with a null part.
   *
   * @param tableRows the table after the write; it may omit rows that cannot have a new key. Its
   *     key columns must have the same types as in {@code newRows}
   * @param newRowCount the number of {@code newRows}, to which an allowance applies
   * @param tableRowCount an estimate of the number of {@code tableRows}, which selects the
   *     algorithm
   */
  public CheckResult validateNewKeys(
      Dataset<Row> newRows,
      long newRowCount,
      Dataset<Row> tableRows,
      long tableRowCount,
      CheckConstraint check) {
    try {
      long failedRowCount =
          KeyScan.countNewViolations(
              new InputRows(newRows), newRowCount, new InputRows(tableRows), tableRowCount, check);
      return CheckResult.ofCounts(check, context.defaultAction(), newRowCount, failedRowCount);
    } catch (Exception e) {
      SparkErrors.rethrowIfCancelled(e);
      return createErrorResult(check, e);
    }
  }

  /**
   * Appends {@link #FAILED_CHECKS}: the sorted names of the conditions and keys that each row
   * violates. Allowances do not apply, and no row violates an assertion. Runs no job.
   *
   * @throws InvalidCheckException for the first check that does not resolve
   */
  public Dataset<Row> addFailedChecks(Dataset<Row> rows, List<CheckConstraint> checks) {
    InputRows input = new InputRows(rows);
    int columnCount = input.getAttributes().size();
    List<Expression> expressions = new ArrayList<>(input.getAttributes());
    expressions.add(FailedChecks.compileConditions(input, tableName, checks));
    Map<CheckConstraint, ResolvedCheck> keys = new LinkedHashMap<>();
    for (CheckConstraint check : checks) {
      ResolvedCheck resolved = isCondition(check) ? null : resolveCheck(input, check);
      if (resolved instanceof ResolvedKey || resolved instanceof ResolvedForeignKey) {
        keys.put(check, resolved);
        expressions.addAll(resolved.getInputs());
      }
    }
    Dataset<Row> result = input.selectExpressions(expressions);
    Column failedNames = InputRows.getColumn(columnCount);
    int firstPartIndex = columnCount + 1;
    for (Map.Entry<CheckConstraint, ResolvedCheck> entry : keys.entrySet()) {
      List<Column> parts =
          InputRows.getColumns(firstPartIndex, entry.getValue().getInputs().size());
      String flagColumnName = "violated_" + firstPartIndex;
      result =
          entry.getValue() instanceof ResolvedForeignKey foreignKey
              ? foreignKey.addViolationColumn(result, parts, flagColumnName)
              : result.withColumn(flagColumnName, violatesKey(entry.getKey(), parts));
      Column name = functions.array(functions.lit(entry.getKey().name()));
      failedNames =
          functions.concat(
              failedNames,
              functions.slice(name, functions.lit(1), functions.col(flagColumnName).cast("int")));
      firstPartIndex += parts.size();
    }
    List<Column> output = new ArrayList<>();
    for (String name : rows.columns()) {
      output.add(InputRows.getColumn(output.size()).as(name));
    }
    output.add(functions.sort_array(failedNames).as(FAILED_CHECKS));
    return result.select(output.toArray(Column[]::new));
  }

  private static Column violatesKey(CheckConstraint check, List<Column> parts) {
    Column keyCount =
        functions.count(functions.lit(1)).over(Window.partitionBy(parts.toArray(Column[]::new)));
    return functions
        .when(ResolvedKey.isComplete(parts), keyCount.gt(1))
        .otherwise(KeyScan.isPrimary(check));
  }

  private ResolvedCheck resolveCheck(InputRows input, CheckConstraint check) {
    return InvalidCheckException.translateErrors(
        tableName,
        check.name(),
        () -> {
          if (check.body() instanceof CheckBody.ForeignKey key) {
            return ResolvedForeignKey.resolveForeignKey(input, key, check.settings(), context);
          }
          if (check.body() instanceof CheckBody.UniqueKey key) {
            return ResolvedKey.resolveKey(input, key.columns(), check.settings());
          }
          String sql = ((CheckBody.Assertion) check.body()).sql();
          return check
              .settings()
              .callWithSettings(
                  new AssertionCompiler(input, sql, check.settings())::compileAssertion);
        });
  }

  private boolean allConditionsCompile(InputRows input, List<CheckConstraint> checks) {
    try {
      RowChecks.compileChecks(input.getSpark(), tableName, checks, input.getSchema());
      return true;
    } catch (InvalidCheckException e) {
      return false;
    }
  }

  /** If a shared scan fails, retries each of {@code checks} separately to isolate the error. */
  private List<CheckResult> executeScanWithFallback(
      InputRows input, List<CheckConstraint> checks, Map<CheckConstraint, ResolvedCheck> resolved) {
    try {
      return checks.isEmpty() ? List.of() : executeScan(input, checks, resolved);
    } catch (Exception e) {
      SparkErrors.rethrowIfCancelled(e);
      return checks.size() == 1
          ? List.of(createErrorResult(checks.get(0), e))
          : checks.stream()
              .flatMap(check -> executeScanWithFallback(input, List.of(check), resolved).stream())
              .toList();
    }
  }

  private List<CheckResult> executeScan(
      InputRows input, List<CheckConstraint> checks, Map<CheckConstraint, ResolvedCheck> resolved) {
    Map<CheckConstraint, ResolvedKey> keys = new LinkedHashMap<>();
    Map<CheckConstraint, ResolvedAssertion> assertions = new LinkedHashMap<>();
    for (CheckConstraint check : checks) {
      ResolvedCheck resolvedCheck = resolved.get(check);
      if (resolvedCheck instanceof ResolvedForeignKey foreignKey) {
        return List.of(foreignKey.evaluateForeignKey(input, check, context));
      } else if (resolvedCheck instanceof ResolvedKey key) {
        keys.put(check, key);
      } else if (resolvedCheck instanceof ResolvedAssertion assertion) {
        assertions.put(check, assertion);
      }
    }
    List<CheckConstraint> conditions = checks.stream().filter(CheckValidator::isCondition).toList();
    Expression failedChecks = FailedChecks.compileConditions(input, tableName, conditions);
    return keys.isEmpty()
        ? AggregateScan.evaluateChecks(input, context, assertions, conditions, failedChecks)
        : KeyScan.executeScan(input, context, keys, conditions, failedChecks);
  }

  private static List<CheckConstraint> selectChecks(
      Map<CheckConstraint, ResolvedCheck> resolvedChecks, Class<? extends ResolvedCheck> type) {
    return resolvedChecks.keySet().stream()
        .filter(check -> type.isInstance(resolvedChecks.get(check)))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static boolean isCondition(CheckConstraint check) {
    return check.body() instanceof CheckBody.Condition;
  }

  static CheckResult createErrorResult(CheckConstraint check, Exception error) {
    // Spark's runtime errors quote cells, so only their class and condition are reported.
    String message =
        error instanceof InvalidCheckException invalidCheck
            ? invalidCheck.getReason()
            : "the evaluation threw " + SparkErrors.getName(error);
    return CheckResult.ofUnevaluated(
        check.name(), check.definition(), CheckResult.Status.ERROR, message);
  }
}
