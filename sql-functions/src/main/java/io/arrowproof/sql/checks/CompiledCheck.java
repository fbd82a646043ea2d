package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * A row condition, compiled for rows of one schema.
 *
 * @param condition bound to the ordinals of the row, and evaluable
 * @param columns the names of the top-level columns that the condition references
 */
public record CompiledCheck(CheckConstraint constraint, Expression condition, List<String> columns)
    implements Serializable {

  /** Returns the finding of one row, for which the condition had this {@code outcome}. */
  Finding createFinding(String outcome) {
    return constraint.createFinding(columns.stream().map(ColumnPath::of).toList(), 1L, outcome);
  }
}
