package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.FindingCollector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Validates that a file's rows belong to its partition under each non-identity transform. A source
 * column is read only if its metrics do not imply that, which for a bucket they never do.
 */
final class PartitionValidator {
  private record TransformedPartition(
      PartitionField field,
      Function<@Nullable Object, Object> transform,
      Comparator<Object> comparator,
      @Nullable Object declaredValue) {
    boolean containsValue(@Nullable Object sourceValue) {
      Object actualValue = transform.apply(sourceValue);
      return (actualValue == null || declaredValue == null)
          ? (actualValue == null && declaredValue == null)
          : comparator.compare(actualValue, declaredValue) == 0;
    }
  }

  private final TableContext context;
  private final ContentFile<?> file;
  private final Schema specSchema;
  private final List<TransformedPartition> unverifiedPartitions = new ArrayList<>();
  private final List<Finding> nullPartitionFindings = new ArrayList<>();

  @SuppressWarnings("unchecked")
  PartitionValidator(TableContext context, ContentFile<?> file) {
    this.context = context;
    this.file = file;
    // A spec is bound to the current schema, so partition values have the current types.
    PartitionSpec spec = Manifests.getSpec(context.getTable(), file);
    this.specSchema = spec.schema();
    for (int index = 0; index < spec.fields().size(); index++) {
      PartitionField field = spec.fields().get(index);
      if (!isConstrained(spec, field, file)) {
        continue;
      }
      var transform = (Transform<Object, Object>) field.transform();
      Object declaredValue = file.partition().get(index, Object.class);
      if (transform.isIdentity()) {
        validateRequiredColumn(field.sourceId(), declaredValue);
        continue;
      }
      NestedField source = specSchema.findField(field.sourceId());
      TransformedPartition partition =
          new TransformedPartition(
              field,
              transform.bind(source.type()),
              Comparators.forType(transform.getResultType(source.type()).asPrimitiveType()),
              declaredValue);
      if (!isVerifiedByMetrics(partition, source)) {
        unverifiedPartitions.add(partition);
      }
    }
  }

  /**
   * Whether a partition field constrains the file's rows. An equality delete whose key belongs to
   * another partition deletes nothing.
   */
  static boolean isConstrained(PartitionSpec spec, PartitionField field, ContentFile<?> file) {
    List<Integer> equalityIds = file.equalityFieldIds();
    boolean isSourceStored =
        file.content() == FileContent.DATA
            || (file.content() == FileContent.EQUALITY_DELETES
                && equalityIds != null
                && equalityIds.contains(field.sourceId()));
    return isSourceStored && Manifests.isUsedForPruning(spec, field);
  }

  boolean requiresRowScan() {
    return !unverifiedPartitions.isEmpty();
  }

  List<Finding> validateFile(Level level) throws IOException {
    FindingCollector findings = new FindingCollector();
    if (level.includes(Level.DEFAULT)) {
      findings.addAll(nullPartitionFindings, 0);
    }
    if (level.includes(Level.FULL) && requiresRowScan()) {
      validateRows(findings);
    }
    return findings.toList();
  }

  /** Readers take the value of an identity partition column from the manifest entry. */
  private void validateRequiredColumn(int fieldId, @Nullable Object declaredValue) {
    NestedField column = context.getSchema().asStruct().field(fieldId);
    if (declaredValue == null && column != null && column.isRequired() && file.recordCount() > 0) {
      String message = "the identity partition value of required field id " + fieldId + " is null";
      nullPartitionFindings.add(
          new Finding(Code.NULL_IN_REQUIRED, ColumnPath.of(column.name()), 0L, null, message));
    }
  }

  /** The audit of the file validates the same bounds and null counts against its values. */
  private boolean isVerifiedByMetrics(TransformedPartition partition, NestedField source) {
    int fieldId = source.fieldId();
    Long nullCount = ManifestMetrics.getMetric(file.nullValueCounts(), fieldId);
    if (partition.declaredValue() == null) {
      return nullCount != null && nullCount == file.recordCount();
    }
    return partition.field().transform().preservesOrder()
        && Long.valueOf(0).equals(nullCount)
        && containsBound(
            partition, source.type(), ManifestMetrics.getMetric(file.lowerBounds(), fieldId))
        && containsBound(
            partition, source.type(), ManifestMetrics.getMetric(file.upperBounds(), fieldId));
  }

  private static boolean containsBound(
      TransformedPartition partition, Type type, @Nullable ByteBuffer bound) {
    try {
      return bound != null && partition.containsValue(Conversions.fromByteBuffer(type, bound));
    } catch (RuntimeException e) {
      // The audit of the file reports a bound that cannot be decoded.
      return false;
    }
  }

  private void validateRows(FindingCollector findings) throws IOException {
    List<Integer> sourceIds =
        unverifiedPartitions.stream().map(partition -> partition.field().sourceId()).toList();
    Schema projection = TypeUtil.select(specSchema, Set.copyOf(sourceIds));
    List<Accessor<StructLike>> accessors =
        sourceIds.stream().map(projection::accessorForField).toList();
    List<Finding> rowFindings =
        unverifiedPartitions.stream()
            .map(partition -> createOutOfPartitionFinding(partition.field()))
            .toList();
    try (CloseableIterable<StructLike> rows = context.readRows(file, projection)) {
      long position = 0;
      for (StructLike row : rows) {
        for (int index = 0; index < unverifiedPartitions.size(); index++) {
          if (!unverifiedPartitions.get(index).containsValue(accessors.get(index).get(row))) {
            findings.add(rowFindings.get(index).withRows(position, 1L));
          }
        }
        position++;
      }
    }
  }

  private Finding createOutOfPartitionFinding(PartitionField field) {
    return Finding.inColumn(
        Code.MANIFEST_MISMATCH,
        IcebergSchemas.getColumnPath(specSchema, field.sourceId()),
        "%s of the value differs from the manifest entry's value for partition field id %d"
            .formatted(field.transform(), field.fieldId()));
  }
}
