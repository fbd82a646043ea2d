package io.arrowproof.write;

import io.arrowproof.sql.compat.ScalaInterop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Appends the annotations of {@link WriterRowLayout} to the optimized query of a write. */
final class RowAnnotator {
  private static final String ORIGIN_COLUMN = "__arrowproof_origin";
  private static final String WIDENED_ROW_COLUMN = "__arrowproof_widened_row";

  private final PlannedWrite plan;
  private final WriteRowValidator validator;

  RowAnnotator(PlannedWrite plan, WriteRowValidator validator) {
    this.plan = plan;
    this.validator = validator;
  }

  /** Returns empty if the writer needs no annotations. */
  Optional<LogicalPlan> annotateQuery() {
    if (!plan.isQuarantining() && !plan.requiresRowOrigins()) {
      return Optional.empty();
    }
    LogicalPlan query = plan.target().query();
    if (plan.target().kind() == WriteTarget.Kind.APPEND
        && !query.exists(MergeRows.class::isInstance)) {
      return Optional.ofNullable(annotateAppend(query));
    }
    LogicalPlan annotatedQuery = annotateRowLevel(query);
    if (annotatedQuery == null) {
      throw new IllegalStateException(
          "Table %s: a check was set after this write was analyzed.%s Run the write again"
              .formatted(plan.getTableName(), FindingFormatter.NOTHING_COMMITTED));
    }
    return Optional.of(annotatedQuery);
  }

  /** The store assignments are the projection below the write's distribution and ordering. */
  private @Nullable LogicalPlan annotateAppend(LogicalPlan node) {
    if (node instanceof Sort
        || node instanceof RebalancePartitions
        || node instanceof RepartitionByExpression) {
      LogicalPlan child = annotateAppend(node.children().head());
      return child == null ? null : propagateAnnotations(node, 0, child);
    }
    if (!(node instanceof Project project) || !project.exists(RowOriginMarker.class::isInstance)) {
      return null;
    }
    List<NamedExpression> columns = ScalaInterop.toList(project.projectList());
    StoreAssignments assignments = new StoreAssignments(plan);
    StoreAssignments.RelaxedRow row =
        assignments.relaxAssignments(
            columns.stream()
                .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
                .toList());
    for (int index = 0; index < columns.size(); index++) {
      if (columns.get(index) instanceof Alias alias) {
        columns.set(
            index,
            (Alias) alias.withNewChildren(ScalaInterop.toSeq(List.of(row.values().get(index)))));
      }
    }
    columns.add(createAlias(RowOrigin.INSERTED.toLiteral(), ORIGIN_COLUMN));
    columns.add(createAlias(row.widenedRow(), WIDENED_ROW_COLUMN));
    return new Project(ScalaInterop.toSeq(columns), project.child());
  }

  /** Returns null if the origin of the rows of {@code node} is unknown. */
  private @Nullable LogicalPlan annotateRowLevel(LogicalPlan node) {
    Expression nullWidenedRow = new Literal(null, WidenedTypes.widenType(plan.rowType()));
    if (node instanceof MergeRows merge) {
      return new MergeAnnotator(plan, validator, merge)
          .annotateMerge(
              createAlias(RowOrigin.COPIED.toLiteral(), ORIGIN_COLUMN).toAttribute(),
              createAlias(nullWidenedRow, WIDENED_ROW_COLUMN).toAttribute());
    }
    if (node instanceof RowOriginMarker marker) {
      List<NamedExpression> columns = ScalaInterop.toList(marker.output());
      columns.add(createAlias(marker.getOrigin(), ORIGIN_COLUMN));
      columns.add(createAlias(nullWidenedRow, WIDENED_ROW_COLUMN));
      return new Project(ScalaInterop.toSeq(columns), marker.getChild());
    }
    List<LogicalPlan> children = ScalaInterop.toList(node.children());
    if (node instanceof Union) {
      children.replaceAll(this::annotateRowLevel);
      return children.contains(null) ? null : node.withNewChildren(ScalaInterop.toSeq(children));
    }
    for (int index = 0; index < children.size(); index++) {
      LogicalPlan child = annotateRowLevel(children.get(index));
      if (child != null) {
        return propagateAnnotations(node, index, child);
      }
    }
    return null;
  }

  /** Replaces a child of {@code node}, and appends that child's annotations to the output. */
  private static LogicalPlan propagateAnnotations(
      LogicalPlan node, int childIndex, LogicalPlan annotatedChild) {
    List<Attribute> childOutput = ScalaInterop.toList(annotatedChild.output());
    List<Attribute> annotations = childOutput.subList(childOutput.size() - 2, childOutput.size());
    List<LogicalPlan> children = ScalaInterop.toList(node.children());
    children.set(childIndex, annotatedChild);

    // Required columns may have become nullable.
    Map<ExprId, Expression> attributesById = new HashMap<>();
    childOutput.forEach(attribute -> attributesById.put(attribute.exprId(), attribute));
    LogicalPlan updatedNode =
        node.withNewChildren(ScalaInterop.toSeq(children))
            .transformExpressionsUp(
                ScalaInterop.toPartialFunction(expression ->
                    expression instanceof AttributeReference reference
                        ? attributesById.getOrDefault(reference.exprId(), reference)
                        : expression));

    if (updatedNode instanceof Project project) {
      List<NamedExpression> columns = ScalaInterop.toList(project.projectList());
      columns.addAll(annotations);
      return new Project(ScalaInterop.toSeq(columns), annotatedChild);
    }
    List<NamedExpression> columns = ScalaInterop.toList(updatedNode.output());
    if (columns.get(columns.size() - 1).equals(annotations.get(1))) {
      return updatedNode;
    }
    // A join or a Python UDF has appended its own columns.
    columns.removeAll(annotations);
    columns.addAll(annotations);
    return new Project(ScalaInterop.toSeq(columns), updatedNode);
  }

  private static Alias createAlias(Expression value, String name) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        ScalaInterop.toSeq(List.of()),
        Option.empty(),
        ScalaInterop.toSeq(List.of()));
  }
}
