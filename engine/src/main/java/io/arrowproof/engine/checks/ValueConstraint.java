package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import java.io.Serializable;

/** A condition on each non-null value of a type. {@link CheckTable} selects them. */
public sealed interface ValueConstraint extends Serializable
    permits StringConstraint,
        RangeConstraint,
        DecimalRange,
        ValueConstraint.MultipleOfDay,
        ValueConstraint.VariantEncoding {

  /** The code of a violation. */
  Code code();

  /** A date in milliseconds, which only Arrow has, is a multiple of a day. */
  record MultipleOfDay() implements ValueConstraint {
    @Override
    public Code code() {
      return Code.DATE64_NOT_WHOLE_DAYS;
    }
  }

  /** A variant passes {@link VariantValidator}, which also reports the codes of its strings. */
  record VariantEncoding() implements ValueConstraint {
    @Override
    public Code code() {
      return Code.INVALID_VARIANT;
    }
  }
}
