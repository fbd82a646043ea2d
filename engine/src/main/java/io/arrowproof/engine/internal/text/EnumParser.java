package io.arrowproof.engine.internal.text;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Locale;

/** Parses the name of a constant case-insensitively, ignoring surrounding whitespace. */
public final class EnumParser {
  private EnumParser() {}

  /**
   * Returns the element of {@code choices} whose {@code toString()} is {@code text}.
   *
   * @param description names the setting in the error message, such as "validation level"
   * @throws IllegalArgumentException if none matches; the message lists the choices
   */
  public static <T> T parseConstant(String description, String text, Collection<T> choices) {
    String normalizedText = text.strip().toLowerCase(Locale.ROOT);
    for (T choice : choices) {
      if (choice.toString().equals(normalizedText)) {
        return choice;
      }
    }
    String validNames = choices.stream().map(Object::toString).collect(joining(", "));
    throw new IllegalArgumentException(
        "Cannot parse "
            + description
            + " '"
            + SqlText.escapeControlCharacters(text)
            + "': expected one of "
            + validNames);
  }
}
