package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.List;

/** Validates the manifest counts that depend only on the file's schema and row count. */
final class ManifestCountValidator {
  private record CountedField(ColumnPath path, SchemaField tableField) {}

  private final FileAuditContext context;
  private final List<CountedField> topLevelColumns = new ArrayList<>();
  private final List<CountedField> missingFields = new ArrayList<>();

  ManifestCountValidator(FileAuditContext context) {
    this.context = context;
  }

  /** Registers a column that has one value or null per row. */
  void addTopLevelColumn(ColumnPath path, SchemaField tableField) {
    if (tableField.children().isEmpty()) {
      topLevelColumns.add(new CountedField(path, tableField));
    }
  }

  /** Registers a field that the file lacks, and that therefore reads as null. */
  void addMissingField(ColumnPath path, SchemaField tableField) {
    if (tableField.children().isEmpty()) {
      missingFields.add(new CountedField(path, tableField));
    } else if (tableField.type().kind() == ColumnType.Kind.STRUCT) {
      tableField.children().forEach(child -> addMissingField(path.child(child.name()), child));
    }
  }

  void validateCounts(long fileRowCount) {
    for (CountedField column : topLevelColumns) {
      Long valueCount = context.getManifest().getColumnMetrics(column.tableField()).valueCount();
      if (valueCount != null && valueCount != fileRowCount) {
        reportMismatch(
            column,
            "manifest value_counts is %d for field id %d, but the file has %d rows"
                .formatted(valueCount, column.tableField().id(), fileRowCount));
      }
    }
    for (CountedField field : missingFields) {
      ManifestColumnMetrics metrics = context.getManifest().getColumnMetrics(field.tableField());
      Long nullCount = metrics.nullCount();
      Long valueCount = metrics.valueCount();
      if (fileRowCount > 0
          && nullCount != null
          && (nullCount == 0 || (valueCount != null && nullCount < valueCount))) {
        reportMismatch(
            field,
            "manifest null_value_counts is %d for field id %d, but the file lacks the column, so all %d rows are null"
                .formatted(nullCount, field.tableField().id(), fileRowCount));
      }
    }
  }

  private void reportMismatch(CountedField field, String message) {
    context.addTableFinding(Finding.inColumn(Code.MANIFEST_MISMATCH, field.path(), message));
  }
}
