package io.arrowproof;

import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/**
 * Wraps the status literal so that the output column is named after the function, not the value.
 */
public final class StatusExpression extends JavaExpression {
  private final Expression value;

  public StatusExpression(Expression value) {
    this.value = value;
  }

  @Override
  public Object eval(InternalRow input) {
    return value.eval(input);
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    return value.genCode(ctx);
  }

  @Override
  public DataType dataType() {
    return value.dataType();
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public boolean foldable() {
    return true;
  }

  @Override
  public String sql() {
    return "arrowproof_status()";
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of(value));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(value);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new StatusExpression(children.get(0));
  }
}
