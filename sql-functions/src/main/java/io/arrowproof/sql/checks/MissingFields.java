package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.TransformKeys;
import org.apache.spark.sql.catalyst.expressions.TransformValues;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Computes, for the type of a written value, the conversion that appends a null for each field of
 * the table that the value lacks. A schema-merging write may omit fields at any depth.
 */
final class MissingFields implements SparkTypeVisitor<UnaryOperator<Expression>> {
  private static final UnaryOperator<Expression> UNCHANGED = value -> value;

  private final StructType tableSchema;

  MissingFields(StructType tableSchema) {
    this.tableSchema = tableSchema;
  }

  /** Returns the fields of the table's struct at {@code path} that {@code type} lacks. */
  List<StructField> findMissingFields(ColumnPath path, StructType type) {
    DataType tableType = tableSchema;
    for (String name : path.getNames()) {
      tableType = findChildType(tableType, name);
    }
    return tableType instanceof StructType struct
        ? Stream.of(struct.fields())
            .filter(field -> findChildType(type, field.name()) == null)
            .toList()
        : List.of();
  }

  @Override
  public UnaryOperator<Expression> visitStruct(
      ColumnPath path, StructType type, List<UnaryOperator<Expression>> fieldResults) {
    List<StructField> missingFields = findMissingFields(path, type);
    if (missingFields.isEmpty() && fieldResults.stream().allMatch(UNCHANGED::equals)) {
      return UNCHANGED;
    }
    return value -> {
      List<Expression> namesAndValues = new ArrayList<>();
      for (int index = 0; index < type.size(); index++) {
        namesAndValues.add(Literal.create(type.fields()[index].name(), DataTypes.StringType));
        namesAndValues.add(
            fieldResults.get(index).apply(new GetStructField(value, index, Option.empty())));
      }
      for (StructField field : missingFields) {
        namesAndValues.add(Literal.create(field.name(), DataTypes.StringType));
        namesAndValues.add(new Literal(null, field.dataType().asNullable()));
      }
      Expression filled = new CreateNamedStruct(ScalaInterop.toSeq(namesAndValues));
      return new If(new IsNull(value), new Literal(null, filled.dataType()), filled);
    };
  }

  @Override
  public UnaryOperator<Expression> visitArray(
      ColumnPath path, ArrayType type, UnaryOperator<Expression> elementResult) {
    if (UNCHANGED.equals(elementResult)) {
      return UNCHANGED;
    }
    return array -> {
      NamedLambdaVariable element = createVariable(type.elementType());
      return new ArrayTransform(array, createLambda(elementResult.apply(element), element));
    };
  }

  @Override
  public UnaryOperator<Expression> visitMap(
      ColumnPath path,
      MapType type,
      UnaryOperator<Expression> keyResult,
      UnaryOperator<Expression> valueResult) {
    if (UNCHANGED.equals(keyResult) && UNCHANGED.equals(valueResult)) {
      return UNCHANGED;
    }
    return map -> {
      NamedLambdaVariable key = createVariable(type.keyType());
      NamedLambdaVariable value = createVariable(type.valueType());
      Expression filled =
          new TransformValues(map, createLambda(valueResult.apply(value), key, value));
      NamedLambdaVariable filledValue = createVariable(((MapType) filled.dataType()).valueType());
      return UNCHANGED.equals(keyResult)
          ? filled
          : new TransformKeys(filled, createLambda(keyResult.apply(key), key, filledValue));
    };
  }

  @Override
  public UnaryOperator<Expression> visitLeaf(ColumnPath path, DataType type) {
    return UNCHANGED;
  }

  /** Matches a struct's field exactly, or else case-insensitively. */
  private static @Nullable DataType findChildType(@Nullable DataType parent, String name) {
    if (parent instanceof ArrayType array) {
      return array.elementType();
    }
    if (parent instanceof MapType map) {
      return name.equals("key") ? map.keyType() : map.valueType();
    }
    if (!(parent instanceof StructType struct)) {
      return null;
    }
    return struct.getFieldIndex(name).isDefined()
        ? struct.apply(name).dataType()
        : Stream.of(struct.fields())
            .filter(field -> field.name().equalsIgnoreCase(name))
            .map(StructField::dataType)
            .findFirst()
            .orElse(null);
  }

  private static NamedLambdaVariable createVariable(DataType type) {
    return new NamedLambdaVariable(
        "item", type, true, NamedExpression$.MODULE$.newExprId(), new AtomicReference<>());
  }

  private static Expression createLambda(Expression body, NamedLambdaVariable... parameters) {
    return new LambdaFunction(body, ScalaInterop.toSeq(List.of(parameters)), false);
  }
}
