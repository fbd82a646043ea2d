package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Compiles row conditions to expressions that are bound to one row schema. */
final class RowCheckCompiler {
  private final String tableName;
  private final ExpressionResolver resolver;

  /** For each column of the row, and each of the table that the row lacks, its bound value. */
  private final Map<ExprId, Expression> valuesById = new HashMap<>();

  RowCheckCompiler(
      SparkSession spark, String tableName, StructType tableSchema, StructType rowSchema) {
    this.tableName = tableName;
    MissingFields missingFields = new MissingFields(tableSchema);
    List<Attribute> attributes = new ArrayList<>();
    for (StructField field : rowSchema.asNullable().fields()) {
      Expression value = new BoundReference(attributes.size(), field.dataType(), true);
      attributes.add(
          addColumn(
              field,
              missingFields.visitType(ColumnPath.of(field.name()), field.dataType()).apply(value)));
    }
    for (StructField field : missingFields.findMissingFields(ColumnPath.ROOT, rowSchema)) {
      attributes.add(addColumn(field, new Literal(null, field.dataType().asNullable())));
    }
    this.resolver = new ExpressionResolver(spark, attributes);
  }

  private Attribute addColumn(StructField field, Expression value) {
    Attribute attribute =
        DataTypeUtils.toAttribute(
            new StructField(field.name(), value.dataType(), true, field.metadata()));
    valuesById.put(attribute.exprId(), value);
    return attribute;
  }

  /** The analyzer's cost is mostly per plan, so checks with equal settings share one plan. */
  List<CompiledCheck> compileChecks(List<CheckConstraint> checks) {
    if (checks.stream().map(CheckConstraint::settings).distinct().count() == 1) {
      try {
        return checks.get(0).settings().callWithSettings(() -> compileBatch(checks));
      } catch (Exception e) {
        // Compiling each check separately identifies the invalid one.
      }
    }
    return checks.stream().map(this::compileCheck).toList();
  }

  private CompiledCheck compileCheck(CheckConstraint check) {
    return InvalidCheckException.translateErrors(
        tableName,
        check.name(),
        () -> check.settings().callWithSettings(() -> compileBatch(List.of(check)).get(0)));
  }

  private List<CompiledCheck> compileBatch(List<CheckConstraint> checks) {
    List<Expression> conditions =
        resolver
            .resolveScalars(checks.stream().map(RowCheckCompiler::parseCondition).toList())
            .filter(resolved -> resolved.stream().allMatch(RowCheckCompiler::isBoolean))
            .orElseThrow(() ->
                new IllegalArgumentException(
                    "expected a boolean condition on one row; use ASSERT for aggregates"));
    return IntStream.range(0, checks.size())
        .mapToObj(index -> compileResolvedCondition(checks.get(index), conditions.get(index)))
        .toList();
  }

  private CompiledCheck compileResolvedCondition(CheckConstraint check, Expression resolved) {
    ExpressionAllowlist.validateResolvedExpression(resolved);
    Expression evaluable = resolver.replaceUnevaluable(resolved);
    ExpressionAllowlist.rejectClockCasts(evaluable);
    List<String> columns =
        ScalaInterop.<Attribute>toList(resolved.references().toSeq()).stream()
            .map(Attribute::name)
            .distinct()
            .toList();
    return new CompiledCheck(
        check, bindReferences(resolver.optimizeExpression(evaluable)), columns);
  }

  private static Expression parseCondition(CheckConstraint check) {
    String sql = ((CheckBody.Condition) check.body()).sql();
    ExpressionAllowlist.rejectClockLiterals(sql);
    return CheckParser.parseExpression(sql);
  }

  private static boolean isBoolean(Expression expression) {
    return expression.dataType() instanceof BooleanType;
  }

  private Expression bindReferences(Expression node) {
    return node instanceof Attribute column
        ? Objects.requireNonNull(valuesById.get(column.exprId()))
        : node.mapChildren(this::bindReferences);
  }
}
