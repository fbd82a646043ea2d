package io.arrowproof.write;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.compat.SparkTypeVisitor;
import io.arrowproof.sql.compat.SparkTypes;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Builds one UPDATE statement that repairs all invalid strings of a table. It assigns every
 * validated string column, because copy-on-write validates entire files again. Its condition cannot
 * be pushed down, so it matches the rows even in a file with wrong bounds.
 */
public final class RepairStatement {
  private RepairStatement() {}

  /**
   * Returns empty if {@code schema} has no validated string, or if the table has no name that a
   * statement can use.
   */
  public static Optional<String> of(TableName table, StructType schema, Ignored ignored) {
    RepairBuilder builder = new RepairBuilder(ignored);
    List<String> columns = new ArrayList<>();
    List<String> assignments = new ArrayList<>();
    for (StructField field : schema.fields()) {
      ColumnPath path = ColumnPath.of(field.name());
      Repair repair = builder.visitType(path, field.dataType());
      if (repair.hasValidatedString()) {
        columns.add(path.toSql());
        assignments.add(path.toSql() + " = " + repair.toSql(path.toSql()));
      }
    }
    if (columns.isEmpty() || table.isPath()) {
      return Optional.empty();
    }
    return Optional.of(
        "UPDATE %s SET %s WHERE NOT is_valid_arrow(%s)"
            .formatted(table.toSql(), String.join(", ", assignments), String.join(", ", columns)));
  }

  /**
   * The repair of one type.
   *
   * @param partialRepair maps the SQL of a value to SQL that rebuilds it from its repaired children
   */
  private record Repair(
      boolean hasValidatedString, boolean hasIgnoredString, UnaryOperator<String> partialRepair) {

    static Repair combineRepairs(List<Repair> children, UnaryOperator<String> partialRepair) {
      return new Repair(
          children.stream().anyMatch(Repair::hasValidatedString),
          children.stream().anyMatch(Repair::hasIgnoredString),
          partialRepair);
    }

    /** Rebuilds a value only if it has ignored strings, whose bytes must not change. */
    String toSql(String value) {
      if (!hasValidatedString) {
        return value;
      }
      return hasIgnoredString
          ? partialRepair.apply(value)
          : "repair_utf8(" + value + ", 'windows-1252')";
    }
  }

  private record RepairBuilder(Ignored ignored) implements SparkTypeVisitor<Repair> {
    @Override
    public Repair visitStruct(ColumnPath path, StructType type, List<Repair> fieldRepairs) {
      return Repair.combineRepairs(
          fieldRepairs,
          value ->
              IntStream.range(0, type.size())
                  .mapToObj(index -> {
                    String name = SqlText.toStringLiteral(type.fields()[index].name());
                    return name + ", " + fieldRepairs.get(index).toSql(value + "[" + name + "]");
                  })
                  .collect(joining(", ", "if(" + value + " IS NULL, NULL, named_struct(", "))")));
    }

    @Override
    public Repair visitArray(ColumnPath path, ArrayType type, Repair elementRepair) {
      return Repair.combineRepairs(
          List.of(elementRepair),
          value -> "transform(%s, e -> %s)".formatted(value, elementRepair.toSql("e")));
    }

    /** Under spark.sql.mapKeyDedupPolicy=LAST_WIN, Spark would drop an entry of equal keys. */
    @Override
    public Repair visitMap(ColumnPath path, MapType type, Repair keyRepair, Repair valueRepair) {
      return Repair.combineRepairs(
          List.of(keyRepair, valueRepair),
          value -> {
            String keys = "transform(map_keys(%s), k -> %s)".formatted(value, keyRepair.toSql("k"));
            String values =
                "transform(map_values(%s), v -> %s)".formatted(value, valueRepair.toSql("v"));
            return ("if(size(array_distinct(%1$s)) < size(%2$s), raise_error('repaired map keys are"
                    + " equal'), map_from_arrays(%1$s, %3$s))")
                .formatted(keys, value, values);
          });
    }

    @Override
    public Repair visitLeaf(ColumnPath path, DataType type) {
      boolean isString = SparkTypes.isString(type);
      boolean isIgnored = ignored.isIgnored(Code.INVALID_UTF8, path);
      return new Repair(isString && !isIgnored, isString && isIgnored, UnaryOperator.identity());
    }
  }
}
