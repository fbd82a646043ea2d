package io.arrowproof.sql.functions;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.GeneratedCode;
import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** {@code repair_utf8(value, charset)}. */
public final class RepairUtf8 extends JavaExpression {
  private final Expression value;
  private final ColumnPath path;
  private final String charset;
  private transient @Nullable UnaryOperator<Object> repairFunction;

  public RepairUtf8(Expression value, ColumnPath path, String charset) {
    this.value = value;
    this.path = path;
    this.charset = charset;
  }

  /** Repairs a non-null value. Called by generated code. */
  public Object repairValue(Object nonNullValue) {
    if (repairFunction == null) {
      repairFunction =
          new Utf8RepairCompiler(new StringRepairer(Charset.forName(charset)))
              .visitType(path, dataType());
    }
    return repairFunction.apply(nonNullValue);
  }

  @Override
  public @Nullable Object eval(InternalRow input) {
    Object original = value.eval(input);
    return original == null ? null : repairValue(original);
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    ExprCode valueCode = value.genCode(ctx);
    if (CodeGenerator.isPrimitiveType(dataType())) {
      return GeneratedCode.of(valueCode.code().toString(), valueCode.isNull(), valueCode.value());
    }
    String code =
        """
        %1$s
        boolean %2$s = %3$s;
        %4$s %5$s = null;
        if (!%2$s) { %5$s = (%4$s) %6$s.repairValue(%7$s); }
        """
            .formatted(
                valueCode.code(),
                ev.isNull(),
                valueCode.isNull(),
                CodeGenerator.javaType(dataType()),
                ev.value(),
                ctx.addReferenceObj("repair", this, getClass().getName()),
                valueCode.value());
    return GeneratedCode.of(code, ev.isNull(), ev.value());
  }

  @Override
  public DataType dataType() {
    return value.dataType();
  }

  @Override
  public boolean nullable() {
    return value.nullable();
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return ScalaInterop.toSeq(List.of(value));
  }

  @Override
  public List<?> getConstructorArguments() {
    return List.of(value, path, charset);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new RepairUtf8(children.get(0), path, charset);
  }

  @Override
  public String prettyName() {
    return "repair_utf8";
  }

  @Override
  public String sql() {
    return prettyName() + "(" + value.sql() + ", " + charset + ")";
  }
}
