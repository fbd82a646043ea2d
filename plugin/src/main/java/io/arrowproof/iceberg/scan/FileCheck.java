package io.arrowproof.iceberg.scan;

import io.arrowproof.engine.Finding;
import java.io.Serializable;
import java.util.List;
import org.apache.iceberg.ContentFile;

/** Verifies one manifest entry against its file, to the extent that a statement depends on it. */
sealed interface FileCheck extends Serializable
    permits ReadFileCheck, SkippedFileCheck, DeletedFileCheck {
  ContentFile<?> file();

  /** The inputs of a cacheable result, other than the entry and the table. */
  String getCacheScope();

  Result verifyEntry(FileInspector inspector);

  /**
   * The outcome of a check.
   *
   * @param findings empty if the statement may depend on the entry
   * @param isCacheable whether every check of this entry with the same cache scope passes
   */
  record Result(List<Finding> findings, boolean isCacheable) implements Serializable {
    static final Result VERIFIED = new Result(List.of(), true);
    static final Result PASSED = new Result(List.of(), false);

    static Result of(List<Finding> findings) {
      return new Result(findings, false);
    }
  }
}
