package io.arrowproof.sql.functions;

import io.arrowproof.sql.compat.GeneratedCode;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.RowFindingCollector;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code is_valid_arrow(columns)}. */
public final class IsValidArrow extends RowFunction {
  public IsValidArrow(scala.collection.Seq<Expression> columns, ValidationSpec spec) {
    super(columns, spec);
  }

  @Override
  RowFunction copyWith(List<Expression> newColumns, ValidationSpec newSpec) {
    return new IsValidArrow(ScalaInterop.toSeq(newColumns), newSpec);
  }

  @Override
  Literal getValidResult() {
    return new Literal(true, dataType());
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public Object eval(InternalRow input) {
    return testRow(input, null);
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    // A field, because the code for a wide row is split across several methods.
    String valid = ctx.addMutableState("boolean", "valid", name -> "", false, true);
    String collector = ctx.freshName("nullCollector");
    String code =
        String.join(
            "\n",
            valid + " = true;",
            RowFindingCollector.class.getName() + " " + collector + " = null;",
            generateTests(ctx, collector, valid + " = " + valid + " && %s;"),
            "boolean " + ev.value() + " = " + valid + ";");
    return GeneratedCode.of(code, FalseLiteral$.MODULE$, ev.value());
  }

  @Override
  public String prettyName() {
    return "is_valid_arrow";
  }
}
