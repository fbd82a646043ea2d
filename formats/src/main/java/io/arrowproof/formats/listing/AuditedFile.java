package io.arrowproof.formats.listing;

import io.arrowproof.engine.Finding;
import io.arrowproof.formats.FileReport;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The audit result of one file, or of one byte range of it.
 *
 * @param partitionPath such as {@code day=2026-01-01/shop=7}; null for an unpartitioned file
 */
public record AuditedFile(String location, @Nullable String partitionPath, FileReport report)
    implements Serializable {

  /** Returns the result for a file, directory or manifest that could not be read. */
  public static AuditedFile createUnreadable(
      String location, @Nullable String partitionPath, Finding finding) {
    return new AuditedFile(
        location, partitionPath, new FileReport(null, null, List.of(finding), null, null));
  }

  /** Returns a copy with {@code findings} added. */
  public AuditedFile withFindings(List<Finding> findings) {
    return findings.isEmpty()
        ? this
        : mergeReport(new FileReport(null, null, findings, null, null));
  }

  public AuditedFile mergeReport(FileReport otherReport) {
    return new AuditedFile(location, partitionPath, report.merge(otherReport));
  }
}
