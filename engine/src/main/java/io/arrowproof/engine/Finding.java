package io.arrowproof.engine;

import io.arrowproof.engine.internal.text.SqlText;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The violations of one code in one column.
 *
 * @param path the column; null for a finding about a batch or file. The root is stored as null
 * @param firstRow the index of the first invalid top-level row; null if unknown or if there is none
 * @param badRows the number of invalid top-level rows; null if unknown, 0 if no row references the
 *     invalid value
 * @param message the expected and the actual state; never the contents of a cell
 * @param checkName the name of the violated user-defined check; null for a built-in code
 * @param customHint replaces the code's hint where that does not apply; usually null
 */
public record Finding(
    Code code,
    @Nullable ColumnPath path,
    @Nullable Long firstRow,
    @Nullable Long badRows,
    String message,
    @Nullable String checkName,
    @Nullable String customHint)
    implements Serializable {

  public Finding {
    path = path == null || path.isRoot() ? null : path;
  }

  /** Creates a finding with no check name and the code's hint. */
  public Finding(
      Code code,
      @Nullable ColumnPath path,
      @Nullable Long firstRow,
      @Nullable Long badRows,
      String message) {
    this(code, path, firstRow, badRows, message, null, null);
  }

  /** Creates a finding about a batch or file. */
  public static Finding of(Code code, String message) {
    return new Finding(code, null, null, null, message, null, null);
  }

  /** Creates a finding about a column, with unknown rows. */
  public static Finding inColumn(Code code, @Nullable ColumnPath path, String message) {
    return new Finding(code, path, null, null, message, null, null);
  }

  /** Returns the text form of {@link #path()}, such as {@code order.items.element.sku}. */
  public @Nullable String columnPath() {
    return path == null ? null : path.toString();
  }

  /** Returns how to fix the data. Suggested SQL refers to the top-level column of the path. */
  public String hint() {
    return customHint == null ? code.formatHint(path) : customHint;
  }

  public Finding withPath(@Nullable ColumnPath newPath) {
    return new Finding(code, newPath, firstRow, badRows, message, checkName, customHint);
  }

  public Finding withRows(@Nullable Long newFirstRow, @Nullable Long newBadRows) {
    return new Finding(code, path, newFirstRow, newBadRows, message, checkName, customHint);
  }

  /** Adds {@code rowOffset} to {@link #firstRow()}. */
  public Finding withRowOffset(long rowOffset) {
    return firstRow == null ? this : withRows(firstRow + rowOffset, badRows);
  }

  public Finding withMessage(String newMessage) {
    return new Finding(code, path, firstRow, badRows, newMessage, checkName, customHint);
  }

  public Finding withCheckName(@Nullable String newCheckName) {
    return new Finding(code, path, firstRow, badRows, message, newCheckName, customHint);
  }

  /** Replaces the hint; null restores the code's. */
  public Finding withHint(@Nullable String newHint) {
    return new Finding(code, path, firstRow, badRows, message, checkName, newHint);
  }

  /**
   * Returns a one-line error message that ends with the hint.
   *
   * @param source the operator, table or file that contains the data; may be empty
   */
  public String describe(String source) {
    return formatLine(source) + ". " + hint();
  }

  @Override
  public String toString() {
    return formatLine("");
  }

  private String formatLine(String source) {
    List<String> location = new ArrayList<>();
    if (path != null) {
      location.add("column " + path);
    }
    if (firstRow != null) {
      location.add("row " + firstRow);
    }
    return SqlText.escapeControlCharacters(
        "["
            + code
            + "] "
            + (source.isEmpty() ? "" : source + ": ")
            + (location.isEmpty() ? "" : String.join(", ", location) + ": ")
            + message);
  }
}
