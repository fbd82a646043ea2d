package io.arrowproof.formats.orc;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.schema.SchemaField;
import java.util.List;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;

/** Reports ORC columns whose type is compatible with an Iceberg table but unreadable by Iceberg. */
final class OrcIcebergCompatibility {
  private OrcIcebergCompatibility() {}

  static void validateColumns(
      FileAuditContext context,
      ColumnPath parentPath,
      List<TypeDescription> types,
      List<SchemaField> columns) {
    for (int i = 0; i < columns.size(); i++) {
      SchemaField column = columns.get(i);
      TargetColumn target = context.getTargetColumn(column);
      if (target == null) {
        continue;
      }
      ColumnPath path = parentPath.child(column.name());
      Category storedType = types.get(i).getCategory();
      ColumnType targetType = target.column().type();
      if (storedType == Category.UNION || !isReadable(storedType, targetType)) {
        target.reportUnreadableByIceberg(context, path, "ORC's " + storedType.getName());
      } else if (!column.children().isEmpty()) {
        validateColumns(context, path, types.get(i).getChildren(), column.children());
      }
    }
  }

  private static boolean isReadable(Category storedType, ColumnType targetType) {
    return switch (targetType.kind()) {
      case TIMESTAMP -> storedType == Category.TIMESTAMP_INSTANT;
      case TIMESTAMP_NTZ -> storedType == Category.TIMESTAMP;
      case INTEGER ->
          targetType.size() < Long.SIZE
              || storedType == Category.INT
              || storedType == Category.LONG;
      default -> true;
    };
  }
}
