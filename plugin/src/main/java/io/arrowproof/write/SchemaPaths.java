package io.arrowproof.write;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Lists the paths of the leaf fields whose type satisfies {@code leafFilter}. */
record SchemaPaths(Predicate<DataType> leafFilter) implements SparkTypeVisitor<List<ColumnPath>> {
  /** Searches {@code type}, which is at {@code path}. */
  static List<ColumnPath> listLeafPaths(
      ColumnPath path, DataType type, Predicate<DataType> leafFilter) {
    return new SchemaPaths(leafFilter).visitType(path, type);
  }

  @Override
  public List<ColumnPath> visitStruct(
      ColumnPath path, StructType type, List<List<ColumnPath>> fieldPaths) {
    return fieldPaths.stream().flatMap(List::stream).toList();
  }

  @Override
  public List<ColumnPath> visitArray(
      ColumnPath path, ArrayType type, List<ColumnPath> elementPaths) {
    return elementPaths;
  }

  @Override
  public List<ColumnPath> visitMap(
      ColumnPath path, MapType type, List<ColumnPath> keyPaths, List<ColumnPath> valuePaths) {
    return Stream.concat(keyPaths.stream(), valuePaths.stream()).toList();
  }

  @Override
  public List<ColumnPath> visitLeaf(ColumnPath path, DataType type) {
    return leafFilter.test(type) ? List.of(path) : List.of();
  }
}
