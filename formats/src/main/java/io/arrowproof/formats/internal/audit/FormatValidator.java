package io.arrowproof.formats.internal.audit;

import java.io.IOException;

/** Validates the files of one format. */
@FunctionalInterface
public interface FormatValidator {
  /**
   * Validates a non-empty file and adds the findings to {@code context}. Throws a {@link
   * io.arrowproof.formats.internal.io.CorruptFileException} if decoding cannot continue.
   */
  void validateFile(FileAuditContext context) throws IOException;
}
