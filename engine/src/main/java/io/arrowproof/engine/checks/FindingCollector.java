package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Merges findings by column, code and check name, so that its size is independent of the number of
 * invalid rows. Not thread-safe.
 */
public final class FindingCollector implements Serializable {
  private record Key(Code code, @Nullable ColumnPath path, @Nullable String checkName)
      implements Serializable {}

  private final Map<Key, Finding> findingsByKey = new LinkedHashMap<>();

  /** Adds {@code finding}, whose rows must be disjoint from those already added under its key. */
  public void add(Finding finding) {
    findingsByKey.merge(
        new Key(finding.code(), finding.path(), finding.checkName()),
        finding,
        FindingCollector::mergeFindings);
  }

  /** Adds the findings of a batch or split that starts at row index {@code firstRow}. */
  public void addAll(Iterable<Finding> findings, long firstRow) {
    findings.forEach(finding -> add(finding.withRowOffset(firstRow)));
  }

  public boolean isEmpty() {
    return findingsByKey.isEmpty();
  }

  /** Returns the merged findings in insertion order. */
  public List<Finding> toList() {
    return List.copyOf(findingsByKey.values());
  }

  private static Finding mergeFindings(Finding existing, Finding added) {
    Long existingRow = existing.firstRow();
    Long addedRow = added.firstRow();
    Finding earliest =
        addedRow != null && (existingRow == null || addedRow < existingRow) ? added : existing;
    Long existingCount = existing.badRows();
    Long addedCount = added.badRows();
    Long invalidRowCount =
        existingCount == null || addedCount == null ? null : existingCount + addedCount;
    return earliest.withRows(earliest.firstRow(), invalidRowCount);
  }
}
