package io.arrowproof.formats.listing;

import static java.util.Comparator.comparingLong;
import static java.util.Comparator.reverseOrder;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.SchemaField;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Counts audited files by schema, ignoring column order and nullability. Not thread-safe. */
public final class SchemaHistogram implements Serializable {
  private record SchemaCount(List<SchemaField> schema, long fileCount, String firstFile)
      implements Serializable {
    SchemaCount mergeCounts(SchemaCount other) {
      SchemaCount first = firstFile.compareTo(other.firstFile) <= 0 ? this : other;
      return new SchemaCount(first.schema, fileCount + other.fileCount, first.firstFile);
    }
  }

  private record FieldSignature(String name, ColumnType type, Set<FieldSignature> children)
      implements Serializable {}

  private final Map<Set<FieldSignature>, SchemaCount> countsBySignature = new HashMap<>();

  /** Counts {@code file}, unless it has no schema. */
  public void addFile(AuditedFile file) {
    List<SchemaField> schema = file.report().schema();
    if (schema != null) {
      countsBySignature.merge(
          computeSignature(schema),
          new SchemaCount(schema, 1, file.location()),
          SchemaCount::mergeCounts);
    }
  }

  public void addAll(SchemaHistogram other) {
    other.countsBySignature.forEach((signature, schemaCount) ->
        countsBySignature.merge(signature, schemaCount, SchemaCount::mergeCounts));
  }

  /**
   * Returns the comparison with the most frequent schema, or empty if all files have one schema. A
   * tie is resolved to the schema of the first file by location.
   */
  public Optional<SchemaDrift> findDrift() {
    if (countsBySignature.size() < 2) {
      return Optional.empty();
    }
    long totalFileCount =
        countsBySignature.values().stream().mapToLong(SchemaCount::fileCount).sum();
    return countsBySignature.values().stream()
        .max(
            comparingLong(SchemaCount::fileCount)
                .thenComparing(SchemaCount::firstFile, reverseOrder()))
        .map(schemaCount ->
            new SchemaDrift(schemaCount.schema(), schemaCount.fileCount(), totalFileCount));
  }

  private static Set<FieldSignature> computeSignature(List<SchemaField> fields) {
    return fields.stream()
        .map(field ->
            new FieldSignature(field.name(), field.type(), computeSignature(field.children())))
        .collect(Collectors.toSet());
  }
}
