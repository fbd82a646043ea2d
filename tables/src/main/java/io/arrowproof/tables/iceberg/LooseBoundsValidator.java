package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Finds manifest bounds that are wider than the values. Spark returns them as MIN and MAX. A column
 * is read only if a bound differs from the footer's.
 */
final class LooseBoundsValidator {
  private static final Set<TypeID> AGGREGATED_TYPES =
      EnumSet.of(
          TypeID.BOOLEAN,
          TypeID.INTEGER,
          TypeID.LONG,
          TypeID.FLOAT,
          TypeID.DOUBLE,
          TypeID.DECIMAL,
          TypeID.DATE,
          TypeID.TIMESTAMP);

  private LooseBoundsValidator() {}

  static List<Finding> validateFile(TableContext context, ContentFile<?> file) throws IOException {
    if (file.content() != FileContent.DATA || file.format() != FileFormat.PARQUET) {
      return List.of();
    }
    List<Bound> bounds = new ArrayList<>();
    for (NestedField field : context.getSchema().columns()) {
      if (AGGREGATED_TYPES.contains(field.type().typeId())) {
        for (boolean isLower : List.of(true, false)) {
          Object value = decodeBound(field, isLower ? file.lowerBounds() : file.upperBounds());
          if (value != null) {
            bounds.add(new Bound(field, isLower, value));
          }
        }
      }
    }
    if (!bounds.isEmpty()) {
      context
          .readFooterMetrics(file)
          .ifPresent(footer -> bounds.removeIf(bound -> bound.equalsFooter(footer)));
    }
    if (bounds.isEmpty()) {
      return List.of();
    }
    List<NestedField> fields = bounds.stream().map(bound -> bound.field).distinct().toList();
    int[] ordinals = bounds.stream().mapToInt(bound -> fields.indexOf(bound.field)).toArray();
    try (CloseableIterable<StructLike> rows = context.readRows(file, new Schema(fields))) {
      for (StructLike row : rows) {
        for (int index = 0; index < ordinals.length; index++) {
          bounds.get(index).addValue(normalizeValue(row.get(ordinals[index], Object.class)));
        }
      }
    }
    return bounds.stream()
        .filter(bound -> bound.hasValue && !bound.isReached)
        .map(Bound::toFinding)
        .toList();
  }

  private static @Nullable Object decodeBound(
      NestedField field, @Nullable Map<Integer, ByteBuffer> bounds) {
    ByteBuffer bytes = ManifestMetrics.getMetric(bounds, field.fieldId());
    return bytes == null ? null : normalizeValue(Conversions.fromByteBuffer(field.type(), bytes));
  }

  /** Returns null for NaN, which bounds exclude, and positive zero for negative zero. */
  private static @Nullable Object normalizeValue(@Nullable Object value) {
    if (value instanceof Double number) {
      return number.isNaN() ? null : number + 0.0;
    }
    if (value instanceof Float number) {
      return number.isNaN() ? null : number + 0.0f;
    }
    return value;
  }

  private static final class Bound {
    private final NestedField field;
    private final boolean isLower;
    private final Object limit;
    private boolean hasValue;
    private boolean isReached;

    Bound(NestedField field, boolean isLower, Object limit) {
      this.field = field;
      this.isLower = isLower;
      this.limit = limit;
    }

    boolean equalsFooter(Metrics footer) {
      try {
        return limit.equals(
            decodeBound(field, isLower ? footer.lowerBounds() : footer.upperBounds()));
      } catch (RuntimeException e) {
        // The footer's bound has the file's type, which may differ from the table's.
        return false;
      }
    }

    /** A value outside the bound is reported by the file audit. */
    void addValue(@Nullable Object value) {
      if (value != null && !isReached) {
        hasValue = true;
        int order = Comparators.forType(field.type().asPrimitiveType()).compare(value, limit);
        isReached = isLower ? order <= 0 : order >= 0;
      }
    }

    Finding toFinding() {
      return Finding.inColumn(
          Code.STATISTICS_MISMATCH,
          ColumnPath.of(field.name()),
          "no value equals manifest %s for field id %d, which Spark can return as %s()"
              .formatted(
                  isLower ? "lower_bounds" : "upper_bounds",
                  field.fieldId(),
                  isLower ? "min" : "max"));
    }
  }
}
