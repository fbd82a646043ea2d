package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase;

/**
 * Marks the scans and projections below a validation function as nullable. Otherwise Spark's
 * generated code omits the null check of a required field and reads a null as 0.
 *
 * <p>This is a physical rule, because a modified logical plan would no longer match its cache entry
 * or the schema of its target table.
 */
@SuppressWarnings("ReferenceEquality") // A scan's equals ignores its output.
final class RelaxScanNullability extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    return relaxNode(plan, false);
  }

  private static SparkPlan relaxNode(SparkPlan node, boolean hasValidatingAncestor) {
    boolean isValidationInput =
        hasValidatingAncestor
            || node.expressions()
                .exists(expression -> expression.exists(RowFunction.class::isInstance));
    SparkPlan result = relaxChildren(node, isValidationInput);
    if (isValidationInput && isScan(node)) {
      return mapColumns(
          node,
          column -> column.withNullability(true).withDataType(column.dataType().asNullable()));
    }
    return isValidationInput && (node instanceof ProjectExec || node instanceof FilterExec)
        ? propagateInputTypes(result)
        : result;
  }

  private static SparkPlan relaxChildren(SparkPlan node, boolean hasValidatingAncestor) {
    List<SparkPlan> children = new ArrayList<>();
    boolean changed = false;
    for (SparkPlan child : ScalaInterop.<SparkPlan>toList(node.children())) {
      SparkPlan relaxed = relaxNode(child, hasValidatingAncestor);
      changed |= relaxed != child;
      children.add(relaxed);
    }
    if (!changed) {
      return node;
    }
    SparkPlan copy =
        node.withNewChildrenInternal(ScalaInterop.<SparkPlan>toSeq(children).toIndexedSeq());
    copy.copyTagsFrom(node);
    return copy;
  }

  /** Excludes Spark's V1 file scans, whose columns are always nullable. */
  private static boolean isScan(SparkPlan node) {
    return node instanceof DataSourceV2ScanExecBase
        || node instanceof RowDataSourceScanExec
        || node instanceof RDDScanExec
        || node instanceof LocalTableScanExec
        || node instanceof InMemoryTableScanExec;
  }

  private static SparkPlan propagateInputTypes(SparkPlan node) {
    Map<ExprId, Attribute> inputById = new HashMap<>();
    for (Attribute column : ScalaInterop.<Attribute>toList(node.children().head().output())) {
      inputById.put(column.exprId(), column);
    }
    return mapColumns(
        node,
        column -> {
          Attribute source = inputById.getOrDefault(column.exprId(), column);
          return column
              .withNullability(column.nullable() || source.nullable())
              .withDataType(source.dataType());
        });
  }

  private static SparkPlan mapColumns(
      SparkPlan node, UnaryOperator<AttributeReference> transformation) {
    return node.transformExpressionsUp(
        ScalaInterop.toPartialFunction(expression ->
            expression instanceof AttributeReference column
                ? transformation.apply(column)
                : expression));
  }
}
