package io.arrowproof.exchange.compat;

import java.io.Serializable;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The schema that Spark expects of the batches of one exchange. */
public sealed interface DeclaredSchema extends Serializable {
  /** Returns the declared row type if the column at {@code ordinal} encodes rows, or else null. */
  default @Nullable StructType getRowType(int ordinal) {
    return null;
  }

  /** Returns the name to report for the column at {@code ordinal}, or null if it encodes rows. */
  default @Nullable String getColumnName(List<Field> columns, int ordinal) {
    return columns.get(ordinal).getName();
  }

  /** No declared schema: each field is nullable and may have any type. */
  record Unknown() implements DeclaredSchema {}

  /** Spark derives the types and nullability from the batch's schema. */
  record FromBatch() implements DeclaredSchema {}

  /** A UDF's input. Spark names the arguments {@code _0}, {@code _1} and so on. */
  record Arguments(List<String> names) implements DeclaredSchema {
    @Override
    public @Nullable String getColumnName(List<Field> columns, int ordinal) {
      Field column = columns.get(ordinal);
      if (columns.size() == 1
          && ReadableTypes.isStruct(column)
          && column.getName().equals("struct")) {
        return null;
      }
      // A window's bounds precede the arguments.
      int argumentIndex = ordinal - (columns.size() - names.size());
      boolean isArgument =
          argumentIndex >= 0 && argumentIndex <= ordinal && column.getName().equals("_" + ordinal);
      return isArgument ? names.get(argumentIndex) : column.getName();
    }
  }

  /** One column for each of an operator's UDFs. */
  record Columns(StructType columns) implements DeclaredSchema {}

  /** Rows, encoded as one struct column. */
  record Rows(StructType columns) implements DeclaredSchema {
    @Override
    public @Nullable StructType getRowType(int ordinal) {
      return ordinal == 0 ? columns : null;
    }
  }

  /** Three struct columns, padded to the same length: row counts, rows and state. */
  record RowsWithState(StructType columns) implements DeclaredSchema {
    @Override
    public @Nullable StructType getRowType(int ordinal) {
      return ordinal == 1 ? columns : null;
    }
  }
}
