package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.ColumnType;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the first invalid type in a field. Reads no data; all other validators require it. */
final class ArrowTypeValidator {
  private ArrowTypeValidator() {}

  static @Nullable ArrayViolation validateType(ArrowField field) {
    ArrayViolation violation = checkField(field);
    if (violation != null) {
      return violation;
    }
    for (ArrowField child : field.children()) {
      ArrayViolation childViolation = validateType(child);
      if (childViolation != null) {
        return childViolation.mapToParent(child.path(), null);
      }
    }
    return null;
  }

  private static @Nullable ArrayViolation checkField(ArrowField field) {
    String errorMessage = field.type().getErrorMessage();
    if (errorMessage != null) {
      return ArrayViolation.of(Code.INVALID_TYPE, errorMessage);
    }
    List<ArrowField> children = field.children();
    int expectedChildCount =
        switch (field.getLayout()) {
          case LIST, LIST_VIEW, FIXED_LIST, MAP -> 1;
          case RUN_END -> 2;
          case STRUCT, SPARSE_UNION, DENSE_UNION -> children.size();
          default -> 0;
        };
    if (children.size() != expectedChildCount) {
      return ArrayViolation.of(
          Code.CHILD_COUNT,
          "expected " + expectedChildCount + " child fields but found " + children.size());
    }
    if (field.getLayout() == Layout.MAP && !isMapEntriesType(children.get(0))) {
      return createViolation(
          "a map's child to be a required struct of a required key and a value",
          describeEntries(children.get(0)));
    }
    if (field.getLayout() == Layout.RUN_END && !isRunEndType(children.get(0).type())) {
      return createViolation(
          "run ends of int16, int32 or int64", children.get(0).type().getColumnType());
    }
    if (field.getLayout().isUnion() && !hasDistinctTypeIds(field.type(), children.size())) {
      return createViolation(
          "a distinct type id from 0 to 127 for each of " + children.size() + " union children",
          field.type().getUnionTypeIds());
    }
    String variantError =
        field.type().getKind() == ColumnType.Kind.VARIANT
            ? VariantFields.findTypeError(field)
            : null;
    return variantError == null ? null : createViolation(variantError, "a different storage type");
  }

  private static boolean isMapEntriesType(ArrowField entries) {
    return entries.getLayout() == Layout.STRUCT
        && !entries.nullable()
        && entries.children().size() == 2
        && !entries.children().get(0).nullable();
  }

  private static boolean isRunEndType(PhysicalType type) {
    return type.getLayout() == Layout.FIXED
        && type.getKind() == ColumnType.Kind.INTEGER
        && type.getWidth() > 1;
  }

  private static boolean hasDistinctTypeIds(PhysicalType union, int childCount) {
    if (!union.getUnionTypeIds().isEmpty() && union.getUnionTypeIds().size() != childCount) {
      return false;
    }
    BitSet usedTypeIds = new BitSet();
    for (int childIndex = 0; childIndex < childCount; childIndex++) {
      int typeId = union.getUnionTypeId(childIndex);
      if (typeId < 0 || typeId > Byte.MAX_VALUE || usedTypeIds.get(typeId)) {
        return false;
      }
      usedTypeIds.set(typeId);
    }
    return true;
  }

  private static String describeEntries(ArrowField entries) {
    return "%s with nullable=%b and children with nullable=%s"
        .formatted(
            entries.type().getColumnType(),
            entries.nullable(),
            entries.children().stream().limit(3).map(ArrowField::nullable).toList());
  }

  private static ArrayViolation createViolation(String expected, Object actual) {
    return ArrayViolation.of(Code.INVALID_TYPE, "expected " + expected + " but found " + actual);
  }
}
