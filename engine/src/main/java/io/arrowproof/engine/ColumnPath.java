package io.arrowproof.engine;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.internal.text.SqlText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The field names from a top-level column to a nested field. A list's child is named {@code
 * element}, and a map's children {@code key} and {@code value}. Immutable.
 */
public final class ColumnPath implements Serializable {
  /** The path with no names, which is the parent of the top-level columns. */
  public static final ColumnPath ROOT = new ColumnPath(List.of());

  private final List<String> names;

  private ColumnPath(List<String> names) {
    this.names = List.copyOf(names);
  }

  public static ColumnPath of(String... names) {
    return new ColumnPath(List.of(names));
  }

  public static ColumnPath of(List<String> names) {
    return new ColumnPath(names);
  }

  /**
   * Parses the format of {@link #toString()}: names separated by dots, each optionally in
   * backticks.
   *
   * @throws IllegalArgumentException if an unquoted name is empty or a backtick is not closed
   */
  public static ColumnPath parse(String text) {
    List<String> names = new ArrayList<>();
    int start = 0;
    while (start <= text.length()) {
      boolean isQuoted = text.startsWith("`", start);
      int end = isQuoted ? findQuotedNameEnd(text, start) : findUnquotedNameEnd(text, start);
      if (end <= start || (end < text.length() && text.charAt(end) != '.')) {
        throw new IllegalArgumentException(
            "Cannot parse column path '%s' at index %d: expected a name, or a name in backticks"
                .formatted(SqlText.escapeControlCharacters(text), start));
      }
      names.add(
          isQuoted
              ? text.substring(start + 1, end - 1).replace("``", "`")
              : text.substring(start, end));
      start = end + 1;
    }
    return new ColumnPath(names);
  }

  /** Returns the index after the closing backtick, or 0 if there is none. */
  private static int findQuotedNameEnd(String text, int start) {
    int backtickIndex = text.indexOf('`', start + 1);
    while (backtickIndex >= 0 && text.startsWith("``", backtickIndex)) {
      backtickIndex = text.indexOf('`', backtickIndex + 2);
    }
    return backtickIndex + 1;
  }

  private static int findUnquotedNameEnd(String text, int start) {
    int dotIndex = text.indexOf('.', start);
    return dotIndex < 0 ? text.length() : dotIndex;
  }

  /** Returns the path of the child field {@code name}. */
  public ColumnPath child(String name) {
    return append(of(name));
  }

  /** Returns this path followed by the names of {@code suffix}. */
  public ColumnPath append(ColumnPath suffix) {
    if (isRoot() || suffix.isRoot()) {
      return isRoot() ? suffix : this;
    }
    List<String> allNames = new ArrayList<>(names);
    allNames.addAll(suffix.names);
    return new ColumnPath(allNames);
  }

  public List<String> getNames() {
    return names;
  }

  public boolean isRoot() {
    return names.isEmpty();
  }

  /** Returns the path of the top-level column that contains this field; the root for the root. */
  public ColumnPath getTopLevelColumn() {
    return names.size() <= 1 ? this : of(names.get(0));
  }

  /**
   * Whether this path equals {@code prefix} or is nested under it, comparing case-insensitively.
   */
  public boolean startsWithIgnoreCase(ColumnPath prefix) {
    if (prefix.names.size() > names.size()) {
      return false;
    }
    for (int i = 0; i < prefix.names.size(); i++) {
      if (!names.get(i).equalsIgnoreCase(prefix.names.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Returns a Spark SQL reference to this field, which is safe for any name. */
  public String toSql() {
    return SqlText.toIdentifier(names);
  }

  /** Joins the names with dots. A name that is empty or has a dot or backtick is in backticks. */
  @Override
  public String toString() {
    return names.stream()
        .map(name -> isAmbiguous(name) ? SqlText.quoteName(name) : name)
        .collect(joining("."));
  }

  private static boolean isAmbiguous(String name) {
    return name.isEmpty() || name.contains(".") || name.contains("`");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColumnPath path && names.equals(path.names);
  }

  @Override
  public int hashCode() {
    return names.hashCode();
  }
}
