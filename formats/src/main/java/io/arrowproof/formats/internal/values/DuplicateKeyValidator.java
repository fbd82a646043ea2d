package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.KeyHashSet;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.io.FileLimits;
import org.jspecify.annotations.Nullable;

/** Counts the rows in which a map has a duplicate key. */
public final class DuplicateKeyValidator {
  private final InvalidRowCounter rowCounter;
  private final KeyHashSet distinctKeys = new KeyHashSet();
  private @Nullable DuplicateKeyValidator nestedValidator;

  private DuplicateKeyValidator(InvalidRowCounter rowCounter) {
    this.rowCounter = rowCounter;
  }

  /**
   * Returns the validator for the keys at {@code keyPath}, or null if the code is disabled or
   * ignored.
   */
  public static @Nullable DuplicateKeyValidator of(FileAuditContext context, ColumnPath keyPath) {
    return CheckTable.isEnabled(Code.DUPLICATE_MAP_KEY, context.getScope().level())
            && !context.isIgnored(Code.DUPLICATE_MAP_KEY, keyPath)
        ? new DuplicateKeyValidator(context.createRowCounter(Code.DUPLICATE_MAP_KEY, keyPath))
        : null;
  }

  /** Returns the validator for a map of the same recursive type that is nested in this one. */
  public DuplicateKeyValidator getNestedValidator() {
    if (nestedValidator == null) {
      nestedValidator = new DuplicateKeyValidator(rowCounter);
    }
    return nestedValidator;
  }

  public void startMap() {
    distinctKeys.clear();
  }

  public void addKey(long rowIndex, long digest) {
    if (!distinctKeys.add(digest)) {
      rowCounter.addRow(rowIndex, KeyHashSet.DUPLICATE_KEY_MESSAGE);
    }
    FileLimits.checkLimit(distinctKeys.size(), FileLimits.MAX_ENTRY_COUNT, "keys in a map");
  }
}
