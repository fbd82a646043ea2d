package io.arrowproof.iceberg.scan;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.FileReport;
import io.arrowproof.tables.iceberg.ContentFileAudit;
import io.arrowproof.tables.iceberg.TableContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Reads the files of one table for {@link FileCheck}s. Not thread-safe. */
final class FileInspector {
  private final Table table;
  private final ContentFileAudit audit;
  private final TableContext context;

  FileInspector(TableContext context) {
    this.table = context.getTable();
    this.audit = context.createFileAudit();
    this.context = context;
  }

  Table getTable() {
    return table;
  }

  FileReport auditFile(ContentFile<?> file, Level level) {
    return audit.auditFile(file, AuditOptions.at(level));
  }

  /** The metrics that Iceberg derives from the footer; empty if the format or file has none. */
  Optional<Metrics> readFooterMetrics(ContentFile<?> file) {
    return context.readFooterMetrics(file);
  }

  /**
   * Whether {@code finding} can change the result of a statement without failing it. A reader fails
   * on a missing file, and an unchecked file, such as an encrypted one, is not known to be invalid.
   */
  static boolean isSilentError(Finding finding) {
    return finding.code() == Code.IO_ERROR
        || (finding.code().kind() == Code.Kind.STRUCTURE && finding.code() != Code.FILE_MISSING);
  }

  /** Whether {@code finding} applies to the entire file or to one of {@code fieldIds}. */
  boolean affectsFields(Finding finding, Set<Integer> fieldIds) {
    ColumnPath path = finding.path();
    return path == null || findFieldId(path).filter(fieldIds::contains).isPresent();
  }

  Optional<Integer> findFieldId(@Nullable ColumnPath path) {
    NestedField field = null;
    Type type = table.schema().asStruct();
    for (String name : path == null ? List.<String>of() : path.getNames()) {
      List<NestedField> fields = type.isNestedType() ? type.asNestedType().fields() : List.of();
      field = fields.stream().filter(child -> child.name().equals(name)).findAny().orElse(null);
      if (field == null) {
        break;
      }
      type = field.type();
    }
    return Optional.ofNullable(field).map(NestedField::fieldId);
  }
}
