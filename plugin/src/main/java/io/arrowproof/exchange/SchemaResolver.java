package io.arrowproof.exchange;

import static java.util.Objects.requireNonNull;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.internal.array.VariantFields;
import io.arrowproof.exchange.compat.DeclaredSchema;
import io.arrowproof.exchange.compat.ReadableTypes;
import io.arrowproof.sql.compat.SparkTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a batch's schema against the declared schema by position, as Spark does. The resolved
 * schema has the batch's layout, and the declared nullability and precision.
 */
final class SchemaResolver {
  private static final Map<String, String> VARIANT_METADATA =
      Map.of(VariantFields.EXTENSION_NAME_KEY, VariantFields.EXTENSION_NAME);

  /** The order in which Spark reads a variant's children. Arrow's extension type reverses it. */
  private static final List<String> VARIANT_CHILD_NAMES = List.of("value", "metadata");

  private final DeclaredSchema declaredSchema;
  private final Map<ColumnPath, FieldPosition> positionsByResolvedPath = new HashMap<>();
  private final List<DeclaredTypeMismatch> mismatches = new ArrayList<>();
  private final Schema schema;

  SchemaResolver(Schema actual, DeclaredSchema declaredSchema) {
    this.declaredSchema = declaredSchema;
    positionsByResolvedPath.put(ColumnPath.ROOT, FieldPosition.ROOT);
    schema = new Schema(resolveColumns(actual.getFields()));
  }

  /** Returns the schema to validate batches with. */
  Schema getSchema() {
    return schema;
  }

  /** Returns the fields whose non-null values Spark would misread. */
  List<DeclaredTypeMismatch> getMismatches() {
    return mismatches;
  }

  /** Returns the position of the field in {@link #getSchema()} that {@code finding} refers to. */
  FieldPosition getPosition(Finding finding) {
    ColumnPath path = finding.path() == null ? ColumnPath.ROOT : finding.path();
    // The engine renames the children of some types that Spark cannot read.
    while (!positionsByResolvedPath.containsKey(path)) {
      path = ColumnPath.of(path.getNames().subList(0, path.getNames().size() - 1));
    }
    return requireNonNull(positionsByResolvedPath.get(path));
  }

