package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.formats.listing.FileAuditor;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Audits a table's files: first their bytes and manifest entries, then what requires their rows.
 */
public final class TableFileAuditor implements FileAuditor<TableFile> {
  /** Evaluates a table's user-defined checks on the live rows of a data file. */
  @FunctionalInterface
  public interface CheckEvaluator extends Serializable {
    List<Finding> findViolations(Table table, DataFile file) throws IOException;
  }

  /** The structural findings after which a file's rows are still safe to read. */
  private static final Set<Code> METADATA_CODES =
      EnumSet.of(Code.STATISTICS_MISMATCH, Code.MANIFEST_MISMATCH);

  private final TableContext context;
  private final @Nullable RepairHints hints;
  private final @Nullable CheckEvaluator checkEvaluator;
  private transient @Nullable ContentFileAudit fileAudit;

  /** {@code snapshot} contains the files; it is null for files that are not committed yet. */
  public TableFileAuditor(
      TableContext context, @Nullable Snapshot snapshot, @Nullable CheckEvaluator checkEvaluator) {
    this.context = context;
    this.hints = snapshot == null ? null : RepairHints.forSnapshot(snapshot);
    this.checkEvaluator = checkEvaluator;
  }

  @Override
  public long getLength(TableFile file) {
    return file instanceof TableFile.PuffinFile ? 0 : Math.max(0, file.entry().fileSizeInBytes());
  }

  /** Rows are read only after the entire file is validated, so such a file is not split. */
  @Override
  public boolean isSplittable(TableFile file) {
    return file.entry().format() == FileFormat.PARQUET
        && checkEvaluator == null
        && !new PartitionValidator(context, file.entry()).requiresRowScan();
  }

  @Override
  public AuditedFile auditFile(TableFile file, AuditOptions options) {
    if (fileAudit == null) {
      fileAudit = context.createFileAudit();
    }
    ContentFile<?> entry = file.entry();
    FileReport report =
        file instanceof TableFile.PuffinFile puffinFile
            ? fileAudit.auditVectors(puffinFile.entries(), options)
            : fileAudit.auditFile(entry, options);
    if (options.start() == 0 && isReadable(report)) {
      // The name mapping of a file that is not committed yet may be missing from the table.
      boolean validatesLooseBounds =
          hints != null && options.level().includes(Level.FULL) && report.findings().isEmpty();
      report =
          report.merge(
              new FileReport(
                  null, null, validateRows(entry, options, validatesLooseBounds), null, null));
    }
    if (hints != null && !report.findings().isEmpty()) {
      report =
          new FileReport(
              report.format(),
              report.rowCount(),
              hints.addHints(entry, report.findings()),
              report.writer(),
              report.schema());
    }
    PartitionSpec spec = Manifests.getSpec(context.getTable(), entry);
    String partitionPath = spec.isPartitioned() ? spec.partitionToPath(entry.partition()) : null;
    return new AuditedFile(entry.location(), partitionPath, report);
  }

  private List<Finding> validateRows(
      ContentFile<?> entry, AuditOptions options, boolean validatesLooseBounds) {
    List<Finding> findings = new ArrayList<>();
    try {
      findings.addAll(
          options
              .ignored()
              .filter(new PartitionValidator(context, entry).validateFile(options.level())));
      if (validatesLooseBounds) {
        findings.addAll(
            options.ignored().filter(LooseBoundsValidator.validateFile(context, entry)));
      }
      if (checkEvaluator != null
          && entry.content() == FileContent.DATA
          && entry instanceof DataFile dataFile) {
        findings.addAll(checkEvaluator.findViolations(context.getTable(), dataFile));
      }
    } catch (IOException | RuntimeException e) {
      // The exception's message could contain a cell's value.
      String message =
          "cannot read the rows to validate their partition, their bounds and the table's checks: "
              + e.getClass().getSimpleName();
      findings.add(Finding.of(Code.IO_ERROR, message));
    }
    return findings;
  }

  private static boolean isReadable(FileReport report) {
    return report.findings().stream()
        .map(Finding::code)
        .allMatch(code -> code.kind() == Code.Kind.VALUE || METADATA_CODES.contains(code));
  }
}
