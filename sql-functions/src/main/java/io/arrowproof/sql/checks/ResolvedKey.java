package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** The columns of a unique key, a primary key, or one side of a foreign key. */
record ResolvedKey(List<Expression> columns) implements ResolvedCheck {

  static ResolvedKey resolveKey(InputRows input, List<ColumnPath> paths, CheckSettings settings) {
    List<Expression> references =
        paths.stream()
            .<Expression>map(path -> new UnresolvedAttribute(ScalaInterop.toSeq(path.getNames())))
            .toList();
    List<Expression> columns =
        settings
            .callWithSettings(() -> input.getResolver().resolveScalars(references))
            .orElseThrow();
    for (int index = 0; index < columns.size(); index++) {
      Expression column = columns.get(index);
      if (column.exists(node -> !(node instanceof Attribute || node instanceof GetStructField))) {
        throw new IllegalArgumentException(
            "the key part " + paths.get(index) + " is not a column or a field of a struct");
      }
      if (!RowOrdering.isOrderable(column.dataType())) {
        throw new IllegalArgumentException(
            "the key part %s has type %s, which = cannot compare"
                .formatted(paths.get(index), column.dataType().simpleString()));
      }
      if (columns.subList(0, index).stream().anyMatch(column::semanticEquals)) {
        throw new IllegalArgumentException("the key lists " + paths.get(index) + " twice");
      }
    }
    return new ResolvedKey(columns);
  }

  @Override
  public List<Expression> getInputs() {
    return columns;
  }

  /** Whether {@code type} has, at any depth, a string that may equal one with other bytes. */
  static boolean containsCollation(DataType type) {
    return type.existsRecursively(
        nested -> nested instanceof StringType && nested.typeName().contains("collate"));
  }

  /** Whether no part of the key is null. */
  static Column isComplete(List<Column> parts) {
    return parts.stream().map(Column::isNotNull).reduce(Column::and).orElseThrow();
  }

  /**
   * Returns a 64-bit hash of {@code parts}, which are this key's columns, or null if one is null.
   * Equal keys have equal hashes: a part with a collation, where bytes may differ, is omitted.
   */
  Column computeHash(List<Column> parts) {
    Column[] hashedParts =
        IntStream.range(0, parts.size())
            .filter(index -> !containsCollation(columns.get(index).dataType()))
            .mapToObj(parts::get)
            .toArray(Column[]::new);
    return functions.when(
        isComplete(parts),
        hashedParts.length == 0 ? functions.lit(0L) : functions.xxhash64(hashedParts));
  }
}
