package io.arrowproof.formats;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.SchemaField;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of auditing a file or a byte range of it. A null component is unknown.
 *
 * @param rowCount of the entire file, also in the report of a range; for text, the line count of
 *     the range
 * @param findings one per column and code; row indices are relative to the start of the file
 * @param writer the writer name in the file's metadata
 * @param schema the file's top-level columns; null for text
 * @param readOptions the options with which Spark loads a CSV or JSON file correctly
 */
public record FileReport(
    @Nullable Format format,
    @Nullable Long rowCount,
    List<Finding> findings,
    @Nullable String writer,
    @Nullable List<SchemaField> schema,
    @Nullable Map<String, String> readOptions)
    implements Serializable {

  /** The overall result for a file. */
  public enum Status {
    VALID,
    INVALID,
    /** No violation was found, but part of the file could not be validated. */
    UNCHECKED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public FileReport {
    findings = List.copyOf(findings);
  }

  public FileReport(
      @Nullable Format format,
      @Nullable Long rowCount,
      List<Finding> findings,
      @Nullable String writer,
      @Nullable List<SchemaField> schema) {
    this(format, rowCount, findings, writer, schema, null);
  }

  public Status status() {
    if (findings.isEmpty()) {
      return Status.VALID;
    }
    boolean hasOnlyUncheckedFindings =
        findings.stream().allMatch(finding -> finding.code().kind() == Code.Kind.UNCHECKED);
    return hasOnlyUncheckedFindings ? Status.UNCHECKED : Status.INVALID;
  }

  /** Merges the reports of two ranges of one file, in either order. */
  public FileReport merge(FileReport other) {
    FindingCollector mergedFindings = new FindingCollector();
    mergedFindings.addAll(findings, 0);
    mergedFindings.addAll(other.findings, 0);
    return new FileReport(
        format != null ? format : other.format,
        mergeRowCounts(other),
        mergedFindings.toList(),
        writer != null ? writer : other.writer,
        schema != null ? schema : other.schema,
        readOptions != null ? readOptions : other.readOptions);
  }

  private @Nullable Long mergeRowCounts(FileReport other) {
    if (rowCount == null || other.rowCount == null) {
      return rowCount != null ? rowCount : other.rowCount;
    }
    return format != null && format.hasTextRecords() ? rowCount + other.rowCount : rowCount;
  }
}
