package io.arrowproof.engine;

import io.arrowproof.engine.internal.text.EnumParser;
import java.util.List;
import java.util.Locale;

/** The depth of validation. Each level includes the checks of the preceding ones. */
public enum Level {
  /** Only the checks required to parse a message. For trusted input. */
  NONE,
  /** Lengths, counts and buffer sizes are consistent. Constant time per array. */
  MINIMAL,
  /** The first and last offset or run end are in bounds. Constant time per array. */
  DEFAULT,
  /** The data is safe to read and every value is valid. Reads every value. */
  FULL,
  /** Also rejects valid data that other engines reject or misread. */
  STRICT;

  /** Parses a level's name, or throws an {@link IllegalArgumentException} that lists the names. */
  public static Level parse(String text) {
    return EnumParser.parseConstant("validation level", text, List.of(values()));
  }

  /** Whether this level runs the checks of {@code other}. */
  public boolean includes(Level other) {
    return compareTo(other) >= 0;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
