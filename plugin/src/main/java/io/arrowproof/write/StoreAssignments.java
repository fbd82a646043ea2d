package io.arrowproof.write;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.checks.OnFailure;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInTableInsert;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Option;

/**
 * Rewrites the conversions that Spark adds between a query and a table, so that a null for a
 * required field or a decimal overflow reaches the writer instead of failing the task.
 */
final class StoreAssignments {
  private final StructType widenedType;
  private final boolean quarantinesNulls;
  private final boolean quarantinesOverflows;

  /**
   * The rewritten values of one row.
   *
   * @param values have the table's physical types; null where a decimal overflowed
   * @param widenedRow null unless a decimal overflowed
   */
  record RelaxedRow(List<Expression> values, Expression widenedRow) {}

  StoreAssignments(PlannedWrite plan) {
    this.widenedType = WidenedTypes.widenType(plan.rowType());
    this.quarantinesNulls = isAlwaysQuarantined(Code.NULL_IN_REQUIRED, plan);
    this.quarantinesOverflows = isAlwaysQuarantined(Code.DECIMAL_PRECISION, plan);
  }

  static boolean canThrowOnInvalidValue(Expression value) {
    return value.exists(node -> node instanceof AssertNotNull || getDecimalCast(node) != null);
  }

  /** Returns the {@code widenedRow} of a row without an overflow. */
  Expression getNullWidenedRow() {
    return new Literal(null, widenedType);
  }

  /** Rewrites {@code values}, which has an element for each field of the row type. */
  RelaxedRow relaxAssignments(List<Expression> values) {
    List<Expression> relaxedValues = new ArrayList<>();
    List<Expression> widenedFields = new ArrayList<>();
    List<Expression> overflowConditions = new ArrayList<>();
    for (Expression strictValue : values) {
      Expression value = quarantinesNulls ? removeNullAssertions(strictValue, 1) : strictValue;
      Expression widenedValue = value;
      if (quarantinesOverflows && value.exists(node -> getDecimalCast(node) != null)) {
        widenedValue =
            value.transformUp(ScalaInterop.toPartialFunction(StoreAssignments::widenDecimalCast));
        Cast cast = getDecimalCast(value);
        value =
            cast == null ? new TryEval(value) : createCast(cast, cast.dataType(), EvalMode.TRY());
        // The widened value rethrows any error other than the overflow.
        overflowConditions.add(new And(new IsNull(value), new IsNotNull(widenedValue)));
      }
      StructField field = widenedType.fields()[relaxedValues.size()];
      relaxedValues.add(value);
      widenedFields.add(Literal.create(field.name(), DataTypes.StringType));
      widenedFields.add(
          new Cast(widenedValue, field.dataType(), Option.apply("UTC"), EvalMode.ANSI()));
    }
    Expression widenedStruct = new CreateNamedStruct(ScalaInterop.toSeq(widenedFields));
    return new RelaxedRow(
        relaxedValues,
        overflowConditions.stream()
            .reduce(Or::new)
            .<Expression>map(overflow -> new If(overflow, widenedStruct, getNullWidenedRow()))
            .orElse(getNullWidenedRow()));
  }

  /** {@code depth} is the length of the column path of the field that {@code value} produces. */
  private static Expression removeNullAssertions(Expression value, int depth) {
    if (value instanceof AssertNotNull assertion) {
      return removeNullAssertions(assertion.child(), depth);
    }
    boolean isStruct = value instanceof CreateNamedStruct;
    int childDepth = isStruct || value instanceof LambdaFunction ? depth + 1 : depth;
    Expression result = value.mapChildren(child -> removeNullAssertions(child, childDepth));
    if (!isStruct) {
      return result;
    }
    // Spark rebuilds a required struct field by field, which would turn null into a struct of
    // nulls.
    Option<Expression> source =
        value.find(node ->
            node instanceof AssertNotNull assertion
                && assertion.dataType() instanceof StructType
                && assertion.walkedTypePath().size() == depth);
    return source.isEmpty()
        ? result
        : createNullOrValue(new IsNull(removeNullAssertions(source.get(), depth)), result);
  }

  private static Expression widenDecimalCast(Expression node) {
    Cast cast = getDecimalCast(node);
    if (cast != null) {
      return createCast(
          cast, WidenedTypes.widenType((DecimalType) cast.dataType()), EvalMode.ANSI());
    }
    // The null branch of a rebuilt struct must have the new type of the other branch.
    if (node instanceof If branch
        && branch.trueValue() instanceof Literal literal
        && literal.value() == null) {
      return createNullOrValue(branch.predicate(), branch.falseValue());
    }
    return node;
  }

  private static Expression createNullOrValue(Expression isNull, Expression value) {
    return new If(isNull, new Literal(null, value.dataType()), value);
  }

  private static Cast createCast(Cast original, DataType type, Enumeration.Value evalMode) {
    return new Cast(original.child(), type, original.timeZoneId(), evalMode);
  }

  private static @Nullable Cast getDecimalCast(Expression node) {
    return node instanceof CheckOverflowInTableInsert check
            && check.child() instanceof Cast cast
            && cast.dataType() instanceof DecimalType
        ? cast
        : null;
  }

  /** Spark's check must remain wherever the writer would accept the value. */
  private static boolean isAlwaysQuarantined(Code code, PlannedWrite plan) {
    WritePolicy policy = plan.policy();
    return policy.onFailure() == OnFailure.QUARANTINE
        && policy.level().compareTo(Level.FULL) >= 0
        && SchemaPaths.listLeafPaths(ColumnPath.ROOT, plan.rowType(), type -> true).stream()
            .noneMatch(path -> policy.ignored().isIgnored(code, path));
  }
}
