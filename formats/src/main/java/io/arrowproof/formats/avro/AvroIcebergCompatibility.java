package io.arrowproof.formats.avro;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.schema.SchemaField;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reports Avro columns whose type is compatible with an Iceberg table but unreadable by Iceberg.
 */
final class AvroIcebergCompatibility {
  private AvroIcebergCompatibility() {}

  /** {@code schema} is the only non-null branch of {@code declaredSchema}, or else equal to it. */
  static void validateColumn(
      FileAuditContext context,
      SchemaField column,
      ColumnPath path,
      Schema declaredSchema,
      Schema schema) {
    TargetColumn target = context.getTargetColumn(column);
    if (target == null) {
      return;
    }
    boolean isOptionalUnion =
        declaredSchema.isNullable()
            && declaredSchema.isUnion()
            && declaredSchema.getTypes().size() == 2;
    String unsupportedType =
        declaredSchema.isUnion() && !isOptionalUnion
            ? "union"
            : findUnsupportedType(schema, target.column().type());
    if (unsupportedType != null) {
      target.reportUnreadableByIceberg(context, path, "Avro's " + unsupportedType);
    }
  }

  private static @Nullable String findUnsupportedType(Schema schema, ColumnType targetType) {
    String logicalType = String.valueOf(schema.getProp("logicalType"));
    boolean isUnsupported =
        switch (schema.getType()) {
          case INT -> logicalType.equals("time-millis");
          case LONG ->
              logicalType.startsWith("local-timestamp-")
                  || (logicalType.equals("timestamp-nanos") && targetType.unit() != NANOSECONDS);
          // Iceberg reads every UUID as 16 fixed bytes.
          case STRING -> logicalType.equals("uuid");
          default -> false;
        };
    return isUnsupported ? logicalType : null;
  }
}
