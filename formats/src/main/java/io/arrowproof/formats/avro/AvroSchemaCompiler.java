package io.arrowproof.formats.avro;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Compiles an Avro schema to fields and decoders, with Iceberg's field ids and logical maps. */
final class AvroSchemaCompiler {
  /** The field decoders of the records being compiled, which a recursive type refers to. */
  private final IdentityHashMap<Schema, List<AvroColumnDecoder>> enclosingRecords =
      new IdentityHashMap<>();

  private int columnCount;
  private int depth;

  AvroColumnDecoder compileColumn(
      String columnName, Schema declaredSchema, @Nullable Object fieldId) {
    FileLimits.checkLimit(++columnCount, FileLimits.MAX_COLUMN_COUNT, "fields in a schema");
    FileLimits.checkLimit(++depth, FileLimits.MAX_DEPTH, "levels of nesting");
    List<Schema> branches =
        declaredSchema.isUnion() ? declaredSchema.getTypes() : List.of(declaredSchema);
    List<Schema> nonNullBranches =
        branches.stream().filter(branch -> branch.getType() != Schema.Type.NULL).toList();
    Schema schema = nonNullBranches.size() == 1 ? nonNullBranches.get(0) : declaredSchema;
    List<AvroColumnDecoder> ancestorFields = enclosingRecords.get(schema);
    List<AvroColumnDecoder> children =
        ancestorFields != null ? ancestorFields : compileChildren(schema, nonNullBranches);
    depth--;
    ColumnType type = nonNullBranches.isEmpty() ? ColumnType.NULL : convertType(schema);
    SchemaField column =
        (ancestorFields != null
                ? SchemaField.of(columnName, ColumnType.OTHER)
                : SchemaField.of(
                    columnName, type, children.stream().map(AvroColumnDecoder::getColumn).toList()))
            .withId(fieldId instanceof Number number ? number.intValue() : null)
            .withRequired(nonNullBranches.size() == branches.size());
    return new AvroColumnDecoder(column, declaredSchema, schema, children);
  }

  private List<AvroColumnDecoder> compileChildren(Schema schema, List<Schema> branches) {
    List<AvroColumnDecoder> children = new ArrayList<>();
    switch (schema.getType()) {
      case RECORD -> {
        enclosingRecords.put(schema, children);
        schema.getFields().forEach(field -> children.add(compileColumn(field.name(), field)));
        enclosingRecords.remove(schema);
      }
      case ARRAY -> {
        Schema element = schema.getElementType();
        if (isLogicalMap(schema)) {
          children.add(compileColumn("key", element.getFields().get(0)));
          children.add(compileColumn("value", element.getFields().get(1)));
        } else {
          children.add(compileColumn("element", element, schema.getObjectProp("element-id")));
        }
      }
      case MAP -> {
        Schema keySchema = Schema.create(Schema.Type.STRING);
        children.add(compileColumn("key", keySchema, schema.getObjectProp("key-id")));
        children.add(
            compileColumn("value", schema.getValueType(), schema.getObjectProp("value-id")));
      }
      case UNION -> {
        for (Schema branch : branches) {
          children.add(compileColumn("member" + children.size(), branch, null));
        }
      }
      default -> {}
    }
    return children;
  }

  private AvroColumnDecoder compileColumn(String columnName, Schema.Field field) {
    return compileColumn(columnName, field.schema(), field.getObjectProp("field-id"));
  }

  /** Iceberg stores a map with non-string keys as an array of key-value records. */
  private static boolean isLogicalMap(Schema array) {
    Schema element = array.getElementType();
    return "map".equals(array.getProp("logicalType"))
        && element.getType() == Schema.Type.RECORD
        && element.getFields().size() == 2;
  }

  /** The specification requires ignoring a logical type that is invalid for its base type. */
  private static ColumnType convertType(Schema schema) {
    String logicalType = String.valueOf(schema.getProp("logicalType"));
    return switch (schema.getType()) {
      case BOOLEAN -> ColumnType.BOOLEAN;
      case INT ->
          switch (logicalType) {
            case "date" -> ColumnType.DATE;
            case "time-millis" -> ColumnType.ofTime(MILLISECONDS);
            default -> ColumnType.ofInteger(32);
          };
      case LONG -> convertLongType(schema, logicalType);
      case FLOAT -> ColumnType.ofFloat(32);
      case DOUBLE -> ColumnType.ofFloat(64);
      case STRING, ENUM -> ColumnType.STRING;
      case BYTES, FIXED -> convertBinaryType(schema, logicalType);
      case RECORD -> logicalType.equals("variant") ? ColumnType.VARIANT : ColumnType.STRUCT;
      case ARRAY -> isLogicalMap(schema) ? ColumnType.MAP : ColumnType.LIST;
      case MAP -> ColumnType.MAP;
      case UNION, NULL -> ColumnType.OTHER;
    };
  }

  private static ColumnType convertLongType(Schema schema, String logicalType) {
    TimeUnit unit =
        logicalType.endsWith("millis")
            ? MILLISECONDS
            : logicalType.endsWith("nanos") ? NANOSECONDS : MICROSECONDS;
    return switch (logicalType) {
      case "time-micros" -> ColumnType.ofTime(unit);
      case "timestamp-millis", "timestamp-micros", "timestamp-nanos" ->
          Boolean.FALSE.equals(schema.getObjectProp("adjust-to-utc"))
              ? ColumnType.ofTimestampNtz(unit)
              : ColumnType.ofTimestamp(unit);
      case "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos" ->
          ColumnType.ofTimestampNtz(unit);
      default -> ColumnType.ofInteger(64);
    };
  }

  private static ColumnType convertBinaryType(Schema schema, String logicalType) {
    int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : 0;
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return ColumnType.ofDecimal(decimal.getPrecision(), decimal.getScale());
    }
    return logicalType.equals("uuid") && size == 16
        ? ColumnType.UUID
        : ColumnType.ofFixedBinary(size);
  }
}
