package io.arrowproof.cli.report;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The input of every report format.
 *
 * @param subject the paths or the table that was validated
 * @param rowsByName the rows of each file, or the one row of each check
 * @param history earlier rows of the results table, oldest first
 */
public record Results(
    Kind kind, String subject, Map<String, List<ResultRow>> rowsByName, List<ResultRow> history) {

  /** The function that produced the rows. */
  public enum Kind {
    AUDIT("Files", "file", List.of("valid", "invalid", "unchecked")),
    CHECKS("Checks", "check_name", List.of("passed", "failed", "warned", "skipped", "error"));

    private final String label;
    private final String nameColumn;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> statuses;

    Kind(String label, String nameColumn, List<String> statuses) {
      this.label = label;
      this.nameColumn = nameColumn;
      this.statuses = statuses;
    }
  }

  public static Results of(
      Kind kind, String subject, List<ResultRow> rows, List<ResultRow> history) {
    return new Results(
        kind,
        subject,
        rows.stream()
            .collect(groupingBy(row -> row.getText(kind.nameColumn), TreeMap::new, toList())),
        history);
  }

  /** Returns the most severe outcome of any row. */
  public Outcome getOutcome() {
    return getRows().stream().map(Outcome::of).max(naturalOrder()).orElse(Outcome.PASSED);
  }

  List<ResultRow> getRows() {
    return rowsByName.values().stream().flatMap(List::stream).toList();
  }

  /** Counts the files or checks of each status. All rows of one file have the same status. */
  Map<String, Long> countByStatus() {
    Map<String, Long> counts = new LinkedHashMap<>();
    kind.statuses.forEach(status -> counts.put(status, 0L));
    rowsByName.values().forEach(rows -> counts.merge(rows.get(0).getText("status"), 1L, Long::sum));
    return counts;
  }

  /** Returns a line such as {@code Files: 2 valid, 1 invalid, 0 unchecked}. */
  String formatCounts() {
    return countByStatus().entrySet().stream()
        .map(count -> count.getValue() + " " + count.getKey())
        .collect(joining(", ", kind.label + ": ", ""));
  }
}
