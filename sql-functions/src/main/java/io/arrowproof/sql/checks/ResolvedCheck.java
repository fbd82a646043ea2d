package io.arrowproof.sql.checks;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A key or an assertion, resolved against the attributes of some {@link InputRows}. */
sealed interface ResolvedCheck permits ResolvedKey, ResolvedForeignKey, ResolvedAssertion {
  /** The expressions that read the rows. */
  List<Expression> getInputs();
}
