package io.arrowproof.sql.compat;

import io.arrowproof.engine.ColumnPath;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/**
 * Computes a result for a Spark type from the results for its children. Each method receives the
 * type's column path, in which the children of arrays and maps are named {@code element}, {@code
 * key} and {@code value}. A user-defined type is visited as its SQL type.
 */
public interface SparkTypeVisitor<T extends @Nullable Object> {
  /** {@code fieldResults} is in the order of the fields of {@code type}. */
  T visitStruct(ColumnPath path, StructType type, List<T> fieldResults);

  T visitArray(ColumnPath path, ArrayType type, T elementResult);

  T visitMap(ColumnPath path, MapType type, T keyResult, T valueResult);

  /** Visits a type that has no children, including variant. */
  T visitLeaf(ColumnPath path, DataType type);

  /** Traverses {@code type}, which is at {@code path}, in post-order. */
  default T visitType(ColumnPath path, DataType type) {
    if (type instanceof UserDefinedType<?> userDefinedType) {
      return visitType(path, userDefinedType.sqlType());
    }
    if (type instanceof StructType struct) {
      List<T> fieldResults = new ArrayList<>();
      for (StructField field : struct.fields()) {
        fieldResults.add(visitType(path.child(field.name()), field.dataType()));
      }
      return visitStruct(path, struct, fieldResults);
    }
    if (type instanceof ArrayType array) {
      return visitArray(path, array, visitType(path.child("element"), array.elementType()));
    }
    if (type instanceof MapType map) {
      T keyResult = visitType(path.child("key"), map.keyType());
      return visitMap(path, map, keyResult, visitType(path.child("value"), map.valueType()));
    }
    return visitLeaf(path, type);
  }
}
