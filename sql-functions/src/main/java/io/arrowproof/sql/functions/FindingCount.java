package io.arrowproof.sql.functions;

import static java.util.Objects.requireNonNull;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.util.Map;

/** A finding of the aggregate. Its path is text, as in SQL values and in streaming state. */
record FindingCount(Code code, String columnPath, long invalidRowCount, String message) {
  static FindingCount of(Finding finding) {
    return new FindingCount(
        finding.code(),
        requireNonNull(finding.columnPath()),
        requireNonNull(finding.badRows()),
        finding.message());
  }

  Map.Entry<Code, String> getKey() {
    return Map.entry(code, columnPath);
  }

  FindingCount addRows(FindingCount other) {
    return new FindingCount(code, columnPath, invalidRowCount + other.invalidRowCount, message);
  }
}
