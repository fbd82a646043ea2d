package io.arrowproof.write;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** Why a row reaches the writer. It determines whether omitting the row would lose data. */
enum RowOrigin {
  /** An unchanged row of a file that is rewritten. */
  COPIED,
  /** A new row that replaces no other. */
  INSERTED,
  /** A new row for which the write deletes existing rows. */
  REPLACEMENT,
  /** The invalid result of a MERGE update that was not applied to its target row. */
  SKIPPED_UPDATE,
  /** A placeholder that is filtered out before the writer. */
  DISCARDED;

  private static final List<RowOrigin> VALUES = List.of(values());

  static RowOrigin of(int index) {
    return VALUES.get(index);
  }

  Expression toLiteral() {
    return Literal.create(VALUES.indexOf(this), DataTypes.IntegerType);
  }

  boolean isQuarantinable() {
    return this == INSERTED || this == SKIPPED_UPDATE;
  }
}
