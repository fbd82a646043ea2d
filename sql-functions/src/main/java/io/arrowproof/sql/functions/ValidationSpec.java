package io.arrowproof.sql.functions;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.rows.CatalystRowValidator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.TempResolvedColumn;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The column paths, types, level and ignore list of a row function. They are captured during
 * analysis, because the optimizer later renames columns and changes their nullability.
 */
record ValidationSpec(
    List<ColumnPath> paths, List<StructField> fields, Level level, Ignored ignored)
    implements Serializable {

  static ValidationSpec of(List<Expression> columns, Level level, Ignored ignored) {
    List<ColumnPath> paths = columns.stream().map(ValidationSpec::getColumnPath).toList();
    return new ValidationSpec(paths, toFields(columns), level, ignored);
  }

  /** Returns a copy with the same paths and the current types and nullability of the columns. */
  ValidationSpec withCurrentTypes(List<Expression> columns) {
    return new ValidationSpec(paths, toFields(columns), level, ignored);
  }

  ValidationSpec selectColumns(List<Integer> ordinals) {
    return new ValidationSpec(
        ordinals.stream().map(paths::get).toList(),
        ordinals.stream().map(fields::get).toList(),
        level,
        ignored);
  }

  CatalystRowValidator compileValidator() {
    return CatalystRowValidator.of(
        new StructType(fields.toArray(StructField[]::new)), paths, level, ignored);
  }

  /** Returns the paths of the columns and of all fields nested in them. */
  List<ColumnPath> listAllPaths() {
    List<ColumnPath> allPaths = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      allPaths.addAll(new PathLister().visitType(paths.get(i), fields.get(i).dataType()).toList());
    }
    return allPaths;
  }

  private static final class PathLister implements SparkTypeVisitor<Stream<ColumnPath>> {
    @Override
    public Stream<ColumnPath> visitStruct(
        ColumnPath path, StructType type, List<Stream<ColumnPath>> fieldResults) {
      return Stream.concat(Stream.of(path), fieldResults.stream().flatMap(Function.identity()));
    }

    @Override
    public Stream<ColumnPath> visitArray(
        ColumnPath path, ArrayType type, Stream<ColumnPath> elementResult) {
      return Stream.concat(Stream.of(path), elementResult);
    }

    @Override
    public Stream<ColumnPath> visitMap(
        ColumnPath path,
        MapType type,
        Stream<ColumnPath> keyResult,
        Stream<ColumnPath> valueResult) {
      return Stream.concat(Stream.of(path), Stream.concat(keyResult, valueResult));
    }

    @Override
    public Stream<ColumnPath> visitLeaf(ColumnPath path, DataType type) {
      return Stream.of(path);
    }
  }

  /** Returns the path that findings report for the argument {@code column}. */
  static ColumnPath getColumnPath(Expression column) {
    if (column instanceof NamedExpression namedExpression) {
      return ColumnPath.of(namedExpression.name());
    }
    if (column instanceof GetStructField field) {
      return getColumnPath(field.child()).child(field.extractFieldName());
    }
    return column instanceof TempResolvedColumn tempResolved
        ? getColumnPath(tempResolved.child())
        : ColumnPath.of(column.sql());
  }

  private static List<StructField> toFields(List<Expression> columns) {
    return columns.stream()
        .map(column -> new StructField("", column.dataType(), column.nullable(), Metadata.empty()))
        .toList();
  }
}
