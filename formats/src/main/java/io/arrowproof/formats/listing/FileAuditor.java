package io.arrowproof.formats.listing;

import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.schema.Format;
import java.io.Serializable;

/**
 * Audits one type of listed file. It is serialized with every task, so large state belongs in a
 * broadcast variable.
 */
public interface FileAuditor<F extends Serializable> extends Serializable {
  /** Returns the listed length in bytes, which determines how files are assigned to tasks. */
  long getLength(F file);

  /** Whether byte ranges of {@code file} can be audited independently. */
  boolean isSplittable(F file);

  /** Audits the byte range in {@code options}. Must not throw for an invalid file. */
  AuditedFile auditFile(F file, AuditOptions options);

  /**
   * Returns the result of {@code file}, given the merged results of several ranges that cover it.
   */
  default AuditedFile completeResult(F file, AuditedFile mergedResult, AuditOptions options) {
    // A range of text has no absolute line numbers, so violations are located in a second pass.
    Format format = mergedResult.report().format();
    return format != null && format.hasTextRecords() && !mergedResult.report().findings().isEmpty()
        ? auditFile(file, options)
        : mergedResult;
  }
}
