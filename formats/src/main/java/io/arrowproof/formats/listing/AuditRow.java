package io.arrowproof.formats.listing;

import io.arrowproof.engine.Finding;
import io.arrowproof.formats.FileReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The output rows of an audit, which the table function and the command line share. */
public final class AuditRow {
  private AuditRow() {}

  /**
   * Returns a row for each finding of {@code file}, or one row if it is valid. A row maps column
   * names, in column order, to values.
   */
  public static List<Map<String, @Nullable Object>> createRows(AuditedFile file) {
    List<Finding> findings = file.report().findings();
    String status = file.report().status().toString();
    return findings.isEmpty()
        ? List.of(createRow(file, status, null))
        : findings.stream().map(finding -> createRow(file, status, finding)).toList();
  }

  private static Map<String, @Nullable Object> createRow(
      AuditedFile file, String status, @Nullable Finding finding) {
    FileReport report = file.report();
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    row.put("file", file.location());
    row.put("format", Objects.toString(report.format(), null));
    row.put("status", status);
    row.put("row_count", report.rowCount());
    row.put("code", finding == null ? null : finding.code().toString());
    row.put("column_path", finding == null ? null : finding.columnPath());
    row.put("first_row", finding == null ? null : finding.firstRow());
    row.put("bad_rows", finding == null ? null : finding.badRows());
    row.put("message", finding == null ? null : finding.message());
    row.put("hint", finding == null ? null : finding.hint());
    row.put("partition_path", file.partitionPath());
    row.put("writer", report.writer());
    row.put("check_name", finding == null ? null : finding.checkName());
    row.put("read_options", report.readOptions());
    return row;
  }
}
