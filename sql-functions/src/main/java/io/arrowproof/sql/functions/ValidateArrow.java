package io.arrowproof.sql.functions;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.JavaAggregate;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** The aggregate {@code validate_arrow}, which counts the {@link ArrowFindings} of each row. */
public final class ValidateArrow extends JavaAggregate<ValidationAggregateBuffer> {
  private final Expression rowFindings;
  private final boolean hasExplicitColumns;

  /** Maps the unquoted text of a path, which stored streaming state may have, to its text. */
  private final Map<String, String> quotedPaths;

  private final int mutableOffset;
  private final int inputOffset;

  public ValidateArrow(
      Expression rowFindings,
      boolean hasExplicitColumns,
      Map<String, String> quotedPaths,
      int mutableOffset,
      int inputOffset) {
    this.rowFindings = rowFindings;
    this.hasExplicitColumns = hasExplicitColumns;
    this.quotedPaths = quotedPaths;
    this.mutableOffset = mutableOffset;
    this.inputOffset = inputOffset;
  }

  static ValidateArrow of(Expression rowFindings) {
    return new ValidateArrow(rowFindings, rowFindings instanceof ArrowFindings, Map.of(), 0, 0);
  }

  /** Returns a copy that can read streaming state whose paths have no backticks. */
  ValidateArrow withQuotedPaths(ValidationSpec spec) {
    List<ColumnPath> paths = spec.listAllPaths();
    Map<String, String> newQuotedPaths = new HashMap<>();
    paths.forEach(path -> newQuotedPaths.put(String.join(".", path.getNames()), path.toString()));
    paths.forEach(path -> newQuotedPaths.remove(path.toString()));
    return new ValidateArrow(
        rowFindings, hasExplicitColumns, newQuotedPaths, mutableOffset, inputOffset);
  }

  Expression getRowFindings() {
    return rowFindings;
  }

  @Override
  public ValidationAggregateBuffer createAggregationBuffer() {
    return new ValidationAggregateBuffer();
  }

  @Override
  public ValidationAggregateBuffer update(ValidationAggregateBuffer buffer, InternalRow input) {
    // PIVOT passes null for the rows that belong to its other columns.
    if (rowFindings.eval(input) instanceof ArrayData findings) {
      buffer.addRow(findings);
    }
    return buffer;
  }

  @Override
  public ValidationAggregateBuffer merge(
      ValidationAggregateBuffer buffer, ValidationAggregateBuffer otherBuffer) {
    buffer.mergeBuffer(otherBuffer);
    return buffer;
  }

  @Override
  public Object eval(ValidationAggregateBuffer buffer) {
    return buffer.toReport();
  }

  /** Returns the result for empty input, which correlated subqueries require. */
  @Override
  public Option<Literal> defaultResult() {
    return Option.apply(
        new Literal(
            new ValidationAggregateBuffer().toReport(), ValidationAggregateBuffer.REPORT_TYPE));
  }

  @Override
  public byte[] serialize(ValidationAggregateBuffer buffer) {
    return buffer.toBytes();
  }

  @Override
  public ValidationAggregateBuffer deserialize(byte[] bytes) {
    return ValidationAggregateBuffer.fromBytes(bytes, quotedPaths);
  }

  @Override
  public DataType dataType() {
    return ValidationAggregateBuffer.REPORT_TYPE;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public int mutableAggBufferOffset() {
    return mutableOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new ValidateArrow(rowFindings, hasExplicitColumns, quotedPaths, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new ValidateArrow(rowFindings, hasExplicitColumns, quotedPaths, mutableOffset, offset);
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of(rowFindings));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(rowFindings, hasExplicitColumns, quotedPaths, mutableOffset, inputOffset);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new ValidateArrow(
        children.get(0), hasExplicitColumns, quotedPaths, mutableOffset, inputOffset);
  }

  @Override
  public String prettyName() {
    return "validate_arrow";
  }

  /** Returns the call with its original arguments, for the default column name. */
  @Override
  public String sql(boolean isDistinct) {
    if (!(rowFindings instanceof ArrowFindings findings)) {
      return super.sql(isDistinct);
    }
    String level = findings.getSpec().level().toString();
    return hasExplicitColumns
        ? findings.formatCall(prettyName(), level)
        : prettyName() + "(" + level + ")";
  }

  @Override
  public String toAggString(boolean isDistinct) {
    return prettyName() + "(" + rowFindings + ")";
  }
}
