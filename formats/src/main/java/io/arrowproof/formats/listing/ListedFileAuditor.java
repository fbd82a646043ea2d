package io.arrowproof.formats.listing;

import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.Format;
import java.net.URI;
import java.util.Locale;
import org.apache.hadoop.fs.Path;

/** Audits the files that a {@link FileLister} returned. */
public record ListedFileAuditor(Storage storage, TargetTable target)
    implements FileAuditor<ListedFile> {
  @Override
  public long getLength(ListedFile file) {
    return file.length();
  }

  /** Parquet, CSV and JSON are splittable, and a file without an extension may be Parquet. */
  @Override
  public boolean isSplittable(ListedFile file) {
    String fileName = file.uri().substring(file.uri().lastIndexOf('/') + 1);
    Format format = Format.findByExtension(fileName.toLowerCase(Locale.ROOT));
    return fileName.contains(".parq")
        || !fileName.contains(".")
        || format == Format.PARQUET
        || (format != null && format.hasTextRecords());
  }

  @Override
  public AuditedFile auditFile(ListedFile file, AuditOptions options) {
    URI uri = URI.create(file.uri());
    String location = new Path(uri).toString();
    String partitionPath = file.partitionPath();
    Finding listingError = file.listingError();
    if (listingError != null) {
      return AuditedFile.createUnreadable(location, partitionPath, listingError);
    }
    FileReport report =
        FileAudit.audit(
            location,
            () -> storage.openFile(uri, file.length()),
            options,
            target.getExpected(partitionPath));
    AuditedFile result = new AuditedFile(location, partitionPath, report);
    if (partitionPath == null || options.start() > 0 || !options.level().includes(Level.MINIMAL)) {
      return result;
    }
    return result.withFindings(
        options.ignored().filter(target.validatePartition(partitionPath, report.rowCount())));
  }
}
