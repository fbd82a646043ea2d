package io.arrowproof.tables.iceberg;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Decodes the column metrics and identity partition values of a manifest entry. */
public final class ManifestMetrics {
  private ManifestMetrics() {}

  /**
   * Returns the metrics of the fields of {@code schema}, by field id.
   *
   * @throws InvalidDataException if a bound or partition value does not have its field's type
   */
  static Map<Integer, ManifestColumnMetrics> decodeMetrics(
      Schema schema, PartitionSpec spec, ContentFile<?> file) {
    Map<Integer, ManifestColumnMetrics> metricsByFieldId = new HashMap<>();
    for (int fieldId : schema.idToName().keySet()) {
      ManifestColumnMetrics metrics = decodeColumnMetrics(schema.findField(fieldId), file);
      if (!metrics.equals(ManifestColumnMetrics.NONE)) {
        metricsByFieldId.put(fieldId, metrics);
      }
    }
    for (int index = 0; index < spec.fields().size(); index++) {
      PartitionField field = spec.fields().get(index);
      if (field.transform().isIdentity()
          && schema.findField(field.sourceId()) != null
          && PartitionValidator.isConstrained(spec, field, file)) {
        ManifestColumnMetrics metrics =
            metricsByFieldId.getOrDefault(field.sourceId(), ManifestColumnMetrics.NONE);
        NestedField partitionField = spec.partitionType().fields().get(index);
        metricsByFieldId.put(
            field.sourceId(),
            metrics.withPartitionValue(
                decodePartitionValue(partitionField, file.partition().get(index, Object.class))));
      }
    }
    return metricsByFieldId;
  }

  /** Whether the entry's lower bound for {@code field} is greater than its upper bound. */
  public static boolean hasInvertedBounds(NestedField field, ContentFile<?> file) {
    ManifestColumnMetrics metrics = decodeColumnMetrics(field, file);
    Literal lowerBound = metrics.lowerBound();
    Literal upperBound = metrics.upperBound();
    return lowerBound != null && upperBound != null && lowerBound.isGreaterThan(upperBound);
  }

  /** A filter on a string column fails if a bound was truncated inside a character. */
  static List<Finding> findInvalidStringBounds(Schema schema, ContentFile<?> file) {
    Schema boundsSchema =
        file.content() == FileContent.POSITION_DELETES ? DeleteSchemaUtil.pathPosSchema() : schema;
    List<Finding> findings = new ArrayList<>();
    for (int fieldId : boundsSchema.idToName().keySet()) {
      if (boundsSchema.findType(fieldId).typeId() == Type.TypeID.STRING
          && !(isUtf8(getMetric(file.lowerBounds(), fieldId))
              && isUtf8(getMetric(file.upperBounds(), fieldId)))) {
        findings.add(
            Finding.inColumn(
                Code.STATISTICS_MISMATCH,
                IcebergSchemas.getColumnPath(boundsSchema, fieldId),
                "manifest lower_bounds or upper_bounds for field id " + fieldId + " is not UTF-8"));
      }
    }
    return findings;
  }

  /** An entry may omit any of its metrics maps. */
  static <T> @Nullable T getMetric(@Nullable Map<Integer, T> metricByFieldId, int fieldId) {
    return metricByFieldId == null ? null : metricByFieldId.get(fieldId);
  }

  private static boolean isUtf8(@Nullable ByteBuffer bytes) {
    try {
      if (bytes != null) {
        StandardCharsets.UTF_8.newDecoder().decode(bytes.duplicate());
      }
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  private static ManifestColumnMetrics decodeColumnMetrics(NestedField field, ContentFile<?> file) {
    int fieldId = field.fieldId();
    return ManifestColumnMetrics.of(
            getMetric(file.nullValueCounts(), fieldId),
            decodeBound(field, getMetric(file.lowerBounds(), fieldId)),
            decodeBound(field, getMetric(file.upperBounds(), fieldId)))
        .withValueCount(getMetric(file.valueCounts(), fieldId))
        .withNanCount(getMetric(file.nanValueCounts(), fieldId));
  }

  private static @Nullable Literal decodeBound(NestedField field, @Nullable ByteBuffer bytes) {
    try {
      return bytes == null ? null : decodeLiteral(field.type(), bytes);
    } catch (RuntimeException e) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "a manifest bound for field id %d is not a serialized %s"
              .formatted(field.fieldId(), field.type()));
    }
  }

  private static @Nullable Literal decodePartitionValue(NestedField field, @Nullable Object value) {
    try {
      return value == null
          ? null
          : decodeLiteral(field.type(), Conversions.toByteBuffer(field.type(), value));
    } catch (RuntimeException e) {
      throw new InvalidDataException(
          Code.MANIFEST_MISMATCH,
          "the value of partition field id %d does not have type %s"
              .formatted(field.fieldId(), field.type()));
    }
  }

  private static @Nullable Literal decodeLiteral(Type type, ByteBuffer bytes) {
    return switch (type.typeId()) {
      case STRING, BINARY, FIXED, UUID -> Literal.of(bytes);
      case BOOLEAN -> Literal.of(Conversions.<Boolean>fromByteBuffer(type, bytes) ? 1L : 0L);
      case INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
          Literal.of(Conversions.<Number>fromByteBuffer(type, bytes).longValue());
      case FLOAT, DOUBLE ->
          Literal.of(Conversions.<Number>fromByteBuffer(type, bytes).doubleValue());
      case DECIMAL -> Literal.of(Conversions.<BigDecimal>fromByteBuffer(type, bytes));
      default -> null;
    };
  }
}
