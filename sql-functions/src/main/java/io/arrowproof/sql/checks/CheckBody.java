package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import java.io.Serializable;
import java.util.List;

/** The predicate of a check, without its {@code ALLOW}, {@code FOR} and {@code ON} clauses. */
public sealed interface CheckBody extends Serializable {
  /** A SQL condition on one row. A row violates it if it is false or throws; null passes. */
  record Condition(String sql) implements CheckBody {}

  /** {@code UNIQUE} or {@code PRIMARY KEY}. A null part violates only a primary key. */
  record UniqueKey(List<ColumnPath> columns, boolean isPrimary) implements CheckBody {}

  /**
   * {@code FOREIGN KEY}. A key with a null part is exempt.
   *
   * @param parentTable the identifier parts as written
   */
  record ForeignKey(
      List<ColumnPath> columns, List<String> parentTable, List<ColumnPath> parentColumns)
      implements CheckBody {}

  /** {@code ASSERT}: a condition on aggregates of the table, or of the rows of each write. */
  record Assertion(String sql, boolean isPerWrite) implements CheckBody {}
}
