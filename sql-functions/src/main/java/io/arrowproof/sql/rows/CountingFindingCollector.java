package io.arrowproof.sql.rows;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Counts invalid rows by column path and code. Formats only the first message of each. */
public final class CountingFindingCollector extends RowFindingCollector {
  private static final class FindingCounter {
    final Finding firstFinding;
    long rowCount;
    long lastRowIndex = -1;

    FindingCounter(Finding firstFinding) {
      this.firstFinding = firstFinding;
    }
  }

  private final Map<ColumnPath, Map<Code, FindingCounter>> countersByPathAndCode = new HashMap<>();
  private final List<FindingCounter> counters = new ArrayList<>();
  private long rowIndex;

  /** Call before each row. A row is counted once for each column path and code. */
  public void startRow() {
    rowIndex++;
  }

  /** Returns the findings, each with its invalid row count and without a row index. */
  @Override
  public List<Finding> toList() {
    return counters.stream()
        .map(counter -> counter.firstFinding.withRows(null, counter.rowCount))
        .toList();
  }

  @Override
  void addFinding(Code code, ColumnPath path, Supplier<Finding> finding) {
    Map<Code, FindingCounter> countersByCode =
        countersByPathAndCode.computeIfAbsent(path, key -> new EnumMap<>(Code.class));
    FindingCounter counter = countersByCode.get(code);
    if (counter == null) {
      counter = new FindingCounter(finding.get());
      countersByCode.put(code, counter);
      counters.add(counter);
    }
    if (counter.lastRowIndex != rowIndex) {
      counter.lastRowIndex = rowIndex;
      counter.rowCount++;
    }
  }
}
