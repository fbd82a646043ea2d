package io.arrowproof.cli.report;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One output row of {@code validate_arrow} or {@code validate_checks}, or one row of a results
 * table.
 *
 * @param values by column name, in column order
 */
public record ResultRow(Map<String, @Nullable Object> values) {
  public boolean hasValue(String columnName) {
    return values.get(columnName) != null;
  }

  /** Returns the value as text, or an empty string if it is null. */
  String getText(String columnName) {
    return Objects.toString(values.get(columnName), "");
  }

  @Nullable Long getCount(String columnName) {
    return values.get(columnName) instanceof Number number ? number.longValue() : null;
  }

  /** Returns {@code failed_rows / row_count} of a check, or 0 if either is unknown. */
  double getFailureRate() {
    Long rowCount = getCount("row_count");
    Long failedRowCount = getCount("failed_rows");
    return rowCount == null || failedRowCount == null || rowCount == 0
        ? 0
        : (double) failedRowCount / rowCount;
  }

  /** Returns the position and the message of a finding, or the message of a check. */
  String formatDetails() {
    String location =
        Stream.of(
                formatLabeledValue("column ", "column_path"),
                formatLabeledValue("row ", "first_row"),
                formatLabeledValue("bad rows ", "bad_rows"))
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining(", "));
    return (location.isEmpty() ? "" : location + ": ") + getText("message");
  }

  private String formatLabeledValue(String label, String columnName) {
    return hasValue(columnName) ? label + getText(columnName) : "";
  }
}
