package io.arrowproof.iceberg.quarantine;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import io.arrowproof.write.WidenedTypes;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts invalid rows to their {@link WidenedTypes widened type} without changing a value. */
final class QuarantineRowConverter implements SparkTypeVisitor<QuarantineRowConverter.ValueReader> {
  private static final int MAX_PRECISION = DecimalType.MAX_PRECISION();

  /** Reads and converts a non-null value. */
  interface ValueReader {
    Object readValue(SpecializedGetters parent, int ordinal);

    default @Nullable Object readNullableValue(SpecializedGetters parent, int ordinal) {
      return parent.isNullAt(ordinal) ? null : readValue(parent, ordinal);
    }
  }

  private final Function<UTF8String, Object> stringConverter;
  private final List<ValueReader> columnReaders;

  QuarantineRowConverter(StructType rowType, Function<UTF8String, Object> stringConverter) {
    this.stringConverter = stringConverter;
    this.columnReaders =
        Arrays.stream(rowType.fields())
            .map(field -> visitType(ColumnPath.of(field.name()), field.dataType()))
            .toList();
  }

  /** The result may share memory with {@code row}. */
  InternalRow convertRow(InternalRow row) {
    return convertStruct(row, columnReaders);
  }

  @Override
  public ValueReader visitStruct(ColumnPath path, StructType type, List<ValueReader> fieldReaders) {
    return (parent, ordinal) -> convertStruct(parent.getStruct(ordinal, type.size()), fieldReaders);
  }

  @Override
  public ValueReader visitArray(ColumnPath path, ArrayType type, ValueReader elementReader) {
    return (parent, ordinal) -> convertArray(parent.getArray(ordinal), elementReader);
  }

  @Override
  public ValueReader visitMap(
      ColumnPath path, MapType type, ValueReader keyReader, ValueReader valueReader) {
    return (parent, ordinal) -> {
      MapData map = parent.getMap(ordinal);
      if (IntStream.range(0, map.numElements()).anyMatch(map.keyArray()::isNullAt)) {
        throw createUnrepresentableError(Code.NULL_MAP_KEY, path, "a null map key");
      }
      return new ArrayBasedMapData(
          convertArray(map.keyArray(), keyReader), convertArray(map.valueArray(), valueReader));
    };
  }

  @Override
  public ValueReader visitLeaf(ColumnPath path, DataType type) {
    if (SparkTypes.isString(type)) {
      return (parent, ordinal) -> stringConverter.apply(parent.getUTF8String(ordinal));
    }
    if (!(type instanceof DecimalType decimalType)) {
      return (parent, ordinal) -> parent.get(ordinal, type);
    }
    return (parent, ordinal) -> {
      try {
        BigDecimal value = readDecimal(parent, ordinal, decimalType);
        return Decimal.apply(value, MAX_PRECISION, decimalType.scale());
      } catch (ArithmeticException e) {
        // The cause is omitted because its message contains the value.
        throw createUnrepresentableError(
            Code.DECIMAL_PRECISION, path, "a decimal of more than " + MAX_PRECISION + " digits");
      }
    };
  }

  private static InternalRow convertStruct(InternalRow struct, List<ValueReader> fieldReaders) {
    Object[] values = new Object[fieldReaders.size()];
    Arrays.setAll(values, ordinal -> fieldReaders.get(ordinal).readNullableValue(struct, ordinal));
    return new GenericInternalRow(values);
  }

  private static ArrayData convertArray(ArrayData array, ValueReader elementReader) {
    Object[] values = new Object[array.numElements()];
    Arrays.setAll(values, index -> elementReader.readNullableValue(array, index));
    return new GenericArrayData(values);
  }

  /** Avoids the getters that throw if a value exceeds the declared precision. */
  private static BigDecimal readDecimal(SpecializedGetters parent, int ordinal, DecimalType type) {
    if (type.precision() > Decimal.MAX_LONG_DIGITS()) {
      return parent.getDecimal(ordinal, MAX_PRECISION, type.scale()).toJavaBigDecimal();
    }
    return parent instanceof UnsafeArrayData
        ? BigDecimal.valueOf(parent.getLong(ordinal), type.scale())
        : parent.getDecimal(ordinal, type.precision(), type.scale()).toJavaBigDecimal();
  }

  private static SparkInvalidDataException createUnrepresentableError(
      Code code, ColumnPath path, String valueDescription) {
    String message = "a quarantine table cannot store " + valueDescription;
    return new SparkInvalidDataException("", List.of(Finding.inColumn(code, path, message)));
  }
}
