package io.arrowproof.write;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Derives a type that can store invalid values: every field is nullable, and decimals have the
 * maximum precision.
 */
public record WidenedTypes(DataType stringReplacement) implements SparkTypeVisitor<DataType> {
  public static StructType widenType(StructType type) {
    return widenType(type, DataTypes.StringType);
  }

  /** Also replaces each string type with {@code stringReplacement}. */
  public static StructType widenType(StructType type, DataType stringReplacement) {
    return (StructType) new WidenedTypes(stringReplacement).visitType(ColumnPath.ROOT, type);
  }

  static DecimalType widenType(DecimalType type) {
    return new DecimalType(DecimalType.MAX_PRECISION(), type.scale());
  }

  @Override
  public DataType visitStruct(ColumnPath path, StructType type, List<DataType> fieldTypes) {
    StructField[] fields = new StructField[type.size()];
    Arrays.setAll(
        fields,
        index ->
            DataTypes.createStructField(type.fields()[index].name(), fieldTypes.get(index), true));
    return new StructType(fields);
  }

  @Override
  public DataType visitArray(ColumnPath path, ArrayType type, DataType elementType) {
    return new ArrayType(elementType, true);
  }

  @Override
  public DataType visitMap(ColumnPath path, MapType type, DataType keyType, DataType valueType) {
    return new MapType(keyType, valueType, true);
  }

  @Override
  public DataType visitLeaf(ColumnPath path, DataType type) {
    if (type instanceof DecimalType decimalType) {
      return widenType(decimalType);
    }
    return SparkTypes.isString(type) ? stringReplacement : type;
  }
}
