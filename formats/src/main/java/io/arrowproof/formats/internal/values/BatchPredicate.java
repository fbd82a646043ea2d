package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;

/** A condition on each non-null value of a column. */
public interface BatchPredicate {
  Code code();

  /** Returns the first index in [{@code from}, {@code to}) whose value fails, or {@code to}. */
  int findFirstViolation(ValueBatch values, int from, int to);

  /** Returns the message for the failed value at {@code index}, without its contents. */
  String describeViolation(ValueBatch values, int index);
}