  private List<Field> resolveColumns(List<Field> columns) {
    if (declaredSchema instanceof DeclaredSchema.Columns declared) {
      return resolveFields(columns, declared.columns(), FieldPosition.ROOT);
    }
    List<Field> resolvedFields = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Field column = columns.get(i);
      StructType rowType = ReadableTypes.isStruct(column) ? declaredSchema.getRowType(i) : null;
      String columnName = rowType == null ? declaredSchema.getColumnName(columns, i) : null;
      FieldPosition position =
          columnName == null
              ? FieldPosition.ROOT.getRowStruct(i)
              : FieldPosition.ROOT.getField(i, columnName);
      resolvedFields.add(
          rowType == null
              ? resolveUndeclaredField(column, isNullable(column), position)
              : resolveField(column, rowType, true, position));
    }
    return resolvedFields;
  }

  private List<Field> resolveFields(
      List<Field> actualFields, StructType declaredStruct, FieldPosition parent) {
    StructField[] declaredFields = declaredStruct.fields();
    if (actualFields.size() < declaredFields.length) {
      addMismatch(
          parent,
          "expected " + declaredFields.length + " fields but found " + actualFields.size(),
          null);
    }
    FieldOrder.findReorderedFields(List.of(declaredStruct.fieldNames()), getNames(actualFields))
        .forEach((declaredIndex, actualIndex) ->
            addMismatch(
                parent.getField(declaredIndex, declaredFields[declaredIndex].name()),
                "expected this field at index %d but found it at index %d"
                    .formatted(declaredIndex, actualIndex),
                "Spark reads fields by position: return them in the declared order."));
    List<Field> resolvedFields = new ArrayList<>();
    for (int i = 0; i < actualFields.size(); i++) {
      Field field = actualFields.get(i);
      if (i < declaredFields.length) {
        StructField declaredField = declaredFields[i];
        FieldPosition position = parent.getField(i, declaredField.name());
        resolvedFields.add(
            resolveField(field, declaredField.dataType(), declaredField.nullable(), position));
      } else {
        resolvedFields.add(
            resolveUndeclaredField(field, true, parent.getField(i, field.getName()).markUnread()));
      }
    }
    return resolvedFields;
  }

  private Field resolveField(
      Field actualField, DataType declaredType, boolean nullable, FieldPosition position) {
    if (declaredType instanceof UserDefinedType<?> userDefinedType) {
      return resolveField(actualField, userDefinedType.sqlType(), nullable, position);
    }
    ArrowType type = ReadableTypes.getStorageType(actualField.getType());
    List<Field> children = actualField.getChildren();
    if (actualField.getDictionary() != null || !ReadableTypes.canReadType(declaredType, type)) {
      addMismatch(
          position,
          "expected " + declaredType.simpleString() + " but found " + describeType(actualField),
          null);
      return resolveMismatchedField(actualField, nullable, position);
    }
    if (SparkTypes.isVariant(declaredType) && ReadableTypes.isStruct(actualField)) {
      return resolveVariant(actualField, nullable, position);
    }
    if (declaredType instanceof StructType struct && ReadableTypes.isStruct(actualField)) {
      return createField(position, nullable, type, resolveFields(children, struct, position));
    }
    if (declaredType instanceof ArrayType array && children.size() == 1) {
      Field element =
          resolveField(
              children.get(0),
              array.elementType(),
              array.containsNull(),
              position.getNamedChild(0, "element"));
      return createField(position, nullable, type, List.of(element));
    }
    if (declaredType instanceof MapType map && hasKeyAndValue(actualField)) {
      List<Field> keyAndValue = children.get(0).getChildren();
      FieldPosition entries = position.getMapEntries();
      Field key =
          resolveField(keyAndValue.get(0), map.keyType(), false, entries.getNamedChild(0, "key"));
      Field value =
          resolveField(
              keyAndValue.get(1),
              map.valueType(),
              map.valueContainsNull(),
              entries.getNamedChild(1, "value"));
      return createMap(actualField, position, nullable, key, value);
    }
    if (declaredType instanceof DecimalType decimal
        && type instanceof ArrowType.Decimal actualDecimal) {
      return createField(
          position, nullable, applyDeclaredIntegerDigits(decimal, actualDecimal), List.of());
    }
    return resolveUndeclaredField(actualField, nullable, position);
  }

  /** Keeps the declared nullability, which also applies to an all-null array of another type. */
  private Field resolveMismatchedField(
      Field actualField, boolean nullable, FieldPosition position) {
    Field resolvedField = resolveUndeclaredField(actualField, nullable, position.markUnread());
    positionsByResolvedPath.put(position.resolvedPath(), position);
    return resolvedField;
  }

  /** Resolves a field that has no declared type, so Spark reads it as its Arrow type. */
  private Field resolveUndeclaredField(
      Field actualField, boolean nullable, FieldPosition position) {
    if (actualField.getDictionary() != null) {
      addMismatch(position, "expected values but found " + describeType(actualField), null);
    }
    if (ReadableTypes.isVariant(actualField) && position.isRead()) {
      return resolveVariant(actualField, nullable, position);
    }
    if (hasKeyAndValue(actualField)) {
      List<Field> keyAndValue = actualField.getChildren().get(0).getChildren();
      FieldPosition entries = position.getMapEntries();
      Field key =
          resolveUndeclaredField(keyAndValue.get(0), false, entries.getNamedChild(0, "key"));
      Field value =
          resolveUndeclaredField(
              keyAndValue.get(1),
              isNullable(keyAndValue.get(1)),
              entries.getNamedChild(1, "value"));
      return createMap(actualField, position, nullable, key, value);
    }
    ArrowType type = ReadableTypes.getStorageType(actualField.getType());
    return createField(position, nullable, type, resolveUndeclaredChildren(actualField, position));
  }

  private List<Field> resolveUndeclaredChildren(Field parent, FieldPosition position) {
    boolean isList = ReadableTypes.isList(ReadableTypes.getStorageType(parent.getType()));
    List<Field> resolvedChildren = new ArrayList<>();
    for (int i = 0; i < parent.getChildren().size(); i++) {
      Field child = parent.getChildren().get(i);
      FieldPosition childPosition =
          isList ? position.getNamedChild(i, "element") : position.getField(i, child.getName());
      resolvedChildren.add(resolveUndeclaredField(child, isNullable(child), childPosition));
    }
    return resolvedChildren;
  }

  private Field resolveVariant(Field actualField, boolean nullable, FieldPosition position) {
    List<Field> children = actualField.getChildren();
    if (!hasVariantLayout(children)) {
      addMismatch(
          position,
          "expected a variant with the binary fields "
              + VARIANT_CHILD_NAMES
              + " but found "
              + children,
          "Spark reads a variant's fields by position: return struct<value: binary, metadata: binary>.");
      return resolveMismatchedField(actualField, nullable, position);
    }
    List<Field> resolvedChildren =
        IntStream.range(0, children.size())
            .mapToObj(i ->
                resolveField(
                    children.get(i),
                    DataTypes.BinaryType,
                    false,
                    position.getNamedChild(i, VARIANT_CHILD_NAMES.get(i))))
            .toList();
    positionsByResolvedPath.put(position.resolvedPath(), position);
    FieldType type = new FieldType(nullable, ArrowType.Struct.INSTANCE, null, VARIANT_METADATA);
    return new Field(position.getResolvedName(), type, resolvedChildren);
  }

  private static boolean hasVariantLayout(List<Field> children) {
    return children.size() == VARIANT_CHILD_NAMES.size()
        && children.stream().allMatch(ReadableTypes::isBinary)
        && FieldOrder.findReorderedFields(VARIANT_CHILD_NAMES, getNames(children)).isEmpty();
  }

  /** Whether {@code field} is a well-formed map. The engine reports any other map. */
  private static boolean hasKeyAndValue(Field field) {
    return ReadableTypes.getStorageType(field.getType()) instanceof ArrowType.Map
        && field.getChildren().size() == 1
        && field.getChildren().get(0).getChildren().size() == 2;
  }

  private boolean isNullable(Field undeclaredField) {
    return undeclaredField.isNullable() || !(declaredSchema instanceof DeclaredSchema.FromBatch);
  }

  /** Spark rescales a decimal, so only the digits before the decimal point are limited. */
  private static ArrowType applyDeclaredIntegerDigits(
      DecimalType declared, ArrowType.Decimal actual) {
    int digitCount = declared.precision() - declared.scale() + actual.getScale();
    int precision = Math.max(1, Math.min(digitCount, DecimalType.MAX_PRECISION()));
    return new ArrowType.Decimal(precision, actual.getScale(), actual.getBitWidth());
  }

  private Field createMap(
      Field actualField, FieldPosition position, boolean nullable, Field key, Field value) {
    FieldType entriesType = FieldType.notNullable(actualField.getChildren().get(0).getType());
    Field entries = new Field("entries", entriesType, List.of(key, value));
    return createField(
        position, nullable, ReadableTypes.getStorageType(actualField.getType()), List.of(entries));
  }

  private Field createField(
      FieldPosition position, boolean nullable, ArrowType type, List<Field> children) {
    positionsByResolvedPath.put(position.resolvedPath(), position);
    return new Field(position.getResolvedName(), new FieldType(nullable, type, null), children);
  }

  private void addMismatch(FieldPosition position, String message, @Nullable String hint) {
    if (position.isRead()) {
      Finding finding =
          Finding.inColumn(Code.SCHEMA_MISMATCH, position.userPath(), message).withHint(hint);
      mismatches.add(new DeclaredTypeMismatch(position.ordinals(), finding));
    }
  }

  private static List<String> getNames(List<Field> fields) {
    return fields.stream().map(Field::getName).toList();
  }

  private static String describeType(Field actualField) {
    return actualField.getDictionary() == null
        ? "Arrow's " + actualField.getType()
        : "a dictionary-encoded array, whose indices Spark would read instead of its values";
  }
}
