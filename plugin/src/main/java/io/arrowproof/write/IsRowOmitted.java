package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Whether the writer would quarantine or reject the struct {@code row} as an inserted row. */
public final class IsRowOmitted extends JavaExpression implements CodegenFallback {
  private final Expression row;
  private final WriteRowValidator rowValidator;
  private transient WriteRowValidator.@Nullable TaskValidator taskValidator;

  public IsRowOmitted(Expression row, WriteRowValidator rowValidator) {
    this.row = row;
    this.rowValidator = rowValidator;
  }

  @Override
  public Object eval(InternalRow input) {
    if (taskValidator == null) {
      taskValidator = rowValidator.createTaskValidator();
    }
    List<Finding> findings =
        taskValidator.validateRow((InternalRow) row.eval(input), RowOrigin.INSERTED);
    return !findings.isEmpty()
        && taskValidator.applyPolicy(findings, RowOrigin.INSERTED)
            != WriteRowValidator.Disposition.WRITE;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of(row));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(row, rowValidator);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new IsRowOmitted(children.get(0), rowValidator);
  }

  @Override
  public String toString() {
    return "is_row_omitted(" + row + ")";
  }
}
