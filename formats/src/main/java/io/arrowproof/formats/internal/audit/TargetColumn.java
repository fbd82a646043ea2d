package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;

/** The table column that reads a file column, and the manifest's metrics for it. */
public record TargetColumn(SchemaField column, ManifestColumnMetrics metrics) {
  /** Reports a compatible {@code fileType} that Iceberg's readers do not convert to this type. */
  public void reportUnreadableByIceberg(
      FileAuditContext context, ColumnPath path, Object fileType) {
    context.addFinding(
        Code.SCHEMA_MISMATCH, path, formatUnreadableMessage(fileType, column.type()));
  }

  static String formatUnreadableMessage(Object fileType, ColumnType tableType) {
    return "the file's type is %s, which Iceberg fails to read as %s"
        .formatted(fileType, tableType);
  }
}
