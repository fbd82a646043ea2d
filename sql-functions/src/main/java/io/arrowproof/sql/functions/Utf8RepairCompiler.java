package io.arrowproof.sql.functions;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import io.arrowproof.sql.rows.MapKeyComparator;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Function2;

/**
 * Compiles the function that repairs the non-null values of a type. The function returns its
 * argument itself if that has no invalid string, so valid values are never copied.
 */
@SuppressWarnings("ReferenceEquality")
record Utf8RepairCompiler(StringRepairer repairer)
    implements SparkTypeVisitor<UnaryOperator<Object>> {
  private static final UnaryOperator<Object> NO_REPAIR = UnaryOperator.identity();

  /** The accessor and the repair function of one field or element. */
  private record FieldRepair(
      Function2<SpecializedGetters, Object, Object> accessor, UnaryOperator<Object> repair) {
    FieldRepair(DataType type, UnaryOperator<Object> repair) {
      this(InternalRow.getAccessor(type, true), repair);
    }
  }

  @Override
  public UnaryOperator<Object> visitLeaf(ColumnPath path, DataType type) {
    return SparkTypes.isString(type)
        ? value -> repairer.repairString(path, (UTF8String) value)
        : NO_REPAIR;
  }

  @Override
  public UnaryOperator<Object> visitStruct(
      ColumnPath path, StructType type, List<UnaryOperator<Object>> fieldResults) {
    FieldRepair[] fields = new FieldRepair[type.size()];
    Arrays.setAll(fields, i -> new FieldRepair(type.fields()[i].dataType(), fieldResults.get(i)));
    if (Arrays.stream(fields).allMatch(field -> field.repair() == NO_REPAIR)) {
      return NO_REPAIR;
    }
    return value -> {
      Object[] repaired = repairFields((InternalRow) value, fields.length, i -> fields[i]);
      return repaired == null ? value : new GenericInternalRow(repaired);
    };
  }

  @Override
  public UnaryOperator<Object> visitArray(
      ColumnPath path, ArrayType type, UnaryOperator<Object> elementResult) {
    return compileArrayRepair(new FieldRepair(type.elementType(), elementResult));
  }

  private static UnaryOperator<Object> compileArrayRepair(FieldRepair element) {
    if (element.repair() == NO_REPAIR) {
      return NO_REPAIR;
    }
    return value -> {
      ArrayData array = (ArrayData) value;
      Object[] repaired = repairFields(array, array.numElements(), i -> element);
      return repaired == null ? value : new GenericArrayData(repaired);
    };
  }

  @Override
  public UnaryOperator<Object> visitMap(
      ColumnPath path,
      MapType type,
      UnaryOperator<Object> keyResult,
      UnaryOperator<Object> valueResult) {
    UnaryOperator<Object> keyRepair =
        compileArrayRepair(new FieldRepair(type.keyType(), keyResult));
    UnaryOperator<Object> valueRepair =
        compileArrayRepair(new FieldRepair(type.valueType(), valueResult));
    if (keyRepair == NO_REPAIR && valueRepair == NO_REPAIR) {
      return NO_REPAIR;
    }
    MapKeyComparator keyComparator = new MapKeyComparator(type.keyType());
    return value -> {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData values = ((MapData) value).valueArray();
      ArrayData newKeys = (ArrayData) keyRepair.apply(keys);
      ArrayData newValues = (ArrayData) valueRepair.apply(values);
      if (newKeys != keys
          && keyComparator.countDuplicates(newKeys) > keyComparator.countDuplicates(keys)) {
        throw createDuplicateKeyError(path.child("key"));
      }
      return newKeys == keys && newValues == values
          ? value
          : new ArrayBasedMapData(newKeys, newValues);
    };
  }

  /** Returns the values of all fields after the repair, or null if none changed. */
  private static Object @Nullable [] repairFields(
      SpecializedGetters container, int fieldCount, IntFunction<FieldRepair> fieldRepairs) {
    Object[] result = null;
    for (int i = 0; i < fieldCount; i++) {
      FieldRepair fieldRepair = fieldRepairs.apply(i);
      Object original =
          fieldRepair.repair() == NO_REPAIR ? null : fieldRepair.accessor().apply(container, i);
      Object repaired = original == null ? null : fieldRepair.repair().apply(original);
      if (repaired != original) {
        if (result == null) {
          result = new Object[fieldCount];
          Arrays.setAll(
              result, ordinal -> fieldRepairs.apply(ordinal).accessor().apply(container, ordinal));
        }
        result[i] = repaired;
      }
    }
    return result;
  }

  private static RuntimeException createDuplicateKeyError(ColumnPath keyPath) {
    Finding finding =
        Finding.inColumn(
                Code.DUPLICATE_MAP_KEY,
                keyPath,
                "expected distinct keys but found two that are equal after the repair")
            .withHint("Rename one of the two keys with transform_keys first.");
    return new SparkInvalidDataException("repair_utf8", List.of(finding));
  }
}
