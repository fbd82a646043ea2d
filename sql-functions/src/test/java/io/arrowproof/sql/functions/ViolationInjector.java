package io.arrowproof.sql.functions;

import io.arrowproof.engine.Code;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Injects violations into one row at random depths, and records them. */
final class ViolationInjector {
  private static final byte[][] INVALID_UTF8_SEQUENCES = {
    {(byte) 0xC9, 'c'},
    {(byte) 0x80},
    {(byte) 0xE6, (byte) 0x97},
    {(byte) 0xC0, (byte) 0xAF},
    {(byte) 0xED, (byte) 0xA0, (byte) 0x80},
    {(byte) 0xF4, (byte) 0x90, (byte) 0x80, (byte) 0x80},
  };
  private static final UTF8String REPLACEMENT = UTF8String.fromString("\uFFFD");

  private final Random random;
  private final Set<Code> codes;
  private final Set<String> injectedViolations = new TreeSet<>();

  ViolationInjector(Random random, Set<Code> codes) {
    this.random = random;
    this.codes = codes;
  }

  /** Returns each violation as "code path". */
  Set<String> getInjectedViolations() {
    return injectedViolations;
  }

  /** Expects each decimal as a long, because the generators ignore precision. */
  InternalRow injectViolations(String prefix, StructType type, InternalRow row) {
    Object[] values = new Object[type.size()];
    for (int i = 0; i < values.length; i++) {
      StructField field = type.fields()[i];
      Code nullCode = field.nullable() ? null : Code.NULL_IN_REQUIRED;
      values[i] =
          injectViolations(
              prefix + field.name(), field.dataType(), nullCode, row.get(i, field.dataType()));
    }
    return new GenericInternalRow(values);
  }

  private Object injectViolations(String path, DataType type, Code nullCode, Object value) {
    if (nullCode != null && (value == null || selectViolation(nullCode, path))) {
      injectedViolations.add(nullCode + " " + path);
      return null;
    }
    if (value == null) {
      return null;
    }
    if (value instanceof UTF8String text) {
      // The generators produce arbitrary characters, including those that strict reports.
      return injectIntoString(
          path,
          UTF8String.fromString(text.toString().replaceAll("[\\x00\\xC2-\\xF4\\uFFFD]", "?")));
    }
    if (type instanceof DecimalType decimal) {
      long minOverflowingValue = (long) Math.pow(10, decimal.precision());
      long unscaled =
          selectViolation(Code.DECIMAL_PRECISION, path)
              ? (random.nextBoolean() ? minOverflowingValue : -minOverflowingValue)
              : (Long) value % minOverflowingValue;
      return Decimal.createUnsafe(unscaled, decimal.precision(), decimal.scale());
    }
    if (type instanceof StructType struct) {
      return injectViolations(path + ".", struct, (InternalRow) value);
    }
    if (type instanceof ArrayType array) {
      Code elementNullCode = array.containsNull() ? null : Code.NULL_IN_REQUIRED;
      return injectIntoElements(
          path + ".element", array.elementType(), elementNullCode, (ArrayData) value);
    }
    if (type instanceof MapType map) {
      Code valueNullCode = map.valueContainsNull() ? null : Code.NULL_IN_REQUIRED;
      return new ArrayBasedMapData(
          injectIntoElements(path + ".key", map.keyType(), null, ((MapData) value).keyArray()),
          injectIntoElements(
              path + ".value", map.valueType(), valueNullCode, ((MapData) value).valueArray()));
    }
    return value;
  }

  private UTF8String injectIntoString(String path, UTF8String text) {
    if (selectViolation(Code.INVALID_UTF8, path)) {
      UTF8String invalidBytes =
          UTF8String.fromBytes(
              INVALID_UTF8_SEQUENCES[random.nextInt(INVALID_UTF8_SEQUENCES.length)]);
      return random.nextBoolean()
          ? UTF8String.concat(text, invalidBytes)
          : UTF8String.concat(invalidBytes, text);
    }
    return selectViolation(Code.REPLACEMENT_CHARACTER, path)
        ? UTF8String.concat(text, REPLACEMENT)
        : text;
  }

  private ArrayData injectIntoElements(
      String path, DataType type, Code nullCode, ArrayData elements) {
    Object[] values = new Object[elements.numElements()];
    for (int i = 0; i < values.length; i++) {
      values[i] = injectViolations(path, type, nullCode, elements.get(i, type));
    }
    return new GenericArrayData(values);
  }

  private boolean selectViolation(Code code, String path) {
    boolean selected = codes.contains(code) && random.nextInt(25) == 0;
    if (selected) {
      injectedViolations.add(code + " " + path);
    }
    return selected;
  }
}
