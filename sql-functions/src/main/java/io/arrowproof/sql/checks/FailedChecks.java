package io.arrowproof.sql.checks;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.compat.GeneratedCode;
import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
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
import org.jspecify.annotations.Nullable;

/**
 * The names of the row conditions that a row violates, as {@code array<string>}. It calls the
 * gate's {@link RowCheckEvaluator}, so the query's optimizer and settings cannot change the result.
 * Public only so that Catalyst can copy it and generated code can call it.
 */
public final class FailedChecks extends JavaExpression {
  private static final ArrayData NO_NAMES = new GenericArrayData(new Object[0]);

  /** A struct of the columns that {@code checks} was compiled for. */
  private final Expression row;

  private final RowChecks checks;
  private transient @Nullable RowCheckEvaluator evaluator;

  public FailedChecks(Expression row, RowChecks checks) {
    this.row = row;
    this.checks = checks;
  }

  /** Compiles the row conditions among {@code checks} for the columns that they reference. */
  static Expression compileConditions(
      InputRows input, String tableName, List<CheckConstraint> checks) {
    SparkSession spark = input.getSpark();
    StructType schema = input.getSchema();
    List<String> names = RowChecks.compileChecks(spark, tableName, checks, schema).getColumnNames();
    if (checks.stream().noneMatch(check -> check.body() instanceof CheckBody.Condition)) {
      return new Literal(NO_NAMES, new ArrayType(DataTypes.StringType, false));
    }
    List<Attribute> columns =
        input.getAttributes().stream().filter(column -> names.contains(column.name())).toList();
    Expression row = CreateStruct.apply(ScalaInterop.toSeq(columns));
    return new FailedChecks(
        row, RowChecks.compileChecks(spark, tableName, checks, (StructType) row.dataType()));
  }

  public ArrayData evaluate(InternalRow values) {
    if (evaluator == null) {
      evaluator = checks.createEvaluator();
    }
    List<Finding> violations = evaluator.findViolations(values);
    if (violations.isEmpty()) {
      return NO_NAMES;
    }
    return new GenericArrayData(
        violations.stream().map(finding -> UTF8String.fromString(finding.checkName())).toArray());
  }

  @Override
  public Object eval(InternalRow input) {
    return evaluate((InternalRow) row.eval(input));
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    ExprCode values = row.genCode(ctx);
    String self = ctx.addReferenceObj("failedChecks", this, FailedChecks.class.getName());
    String code =
        "%s\nArrayData %s = %s.evaluate(%s);"
            .formatted(values.code(), ev.value(), self, values.value());
    return GeneratedCode.of(code, FalseLiteral$.MODULE$, ev.value());
  }

  /** The evaluator is not thread-safe. */
  @Override
  public boolean stateful() {
    return true;
  }

  @Override
  public DataType dataType() {
    return new ArrayType(DataTypes.StringType, false);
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
    return List.of(row, checks);
  }

  @Override
  protected Expression withChildren(List<Expression> children) {
    return new FailedChecks(children.get(0), checks);
  }

  @Override
  public String prettyName() {
    return "failed_checks";
  }
}
