package io.arrowproof.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.tables.iceberg.IcebergSchemas;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that Iceberg reads all rows of a file, with their stored values. It reads the footer,
 * and the values only if the footer cannot exclude a null in a required column.
 *
 * @param file has only the metrics on which the statement depends
 * @param projectedIds the fields that the scan returns
 * @param filteredIds the fields whose statistics the reader uses to skip row groups
 * @param hasValidValues whether a gated write has already validated the values
 */
record ReadFileCheck(
    ContentFile<?> file,
    Set<Integer> projectedIds,
    Set<Integer> filteredIds,
    boolean hasValidValues)
    implements FileCheck {
  @Override
  public String getCacheScope() {
    return "read " + new TreeSet<>(projectedIds) + new TreeSet<>(filteredIds);
  }

  @Override
  public Result verifyEntry(FileInspector inspector) {
    FileReport report = inspector.auditFile(file, Level.DEFAULT);
    List<Finding> findings = selectMisreads(inspector, report);
    if (findings.isEmpty() && file.content() == FileContent.DATA && !hasValidValues) {
      findings = findMisreadValues(inspector, report.schema());
    }
    return findings.isEmpty() ? Result.VERIFIED : Result.of(findings);
  }

  private List<Finding> selectMisreads(FileInspector inspector, FileReport report) {
    return report.findings().stream().filter(finding -> isMisread(inspector, finding)).toList();
  }

  private boolean isMisread(FileInspector inspector, Finding finding) {
    if (!FileInspector.isSilentError(finding) && finding.code() != Code.NULL_IN_REQUIRED) {
      return false;
    }
    // The metrics of a delete file determine the data files to which it applies.
    return file.content() != FileContent.DATA
        || inspector.affectsFields(
            finding, finding.code() == Code.STATISTICS_MISMATCH ? filteredIds : projectedIds);
  }

  /** A null in a required column is read as another value, and an oversized decimal as null. */
  private List<Finding> findMisreadValues(
      FileInspector inspector, @Nullable List<SchemaField> fileSchema) {
    Schema schema = inspector.getTable().schema();
    Set<Integer> requiredInFileIds =
        streamFields(fileSchema == null ? List.of() : fileSchema)
            .filter(SchemaField::required)
            .map(SchemaField::id)
            .collect(toSet());
    List<NestedField> fields =
        projectedIds.stream().map(schema::findField).filter(Objects::nonNull).toList();
    List<NestedField> requiredFields =
        fields.stream()
            .filter(field -> field.isRequired() && !requiredInFileIds.contains(field.fieldId()))
            .toList();
    List<NestedField> decimalFields =
        fields.stream().filter(field -> field.type() instanceof DecimalType).toList();
    if (fileSchema == null || (requiredFields.isEmpty() && decimalFields.isEmpty())) {
      return List.of();
    }
    Metrics metrics = inspector.readFooterMetrics(file).orElseGet(Metrics::new);
    List<Finding> findings = new ArrayList<>();
    for (NestedField field : decimalFields) {
      if (exceedsPrecision(field, metrics.lowerBounds())
          || exceedsPrecision(field, metrics.upperBounds())) {
        findings.add(
            Finding.inColumn(
                Code.DECIMAL_PRECISION,
                IcebergSchemas.getColumnPath(schema, field.fieldId()),
                "the file's statistics have a bound with more digits than " + field.type()));
      }
    }
    Map<Integer, Long> nullCounts = Objects.requireNonNullElse(metrics.nullValueCounts(), Map.of());
    if (requiredFields.stream()
        .anyMatch(field -> nullCounts.getOrDefault(field.fieldId(), 1L) > 0)) {
      findings.addAll(selectMisreads(inspector, inspector.auditFile(file, Level.FULL)));
    }
    return findings;
  }

  private static boolean exceedsPrecision(
      NestedField field, @Nullable Map<Integer, ByteBuffer> bounds) {
    ByteBuffer bound = bounds == null ? null : bounds.get(field.fieldId());
    return bound != null
        && Conversions.<BigDecimal>fromByteBuffer(field.type(), bound).precision()
            > ((DecimalType) field.type()).precision();
  }

  private static Stream<SchemaField> streamFields(List<SchemaField> fields) {
    return fields.stream()
        .flatMap(field -> Stream.concat(Stream.of(field), streamFields(field.children())));
  }
}
