package io.arrowproof.tables.iceberg;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.apache.iceberg.Schema;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Converts an Iceberg schema to the fields that files are validated against. */
public final class IcebergSchemas {
  private IcebergSchemas() {}

  /** For files whose rows are to be inserted, which resolves columns by name. */
  public static List<SchemaField> toInsertFields(Schema schema) {
    return convertFields(
        schema.columns(),
        (field, column) -> column.withSuppliedExternally(field.writeDefault() != null));
  }

  /** For data files. A file may omit the fields in {@code identitySourceIds}. */
  static List<SchemaField> toStoredFields(
      Schema schema,
      @Nullable NameMapping nameMapping,
      Set<Integer> identitySourceIds,
      SchemaHistory history) {
    return convertFields(
        schema.columns(),
        (field, column) -> {
          MappedField mappedField = nameMapping == null ? null : nameMapping.find(field.fieldId());
          return column
              .withId(field.fieldId())
              .withAliases(mappedField == null ? List.of() : List.copyOf(mappedField.names()))
              .withHistoricalNames(history.getNames(field.fieldId()))
              .withSuppliedExternally(
                  field.initialDefault() != null || identitySourceIds.contains(field.fieldId()));
        });
  }

  /** For delete files, which have no name mapping and may omit all fields but {@code keyIds}. */
  static List<SchemaField> toDeleteFields(
      Schema schema, Set<Integer> keyIds, SchemaHistory history) {
    return convertFields(
        schema.columns(),
        (field, column) ->
            column
                .withId(field.fieldId())
                .withHistoricalNames(history.getNames(field.fieldId()))
                .withRequired(field.isRequired() && keyIds.contains(field.fieldId())));
  }

  /** O(fields). Iceberg's own column names are ambiguous if a name contains a dot. */
  public static ColumnPath getColumnPath(Schema schema, int fieldId) {
    Map<Integer, Integer> parentIds = TypeUtil.indexParents(schema.asStruct());
    List<String> names = new ArrayList<>();
    for (Integer id = fieldId; id != null; id = parentIds.get(id)) {
      names.add(0, schema.findField(id).name());
    }
    return ColumnPath.of(names);
  }

  private static List<SchemaField> convertFields(
      List<NestedField> fields, BiFunction<NestedField, SchemaField, SchemaField> decorator) {
    return fields.stream()
        .map(field -> {
          Type type = field.type();
          List<SchemaField> children =
              type.isNestedType()
                  ? convertFields(type.asNestedType().fields(), decorator)
                  : List.of();
          SchemaField column = SchemaField.of(field.name(), convertType(type), children);
          return decorator.apply(field, column.withRequired(field.isRequired()));
        })
        .toList();
  }

  private static ColumnType convertType(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case INTEGER -> ColumnType.ofInteger(32);
      case LONG -> ColumnType.ofInteger(64);
      case FLOAT -> ColumnType.ofFloat(32);
      case DOUBLE -> ColumnType.ofFloat(64);
      case DATE -> ColumnType.DATE;
      case TIME -> ColumnType.ofTime(MICROSECONDS);
      case TIMESTAMP -> convertTimestamp(type, Types.TimestampType.withZone(), MICROSECONDS);
      case TIMESTAMP_NANO ->
          convertTimestamp(type, Types.TimestampNanoType.withZone(), NANOSECONDS);
      case STRING -> ColumnType.STRING;
      case UUID -> ColumnType.UUID;
      case FIXED -> ColumnType.ofFixedBinary(((Types.FixedType) type).length());
      case BINARY -> ColumnType.BINARY;
      case DECIMAL -> convertDecimal((Types.DecimalType) type);
      case STRUCT -> ColumnType.STRUCT;
      case LIST -> ColumnType.LIST;
      case MAP -> ColumnType.MAP;
      case VARIANT -> ColumnType.VARIANT;
      default -> ColumnType.OTHER;
    };
  }

  private static ColumnType convertTimestamp(Type type, Type zonedType, TimeUnit unit) {
    return type.equals(zonedType) ? ColumnType.ofTimestamp(unit) : ColumnType.ofTimestampNtz(unit);
  }

  private static ColumnType convertDecimal(Types.DecimalType type) {
    return ColumnType.ofDecimal(type.precision(), type.scale());
  }
}
