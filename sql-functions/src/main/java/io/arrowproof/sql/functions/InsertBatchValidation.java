package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Physical rule that validates each batch of a columnar file scan with the fast path, so that a row
 * function runs only on the rows of batches that fail it.
 */
final class InsertBatchValidation {
  private InsertBatchValidation() {}

  static SparkPlan rewritePlan(SparkPlan plan) {
    return plan.transformUp(ScalaInterop.toPartialFunction(InsertBatchValidation::rewriteNode));
  }

  private static SparkPlan rewriteNode(SparkPlan node) {
    SparkPlan scan = findColumnarScan(node);
    if (scan == null) {
      return node;
    }
    Attribute batchValidAttribute =
        new AttributeReference(
            "_batch_is_valid",
            DataTypes.BooleanType,
            false,
            Metadata.empty(),
            NamedExpression.newExprId(),
            ScalaInterop.toSeq(List.of()));
    List<Expression> rowFunctions = new ArrayList<>();
    SparkPlan rewritten =
        node.transformExpressionsUp(
            ScalaInterop.toPartialFunction(expression -> {
              if (expression instanceof RowFunction rowFunction
                  && BoundColumnValidator.canBind(scan, rowFunction)) {
                rowFunctions.add(rowFunction);
                return new If(batchValidAttribute, rowFunction.getValidResult(), rowFunction);
              }
              return expression;
            }));
    if (rowFunctions.isEmpty()) {
      return node;
    }
    SparkPlan batchValidation =
        new ValidateBatchesExec(ScalaInterop.toSeq(rowFunctions), batchValidAttribute, scan);
    SparkPlan result =
        replaceChild(
            rewritten,
            propagateAttribute(batchValidAttribute, node.children().head(), batchValidation));
    return node instanceof FilterExec
        ? new ProjectExec(ScalaInterop.toSeq(ScalaInterop.<Attribute>toList(node.output())), result)
        : result;
  }

  /** Returns the columnar scan below {@code node}, if only filters and projections are between. */
  private static @Nullable SparkPlan findColumnarScan(SparkPlan node) {
    if (!(node instanceof FilterExec || node instanceof ProjectExec)) {
      return null;
    }
    SparkPlan child = node.children().head();
    if (child instanceof ColumnarToRowExec columnarToRow) {
      SparkPlan source = columnarToRow.child();
      return source instanceof FileSourceScanExec || source instanceof ValidateBatchesExec
          ? source
          : null;
    }
    return findColumnarScan(child);
  }

  /** Replaces the scan with {@code batchValidation}, and adds its result to each projection. */
  private static SparkPlan propagateAttribute(
      Attribute batchValidAttribute, SparkPlan node, SparkPlan batchValidation) {
    if (node instanceof ColumnarToRowExec) {
      return replaceChild(node, batchValidation);
    }
    SparkPlan child =
        propagateAttribute(batchValidAttribute, node.children().head(), batchValidation);
    if (!(node instanceof ProjectExec project)) {
      return replaceChild(node, child);
    }
    List<NamedExpression> columns = ScalaInterop.toList(project.projectList());
    columns.add(batchValidAttribute);
    SparkPlan extendedProject = new ProjectExec(ScalaInterop.toSeq(columns), child);
    extendedProject.copyTagsFrom(project);
    return extendedProject;
  }

  private static SparkPlan replaceChild(SparkPlan node, SparkPlan child) {
    return node.withNewChildren(ScalaInterop.toSeq(List.of(child)));
  }
}
