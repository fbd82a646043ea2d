package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;

/** A constraint on a column's values in addition to its type's, such as a narrower table type's. */
public interface SlotPredicate {
  Code getCode();

  /** Tests an integer. An unsigned value of 2^63 or more is passed as a negative long. */
  boolean testValue(long value);

  /** Tests a string, a binary, or the big-endian unscaled value of a decimal. */
  boolean testValue(byte[] value);

  /** Returns the message for the last value that failed a test. */
  String getMessage();
}
