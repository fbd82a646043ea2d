package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/**
 * Evaluates an aggregate's argument under a check's settings, because some expressions read {@code
 * SQLConf} in the task. Public only so that Catalyst can copy it.
 */
public final class ScopedEvaluation extends JavaExpression implements CodegenFallback {
  private final Expression child;
  private final CheckSettings settings;

  public ScopedEvaluation(Expression child, CheckSettings settings) {
    this.child = child;
    this.settings = settings;
  }

  @Override
  public Object eval(InternalRow input) {
    return settings.callWithSettings(() -> child.eval(input));
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    return CodegenFallback.super.doGenCode(ctx, ev);
  }

  @Override
  public DataType dataType() {
    return child.dataType();
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of(child));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(child, settings);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new ScopedEvaluation(children.get(0), settings);
  }
}
