package io.arrowproof.sql.functions;

import static java.util.stream.Collectors.joining;

import io.arrowproof.sql.compat.JavaExpression;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.rows.CatalystRowValidator;
import io.arrowproof.sql.rows.CatalystValueValidator;
import io.arrowproof.sql.rows.FieldValidator;
import io.arrowproof.sql.rows.RowFindingCollector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A function that validates its arguments in each row, interpreted or in generated code. */
abstract class RowFunction extends JavaExpression {
  private final scala.collection.immutable.List<Expression> children;
  private final List<Expression> columns;
  private final ValidationSpec spec;
  private transient @Nullable CatalystRowValidator rowValidator;

  RowFunction(scala.collection.Seq<Expression> columns, ValidationSpec spec) {
    this.columns = ScalaInterop.toList(columns);
    this.children = ScalaInterop.toSeq(this.columns);
    this.spec = spec;
  }

  abstract RowFunction copyWith(List<Expression> newColumns, ValidationSpec newSpec);

  /** Returns the result for a valid row. */
  abstract Literal getValidResult();

  /**
   * Returns a copy without the arguments that have no validator, so that the scan can skip those
   * columns. Call it after analysis, which changes nullability for outer joins and grouping sets.
   */
  final RowFunction pruneColumns() {
    ValidationSpec currentSpec = spec.withCurrentTypes(columns);
    List<Integer> validatedOrdinals =
        List.copyOf(currentSpec.compileValidator().getColumnValidators().keySet());
    return copyWith(
        validatedOrdinals.stream().map(columns::get).toList(),
        currentSpec.selectColumns(validatedOrdinals));
  }

  final ValidationSpec getSpec() {
    return spec;
  }

  /** Validates the arguments in {@code input}, as {@link CatalystValueValidator#testValue} does. */
  final boolean testRow(InternalRow input, @Nullable RowFindingCollector collector) {
    boolean valid = true;
    for (Map.Entry<Integer, FieldValidator> entry :
        getRowValidator().getColumnValidators().entrySet()) {
      if (collector != null) {
        collector.startColumn();
      }
      Expression column = columns.get(entry.getKey());
      // BoundReference.eval relies on the declared nullability and precision.
      valid &=
          column instanceof BoundReference reference
              ? entry.getValue().testValueAt(input, reference.ordinal(), collector)
              : entry.getValue().testValue(column.eval(input), collector);
    }
    return valid;
  }

  /**
   * Generates one statement for each column. Separate call sites are monomorphic, so the JIT
   * compiler can inline the validators.
   *
   * @param collector the name of a nullable variable of type {@link RowFindingCollector}
   * @param statementTemplate the code for one column, with {@code %s} for its boolean result
   */
  final String generateTests(CodegenContext ctx, String collector, String statementTemplate) {
    List<String> tests = new ArrayList<>();
    for (Map.Entry<Integer, FieldValidator> entry :
        getRowValidator().getColumnValidators().entrySet()) {
      Expression column = columns.get(entry.getKey());
      tests.add(generateTest(ctx, column, entry.getValue(), collector, statementTemplate));
    }
    return ctx.splitExpressionsWithCurrentInputs(
        ScalaInterop.toSeq(tests),
        prettyName(),
        ScalaInterop.toSeq(List.of(new Tuple2<>(RowFindingCollector.class.getName(), collector))),
        "void",
        body -> body,
        calls -> calls.mkString("", ";\n", ";"));
  }

  private static String generateTest(
      CodegenContext ctx,
      Expression column,
      FieldValidator validator,
      String collector,
      String statementTemplate) {
    String validatorReference =
        ctx.addReferenceObj("fieldValidator", validator, FieldValidator.class.getName());
    if (column instanceof BoundReference reference && ctx.currentVars() == null) {
      return statementTemplate.formatted(
          validatorReference
              + ".testValueAt("
              + ctx.INPUT_ROW()
              + ", "
              + reference.ordinal()
              + ", "
              + collector
              + ")");
    }
    ExprCode value = column.genCode(ctx);
    String nullBranch =
        validator.nullCode() == null ? "true" : validatorReference + ".testNull(" + collector + ")";
    String nonNullBranch = "true";
    if (validator.valueValidator() != null) {
      String valueValidatorReference =
          ctx.addReferenceObj(
              "valueValidator", validator.valueValidator(), CatalystValueValidator.class.getName());
      nonNullBranch =
          valueValidatorReference + ".testValue(" + value.value() + ", " + collector + ")";
    }
    return value.code()
        + "\n"
        + statementTemplate.formatted(
            "(" + value.isNull() + " ? " + nullBranch + " : " + nonNullBranch + ")");
  }

  /** Formats the call for the default column name. */
  final String formatCall(String name, String... leadingArguments) {
    return Stream.concat(Stream.of(leadingArguments), columns.stream().map(Expression::sql))
        .collect(joining(", ", name + "(", ")"));
  }

  final CatalystRowValidator getRowValidator() {
    if (rowValidator == null) {
      rowValidator = spec.compileValidator();
    }
    return rowValidator;
  }

  @Override
  public final scala.collection.immutable.List<Expression> children() {
    return children;
  }

  @Override
  public final boolean nullable() {
    return false;
  }

  @Override
  public final List<?> getConstructorArguments() {
    return List.of(children, spec);
  }

  @Override
  protected final Expression withChildren(List<Expression> newColumns) {
    return copyWith(newColumns, spec);
  }

  @Override
  public final String toString() {
    return prettyName() + children.mkString("(", ", ", ")");
  }
}
