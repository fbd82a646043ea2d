package io.arrowproof.formats.internal.values;

import io.arrowproof.formats.schema.Literal;
import org.jspecify.annotations.Nullable;

/** Declared bounds. A bound is null if it is absent or readers ignore it. */
public record LiteralRange(@Nullable Literal min, @Nullable Literal max) {
  public static final LiteralRange NONE = new LiteralRange(null, null);
}
