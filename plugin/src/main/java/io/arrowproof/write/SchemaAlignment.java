package io.arrowproof.write;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Matches the fields of written rows with those of a table by name, as Iceberg does. An exact match
 * has precedence over a case-insensitive one.
 */
public final class SchemaAlignment implements SparkTypeVisitor<DataType> {
  private final StructType rowSchema;
  private final StructType tableSchema;

  private SchemaAlignment(StructType rowSchema, StructType tableSchema) {
    this.rowSchema = rowSchema;
    this.tableSchema = tableSchema;
  }

  /**
   * Returns {@code rowSchema} with field names and nullability taken from {@code tableSchema}.
   * Field order and types are unchanged. A field absent from the table is nullable.
   */
  public static StructType alignWithTable(StructType rowSchema, StructType tableSchema) {
    return (StructType)
        new SchemaAlignment(rowSchema, tableSchema).visitType(ColumnPath.ROOT, rowSchema);
  }

  @Override
  public DataType visitStruct(ColumnPath path, StructType type, List<DataType> fieldTypes) {
    DataType tableType = findTableType(path);
    StructField[] fields = new StructField[type.size()];
    for (int index = 0; index < fields.length; index++) {
      StructField field = type.fields()[index];
      StructField tableField = findTableField(type, tableType, field.name());
      fields[index] =
          new StructField(
              tableField == null ? field.name() : tableField.name(),
              fieldTypes.get(index),
              tableField == null || tableField.nullable(),
              field.metadata());
    }
    return new StructType(fields);
  }

  @Override
  public DataType visitArray(ColumnPath path, ArrayType type, DataType elementType) {
    return new ArrayType(
        elementType, !(findTableType(path) instanceof ArrayType array) || array.containsNull());
  }

  @Override
  public DataType visitMap(ColumnPath path, MapType type, DataType keyType, DataType valueType) {
    return new MapType(
        keyType,
        valueType,
        !(findTableType(path) instanceof MapType map) || map.valueContainsNull());
  }

  @Override
  public DataType visitLeaf(ColumnPath path, DataType type) {
    return type;
  }

  /** Returns the table's type for {@code path}, which is a path of the row schema. */
  private @Nullable DataType findTableType(ColumnPath path) {
    DataType rowType = rowSchema;
    DataType tableType = tableSchema;
    for (String fieldName : path.getNames()) {
      if (rowType instanceof StructType struct) {
        StructField tableField = findTableField(struct, tableType, fieldName);
        rowType = struct.apply(fieldName).dataType();
        tableType = tableField == null ? null : tableField.dataType();
      } else {
        rowType = getCollectionChild(rowType, fieldName);
        tableType = getCollectionChild(tableType, fieldName);
      }
    }
    return tableType;
  }

  private static @Nullable DataType getCollectionChild(@Nullable DataType type, String fieldName) {
    if (type instanceof MapType map) {
      return fieldName.equals("key") ? map.keyType() : map.valueType();
    }
    return type instanceof ArrayType array ? array.elementType() : null;
  }

  private static @Nullable StructField findTableField(
      StructType rowType, @Nullable DataType tableType, String fieldName) {
    if (!(tableType instanceof StructType struct)) {
      return null;
    }
    if (struct.getFieldIndex(fieldName).isDefined()) {
      return struct.apply(fieldName);
    }
    return Arrays.stream(struct.fields())
        .filter(field -> field.name().equalsIgnoreCase(fieldName))
        .filter(field -> rowType.getFieldIndex(field.name()).isEmpty())
        .findFirst()
        .orElse(null);
  }
}
