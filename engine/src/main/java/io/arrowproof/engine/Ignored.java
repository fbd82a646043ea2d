package io.arrowproof.engine;

import io.arrowproof.engine.internal.text.EnumParser;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The value errors to accept, by code and column. Structural errors cannot be ignored. */
public final class Ignored implements Serializable {
  public static final Ignored NOTHING = new Ignored(List.of());

  private static final List<Code> VALUE_CODES =
      Arrays.stream(Code.values()).filter(code -> code.kind() == Code.Kind.VALUE).toList();

  private record Entry(Code code, ColumnPath pathPrefix) implements Serializable {}

  private final List<Entry> entries;

  private Ignored(List<Entry> entries) {
    this.entries = entries;
  }

  /**
   * Parses a comma-separated, case-insensitive list of {@code code} or {@code code:column.path}. A
   * path also matches the fields nested under it. A name that contains a dot or a comma must be in
   * backticks. A blank {@code text} or {@code none} ignores nothing.
   *
   * @throws IllegalArgumentException if a code is not a value code, or a path is malformed
   */
  public static Ignored parse(String text) {
    return new Ignored(
        splitItems(text).stream()
            .filter(item -> !item.isBlank() && !item.strip().equalsIgnoreCase("none"))
            .map(Ignored::parseEntry)
            .toList());
  }

  /** Splits {@code text} at each comma that is not in a quoted name. */
  private static List<String> splitItems(String text) {
    List<String> items = new ArrayList<>();
    boolean isQuoted = false;
    boolean canOpenQuote = false;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == ',' && !isQuoted) {
        items.add(text.substring(start, i));
        start = i + 1;
      } else if (character == '`' && (isQuoted || canOpenQuote)) {
        isQuoted = !isQuoted;
      } else if (!Character.isWhitespace(character) && !isQuoted) {
        canOpenQuote = character == ':' || character == '.';
      }
    }
    items.add(text.substring(start));
    return items;
  }

  private static Entry parseEntry(String item) {
    String[] parts = item.split(":", 2);
    Code code = EnumParser.parseConstant("value code to ignore", parts[0].strip(), VALUE_CODES);
    return new Entry(
        code, parts.length == 1 ? ColumnPath.ROOT : ColumnPath.parse(parts[1].strip()));
  }

  /** Whether {@code code} is ignored at {@code path}, which is null for a batch or file. */
  public boolean isIgnored(Code code, @Nullable ColumnPath path) {
    ColumnPath fieldPath = path == null ? ColumnPath.ROOT : path;
    for (Entry entry : entries) {
      if (entry.code() == code && fieldPath.startsWithIgnoreCase(entry.pathPrefix())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the findings that are not ignored. */
  public List<Finding> filter(List<Finding> findings) {
    return findings.stream().filter(finding -> !isIgnored(finding.code(), finding.path())).toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Ignored otherIgnored && entries.equals(otherIgnored.entries);
  }

  @Override
  public int hashCode() {
    return entries.hashCode();
  }
}
