package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;

/** Restricts an integer, time or timestamp to {@code range}. */
public record RangeConstraint(Code code, LongRange range, String message)
    implements ValueConstraint {}
