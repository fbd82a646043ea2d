package io.arrowproof.sql.rows;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Collects the findings of one row: the first for each column path and code. */
public sealed class RowFindingCollector permits CountingFindingCollector {
  private List<Finding> findings = List.of();

  /** Index of the current top-level column's first finding. Earlier ones cannot be duplicates. */
  private int columnStartIndex;

  /** Call before each top-level column, to keep deduplication linear in the column count. */
  public void startColumn() {
    columnStartIndex = findings.size();
  }

  /** Returns the findings, each with a row count of 1 and without a row index. */
  public List<Finding> toList() {
    return findings;
  }

  final void add(Code code, ColumnPath path, Supplier<String> message) {
    addFinding(code, path, () -> new Finding(code, path, null, 1L, message.get()));
  }

  /** Calls {@code finding} only for the first violation of {@code code} at {@code path}. */
  void addFinding(Code code, ColumnPath path, Supplier<Finding> finding) {
    for (int i = columnStartIndex; i < findings.size(); i++) {
      if (findings.get(i).code() == code && path.equals(findings.get(i).path())) {
        return;
      }
    }
    if (findings.isEmpty()) {
      findings = new ArrayList<>();
    }
    findings.add(finding.get());
  }
}
