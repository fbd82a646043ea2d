package io.arrowproof.sql.functions;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/**
 * Placeholder for the input of {@code validate_arrow(level)} until {@link ExpandColumns} resolves
 * the columns. It is unresolved so that Spark's window and grouping set rules run afterwards.
 */
public final class UnresolvedAllColumns extends JavaExpression {
  private final Level level;
  private final Ignored ignored;

  public UnresolvedAllColumns(Level level, Ignored ignored) {
    this.level = level;
    this.ignored = ignored;
  }

  ArrowFindings bindColumns(List<Expression> columns) {
    return new ArrowFindings(
        ScalaInterop.toSeq(columns), ValidationSpec.of(columns, level, ignored));
  }

  @Override
  public boolean resolved() {
    return false;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return ArrowFindings.RESULT_TYPE;
  }

  @Override
  public Object eval(InternalRow input) {
    throw createUnresolvedError();
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    throw createUnresolvedError();
  }

  private static IllegalStateException createUnresolvedError() {
    return new IllegalStateException("The columns of validate_arrow are unresolved");
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of());
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(level, ignored);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return this;
  }
}
