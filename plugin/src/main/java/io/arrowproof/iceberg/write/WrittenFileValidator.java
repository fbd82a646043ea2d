package io.arrowproof.iceberg.write;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.tables.iceberg.ContentFileAudit;
import io.arrowproof.write.FailurePolicy;
import io.arrowproof.write.InvalidFile;
import io.arrowproof.write.WritePolicy;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Validates the stored length and footer of a task's files, or under read-back every page. */
final class WrittenFileValidator {
  private WrittenFileValidator() {}

  /**
   * Returns null if all files are valid.
   *
   * @throws IOException if a file cannot be read, so that Spark retries the task
   */
  static @Nullable InvalidFile findFirstInvalidFile(
      Table table, List<ContentFile<?>> files, WritePolicy policy) throws IOException {
    if (policy.level() == Level.NONE && !policy.readBack()) {
      return null;
    }
    ContentFileAudit audit = new ContentFileAudit(table, table.schema());
    AuditOptions options = AuditOptions.at(getAuditLevel(policy)).withIgnored(policy.ignored());
    Set<String> auditedLocations = new HashSet<>();
    for (ContentFile<?> file : files) {
      // Many deletion vectors share one file, and so one footer.
      if (auditedLocations.add(file.location()) || policy.readBack()) {
        List<Finding> violations =
            selectViolations(table, file, audit.auditFile(file, options).findings(), policy);
        if (!violations.isEmpty()) {
          return new InvalidFile(file.location(), violations);
        }
      }
    }
    return null;
  }

  private static Level getAuditLevel(WritePolicy policy) {
    if (!policy.readBack()) {
      return Level.MINIMAL;
    }
    return policy.level() == Level.STRICT ? Level.STRICT : Level.FULL;
  }

  private static List<Finding> selectViolations(
      Table table, ContentFile<?> file, List<Finding> findings, WritePolicy policy)
      throws IOException {
    for (Finding finding : findings) {
      if (finding.code() == Code.IO_ERROR) {
        throw new IOException(finding.describe(file.location()));
      }
    }
    if (!policy.readBack()
        && !findings.isEmpty()
        && findings.stream().allMatch(finding -> finding.code().kind() == Code.Kind.UNCHECKED)) {
      // For example, only the length of an encrypted file can be validated.
      return validateLength(table, file);
    }
    return findings.stream()
        .filter(finding -> !FailurePolicy.isTolerated(policy.onFailure(), finding))
        .toList();
  }

  private static List<Finding> validateLength(Table table, ContentFile<?> file) {
    long storedLength = table.io().newInputFile(file.location()).getLength();
    String message =
        "the file has %d bytes, but %d were written"
            .formatted(storedLength, file.fileSizeInBytes());
    return storedLength == file.fileSizeInBytes()
        ? List.of()
        : List.of(Finding.of(storedLength == 0 ? Code.FILE_EMPTY : Code.FILE_TRUNCATED, message));
  }
}
