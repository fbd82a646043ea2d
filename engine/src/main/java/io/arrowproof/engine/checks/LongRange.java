package io.arrowproof.engine.checks;

import java.io.Serializable;

/** A range of longs; {@code min} and {@code max} are inclusive. */
public record LongRange(long min, long max) implements Serializable {
  public boolean contains(long value) {
    return value >= min && value <= max;
  }
}
