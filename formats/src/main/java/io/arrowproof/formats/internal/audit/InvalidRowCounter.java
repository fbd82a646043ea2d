package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts the rows with one violation in one column. A row may repeat only consecutively. */
public final class InvalidRowCounter {
  private final Code code;
  private final @Nullable ColumnPath path;
  private final Consumer<InvalidRowCounter> onFirstRow;
  private String message = "";
  private @Nullable String hint;
  private long firstRow;
  private long lastRow = -1;
  private long rowCount;

  InvalidRowCounter(Code code, @Nullable ColumnPath path, Consumer<InvalidRowCounter> onFirstRow) {
    this.code = code;
    this.path = path;
    this.onFirstRow = onFirstRow;
  }

  /** Whether no row has been added. Only the message of the first row is retained. */
  public boolean isEmpty() {
    return rowCount == 0;
  }

  public void addRow(long rowIndex, String rowMessage) {
    if (rowCount == 0) {
      onFirstRow.accept(this);
    }
    if (rowCount == 0 || rowIndex < firstRow) {
      firstRow = rowIndex;
      message = rowMessage;
    }
    if (rowCount == 0 || rowIndex != lastRow) {
      lastRow = rowIndex;
      rowCount++;
    }
  }

  /** Replaces the hint of the code; null restores it. */
  public void setHint(@Nullable String customHint) {
    hint = customHint;
  }

  Finding toFinding() {
    return new Finding(code, path, firstRow, rowCount, message).withHint(hint);
  }
}
