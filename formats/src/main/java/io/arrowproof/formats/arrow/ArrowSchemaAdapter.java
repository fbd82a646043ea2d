package io.arrowproof.formats.arrow;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.Layout;
import io.arrowproof.engine.internal.array.PhysicalType;
import io.arrowproof.engine.internal.array.VariantFields;
import io.arrowproof.engine.internal.ipc.IpcSchema;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.SingleValueAdapter;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Converts an Arrow schema to the field model, and adds the table's constraints to its fields. */
final class ArrowSchemaAdapter {
  private final FileAuditContext context;
  private final IdentityHashMap<ArrowField, SchemaField> schemaFields = new IdentityHashMap<>();
  private final IdentityHashMap<SchemaField, ColumnPath> paths = new IdentityHashMap<>();
  private final Map<Long, ArrowField> dictionaries = new HashMap<>();

  ArrowSchemaAdapter(FileAuditContext context) {
    this.context = context;
  }

  IpcSchema adaptSchema(IpcSchema schema) {
    dictionaries.putAll(schema.dictionaries());
    context.setSchema(
        schema.fields().stream().map(column -> toSchemaField(column, ColumnPath.ROOT)).toList());
    if (context.getTable().columns().isEmpty()) {
      return schema;
    }
    Map<Long, ArrowField> constrainedDictionaries = new HashMap<>();
    dictionaries.forEach((dictionaryId, values) ->
        constrainedDictionaries.put(dictionaryId, addTableConstraints(values)));
    return new IpcSchema(
        schema.fields().stream().map(this::addTableConstraints).toList(),
        constrainedDictionaries,
        schema.bigEndian());
  }

  /** Dictionary encoding, run-end encoding and map entries are layouts, so they add no field. */
  private SchemaField toSchemaField(ArrowField column, ColumnPath parentPath) {
    ColumnPath path = parentPath.child(column.getName());
    ArrowField.checkDepth(path.getNames().size());
    ArrowField values = getValueField(column);
    List<SchemaField> children = new ArrayList<>();
    ArrowField parent = values.getLayout() == Layout.MAP ? values.children().get(0) : values;
    ColumnType type = values.type().getColumnType();
    if (!type.equals(ColumnType.OTHER) && !type.equals(ColumnType.VARIANT)) {
      parent.children().forEach(child -> children.add(toSchemaField(child, path)));
    }
    SchemaField schemaField =
        SchemaField.of(column.getName(), type, children).withRequired(!column.nullable());
    paths.put(schemaField, path);
    schemaFields.put(column, schemaField);
    schemaFields.putIfAbsent(values, schemaField);
    return schemaField;
  }

  /**
   * Marks a struct that the table reads as a variant, so that the engine validates its contents.
   */
  private ArrowField toVariant(ArrowField struct, ColumnPath path) {
    ArrowField variant =
        ArrowField.of(struct.getName(), struct.nullable(), PhysicalType.VARIANT, struct.children())
            .withPath(struct.path());
    String expectedType = VariantFields.findTypeError(variant);
    if (expectedType == null) {
      return variant;
    }
    context.addFinding(
        Code.SCHEMA_MISMATCH,
        path,
        FormatErrors.formatMismatch(expectedType, "a different struct"));
    return struct;
  }

  private ArrowField getValueField(ArrowField column) {
    if (column.isDictionaryEncoded()) {
      return getValueField(Objects.requireNonNull(dictionaries.get(column.dictionaryId())));
    }
    return column.getLayout() == Layout.RUN_END ? getValueField(column.children().get(1)) : column;
  }

  private ArrowField addTableConstraints(ArrowField column) {
    ArrowField constrainedField =
        column.withChildren(column.children().stream().map(this::addTableConstraints).toList());
    SchemaField schemaField = schemaFields.get(column);
    TargetColumn target = schemaField == null ? null : context.getTargetColumn(schemaField);
    if (schemaField == null || target == null) {
      return constrainedField;
    }
    constrainedField =
        target.column().required() ? constrainedField.toRequired() : constrainedField;
    if (column.type().equals(PhysicalType.STRUCT)
        && target.column().type().equals(ColumnType.VARIANT)) {
      return toVariant(constrainedField, Objects.requireNonNull(paths.get(schemaField)));
    }
    return column.isDictionaryEncoded() || column.getLayout() == Layout.RUN_END
        ? constrainedField
        : constrainedField.withPredicates(
            SingleValueAdapter.createNarrowingPredicates(
                context, schemaField.type(), target.column().type()));
  }
}
