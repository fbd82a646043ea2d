package io.arrowproof.sql.functions;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.compat.GeneratedCode;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.RowFindingCollector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** {@code arrow_findings(columns)} and {@code arrow_findings_at(level, columns)}. */
public final class ArrowFindings extends RowFunction {
  private static final StructType FINDING_TYPE =
      new StructType()
          .add("code", DataTypes.StringType, false)
          .add("column_path", DataTypes.StringType, false)
          .add("message", DataTypes.StringType, false);
  static final ArrayType RESULT_TYPE = new ArrayType(FINDING_TYPE, false);

  private static final ArrayData EMPTY_RESULT = UnsafeArrayData.fromPrimitiveArray(new long[0]);
  private static final Map<UTF8String, Code> CODES_BY_NAME =
      Arrays.stream(Code.values())
          .collect(Collectors.toMap(code -> UTF8String.fromString(code.toString()), code -> code));

  public ArrowFindings(scala.collection.Seq<Expression> columns, ValidationSpec spec) {
    super(columns, spec);
  }

  /** Converts the collected findings to the function's result. Called by generated code. */
  public static ArrayData toArray(RowFindingCollector collector) {
    List<Finding> findings = collector.toList();
    if (findings.isEmpty()) {
      return EMPTY_RESULT;
    }
    Object[] rows = new Object[findings.size()];
    for (int i = 0; i < rows.length; i++) {
      Finding finding = findings.get(i);
      rows[i] =
          new GenericInternalRow(
              new Object[] {
                UTF8String.fromString(finding.code().toString()),
                UTF8String.fromString(finding.columnPath()),
                UTF8String.fromString(finding.message())
              });
    }
    return new GenericArrayData(rows);
  }

  /** Returns the element of {@code result} at {@code index}, with a row count of 1. */
  static FindingCount readFinding(ArrayData result, int index) {
    InternalRow row = result.getStruct(index, FINDING_TYPE.size());
    Code code = Objects.requireNonNull(CODES_BY_NAME.get(row.getUTF8String(0)));
    return new FindingCount(code, row.getString(1), 1, row.getString(2));
  }

  @Override
  RowFunction copyWith(List<Expression> newColumns, ValidationSpec newSpec) {
    return new ArrowFindings(ScalaInterop.toSeq(newColumns), newSpec);
  }

  @Override
  Literal getValidResult() {
    return new Literal(EMPTY_RESULT, RESULT_TYPE);
  }

  @Override
  public DataType dataType() {
    return RESULT_TYPE;
  }

  @Override
  public Object eval(InternalRow input) {
    RowFindingCollector collector = new RowFindingCollector();
    testRow(input, collector);
    return toArray(collector);
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    String collector = ctx.freshName("collector");
    String code =
        String.join(
            "\n",
            "%1$s %2$s = new %1$s();".formatted(RowFindingCollector.class.getName(), collector),
            generateTests(ctx, collector, "if (!%s) { " + collector + ".startColumn(); }"),
            "ArrayData %s = %s.toArray(%s);"
                .formatted(ev.value(), getClass().getName(), collector));
    return GeneratedCode.of(code, FalseLiteral$.MODULE$, ev.value());
  }

  @Override
  public String prettyName() {
    return getSpec().level() == Level.FULL ? "arrow_findings" : "arrow_findings_at";
  }

  @Override
  public String sql() {
    Level level = getSpec().level();
    return level == Level.FULL
        ? formatCall(prettyName())
        : formatCall(prettyName(), level.toString());
  }
}
