package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFile.PartitionFieldSummary;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.NaNUtil;
import org.jspecify.annotations.Nullable;

/** Validates the partition summaries by which a filtered scan skips a manifest. O(entries). */
final class PartitionSummaryValidator {
  private PartitionSummaryValidator() {}

  static List<Finding> validateSummaries(
      PartitionSpec spec, ManifestFile manifest, List<ContentFile<?>> entries) {
    List<PartitionFieldSummary> summaries = manifest.partitions();
    if (summaries == null || entries.isEmpty()) {
      return List.of();
    }
    if (summaries.size() < spec.fields().size()) {
      String message =
          "the manifest list has %d partition summaries, but partition spec %d has %d fields"
              .formatted(summaries.size(), spec.specId(), spec.fields().size());
      return List.of(Finding.of(Code.MANIFEST_MISMATCH, message));
    }
    List<Finding> findings = new ArrayList<>();
    for (int index = 0; index < spec.fields().size(); index++) {
      PartitionField field = spec.fields().get(index);
      if (!Manifests.isUsedForPruning(spec, field)) {
        continue;
      }
      List<@Nullable Object> values = new ArrayList<>();
      for (ContentFile<?> entry : entries) {
        values.add(entry.partition().get(index, Object.class));
      }
      Type type = spec.partitionType().fields().get(index).type();
      String violation = findViolation(type.asPrimitiveType(), summaries.get(index), values);
      if (violation != null) {
        findings.add(
            Finding.inColumn(
                Code.MANIFEST_MISMATCH,
                IcebergSchemas.getColumnPath(spec.schema(), field.sourceId()),
                "summary of partition field id " + field.fieldId() + ": " + violation));
      }
    }
    return findings;
  }

  private static @Nullable String findViolation(
      Type.PrimitiveType type, PartitionFieldSummary summary, List<@Nullable Object> values) {
    Object lowerBound;
    Object upperBound;
    try {
      lowerBound = Conversions.fromByteBuffer(type, summary.lowerBound());
      upperBound = Conversions.fromByteBuffer(type, summary.upperBound());
    } catch (RuntimeException e) {
      return "lower_bound or upper_bound is not a serialized " + type;
    }
    Comparator<Object> comparator = Comparators.forType(type);
    for (Object value : values) {
      if (value == null) {
        if (!summary.containsNull()) {
          return "contains_null is false, but a live entry has a null partition value";
        }
      } else if (NaNUtil.isNaN(value)) {
        if (Boolean.FALSE.equals(summary.containsNaN())) {
          return "contains_nan is false, but a live entry has a NaN partition value";
        }
      } else if (lowerBound == null || upperBound == null) {
        return "lower_bound or upper_bound is null, but a live entry has a partition value";
      } else if (comparator.compare(value, lowerBound) < 0) {
        return "lower_bound is greater than the partition value of a live entry";
      } else if (comparator.compare(value, upperBound) > 0) {
        return "upper_bound is less than the partition value of a live entry";
      }
    }
    return null;
  }
}
