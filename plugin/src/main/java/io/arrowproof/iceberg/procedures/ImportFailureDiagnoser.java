package io.arrowproof.iceberg.procedures;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.iceberg.audit.IcebergAudit;
import io.arrowproof.sql.SparkInvalidDataException;
import io.arrowproof.sql.audit.AuditSummary;
import io.arrowproof.sql.compat.TableName;
import io.arrowproof.write.FindingFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.TableMigrationUtil;
import org.apache.iceberg.spark.Spark3Util.CatalogAndIdentifier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;

/**
 * Iceberg reads each footer to list an import's files, and so fails on a truncated file or an
 * unsigned column before the audit runs. This class finds that file and reports it as a finding.
 *
 * @param sourceArguments the table function's arguments, with markers for {@code parameterValues}
 */
record ImportFailureDiagnoser(String sourceArguments, Map<String, Object> parameterValues) {
  private static final Set<String> FORMATS = Set.of("parquet", "orc", "avro");

  /** The source of {@code add_files} is a table, or a path qualified by a format name. */
  static ImportFailureDiagnoser forSource(CatalogAndIdentifier source) {
    String[] namespace = source.identifier().namespace();
    return namespace.length == 1 && FORMATS.contains(namespace[0].toLowerCase(Locale.ROOT))
        ? new ImportFailureDiagnoser(
            "path => :path, format => :format",
            Map.of("path", source.identifier().name(), "format", namespace[0]))
        : forTable(TableName.of(source.catalog(), source.identifier()).toString());
  }

  static ImportFailureDiagnoser forTable(CatalogTable source) {
    return forTable(source.identifier().quotedString());
  }

  private static ImportFailureDiagnoser forTable(String tableName) {
    return new ImportFailureDiagnoser("table_name => :name", Map.of("name", tableName));
  }

  /**
   * Throws a rejection if {@code failure} occurred in Iceberg's listing and a footer is invalid.
   */
  void throwIfFileIsUnreadable(Exception failure, CommitFileValidator validator, Table target) {
    if (!isListingFailure(failure)) {
      return;
    }
    Optional<AuditedFile> unreadableFile;
    try {
      unreadableFile =
          CommitFileValidator.findFirstFile(
              auditFooters(validator, target),
              finding -> finding.code().kind() == Code.Kind.STRUCTURE);
    } catch (Exception e) {
      failure.addSuppressed(e);
      return;
    }
    if (unreadableFile.isPresent()) {
      AuditedFile file = unreadableFile.get();
      RuntimeException rejection =
          new SparkInvalidDataException(
              file.report().findings(),
              validator.formatFindings(file) + FindingFormatter.NOTHING_COMMITTED);
      rejection.addSuppressed(failure);
      throw rejection;
    }
  }

  private static boolean isListingFailure(Exception failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .flatMap(cause -> Arrays.stream(cause.getStackTrace()))
        .anyMatch(frame -> frame.getClassName().equals(TableMigrationUtil.class.getName()));
  }

  private AuditSummary auditFooters(CommitFileValidator validator, Table target) {

    Dataset<Row> files =
        validator
            .spark()
            .sql(
                "SELECT DISTINCT file, format FROM validate_arrow('minimal', %s)"
                    .formatted(sourceArguments),
                parameterValues);
    AuditOptions footerOptions = AuditOptions.at(Level.MINIMAL);
    return AuditSummary.of(
        new IcebergAudit(validator.spark(), target, target.schema(), footerOptions, List.of())
            .auditUnlistedFiles(files));
  }
}
