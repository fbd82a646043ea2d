package io.arrowproof.formats.listing;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Ignored;
import io.arrowproof.formats.schema.SchemaField;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Compares a file's column names and types with the most frequent schema under a path.
 *
 * @param referenceFileCount the number of the {@code totalFileCount} files with {@code
 *     referenceSchema}
 */
public record SchemaDrift(
    List<SchemaField> referenceSchema, long referenceFileCount, long totalFileCount)
    implements Serializable {

  /** Returns {@code file} with a {@code schema_drift} finding for each column that differs. */
  public AuditedFile addFindings(AuditedFile file, Ignored ignored) {
    List<Finding> findings = new ArrayList<>();
    List<SchemaField> schema = file.report().schema();
    if (schema != null) {
      compareFields(referenceSchema, schema, ColumnPath.ROOT, findings);
    }
    return file.withFindings(ignored.filter(findings));
  }

  private void compareFields(
      List<SchemaField> expectedFields,
      List<SchemaField> actualFields,
      ColumnPath parent,
      List<Finding> findings) {
    Map<String, SchemaField> unmatchedFields = indexByName(actualFields);
    for (SchemaField expected : indexByName(expectedFields).values()) {
      SchemaField actual = unmatchedFields.remove(expected.name());
      ColumnPath path = parent.child(expected.name());
      if (actual != null && actual.type().equals(expected.type())) {
        compareFields(expected.children(), actual.children(), path, findings);
      } else {
        findings.add(createFinding(path, expected, actual));
      }
    }
    unmatchedFields.forEach((fieldName, extraField) ->
        findings.add(createFinding(parent.child(fieldName), null, extraField)));
  }

  private Finding createFinding(
      ColumnPath path, @Nullable SchemaField expected, @Nullable SchemaField actual) {
    String message =
        "expected %s, as in %d of %d files, but found %s"
            .formatted(
                describeType(expected), referenceFileCount, totalFileCount, describeType(actual));
    if (expected == null || actual == null) {
      return Finding.inColumn(Code.SCHEMA_DRIFT, path, message)
          .withHint("Read with a schema that has this column; files without it yield null.");
    }
    return TypeWidening.findWiderType(expected.type(), actual.type())
        .map(widerType ->
            Finding.inColumn(Code.SCHEMA_DRIFT, path, message + " (safe widening)")
                .withHint("Cast the column to " + widerType + " in each file; no value changes."))
        .orElseGet(() ->
            Finding.inColumn(Code.SCHEMA_DRIFT, path, message + " (type conflict)")
                .withHint(
                    "Neither type represents all values of the other. Read the files of each type separately, and convert the column explicitly."));
  }

  private static Map<String, SchemaField> indexByName(List<SchemaField> fields) {
    Map<String, SchemaField> fieldsByName = new LinkedHashMap<>();
    fields.forEach(field -> fieldsByName.put(field.name(), field));
    return fieldsByName;
  }

  private static String describeType(@Nullable SchemaField field) {
    return field == null ? "no such column" : field.type().toString();
  }
}
