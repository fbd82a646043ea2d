package io.arrowproof.iceberg.write;

import io.arrowproof.engine.ColumnPath;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Derives, from the bounds of new files, a filter for the files that can contain their keys. */
final class KeyRangeFilter {
  /** Excludes floating point, whose bounds omit NaN, and UUID, which is ordered inconsistently. */
  private static final Set<TypeID> PRUNABLE_TYPES =
      EnumSet.of(
          TypeID.INTEGER,
          TypeID.LONG,
          TypeID.DATE,
          TypeID.TIMESTAMP,
          TypeID.DECIMAL,
          TypeID.STRING);

  private KeyRangeFilter() {}

  /** Returns the conjunction of the ranges of the key columns that have bounds in all files. */
  static Expression createFilter(
      Schema schema, List<ColumnPath> keyColumns, List<DataFile> newFiles) {
    return keyColumns.stream()
        .flatMap(path -> findTopLevelField(schema, path).stream())
        .filter(field -> PRUNABLE_TYPES.contains(field.type().typeId()))
        .map(field -> createRange(field, newFiles))
        .reduce(Expressions.alwaysTrue(), Expressions::and);
  }

  /**
   * Returns empty for a nested field, and for a name that is ambiguous under case insensitivity.
   */
  private static Optional<NestedField> findTopLevelField(Schema schema, ColumnPath path) {
    List<NestedField> matches =
        schema.columns().stream()
            .filter(field -> field.name().equalsIgnoreCase(path.getNames().get(0)))
            .toList();
    return path.getNames().size() == 1 && matches.size() == 1
        ? Optional.of(matches.get(0))
        : Optional.empty();
  }

  private static Expression createRange(NestedField field, List<DataFile> files) {
    Comparator<Object> comparator = Comparators.forType(field.type().asPrimitiveType());
    List<Object> bounds = new ArrayList<>();
    for (DataFile file : files) {
      Object lowerBound = readBound(file.lowerBounds(), field);
      Object upperBound = readBound(file.upperBounds(), field);
      // An invalid string can invert the bounds.
      if (lowerBound == null
          || upperBound == null
          || comparator.compare(lowerBound, upperBound) > 0) {
        return Expressions.alwaysTrue();
      }
      bounds.addAll(List.of(lowerBound, upperBound));
    }
    return bounds.isEmpty()
        ? Expressions.alwaysFalse()
        : Expressions.and(
            Expressions.greaterThanOrEqual(field.name(), Collections.min(bounds, comparator)),
            Expressions.lessThanOrEqual(field.name(), Collections.max(bounds, comparator)));
  }

  private static @Nullable Object readBound(
      @Nullable Map<Integer, ByteBuffer> boundsByFieldId, NestedField field) {
    ByteBuffer bound = boundsByFieldId == null ? null : boundsByFieldId.get(field.fieldId());
    if (bound == null) {
      return null;
    }
    Type type = field.type();
    if (type.typeId() != TypeID.STRING) {
      return Conversions.fromByteBuffer(type, bound);
    }
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(bound.duplicate()).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }
}
