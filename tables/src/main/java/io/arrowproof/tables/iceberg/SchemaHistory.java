package io.arrowproof.tables.iceberg;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The field metadata of a table's earlier schemas. Its size is O(fields), not O(schemas). */
final class SchemaHistory implements Serializable {
  private final Map<Integer, Set<String>> namesByFieldId = new HashMap<>();

  /** The last schema that had each field, newest first. */
  private final List<Schema> lastSchemas = new ArrayList<>();

  SchemaHistory(Collection<Schema> schemas) {
    List<Schema> sortedSchemas = new ArrayList<>(schemas);
    sortedSchemas.sort(Comparator.comparingInt(Schema::schemaId).reversed());
    for (Schema schema : sortedSchemas) {
      Map<Integer, NestedField> fieldsById = TypeUtil.indexById(schema.asStruct());
      if (!namesByFieldId.keySet().containsAll(fieldsById.keySet())) {
        lastSchemas.add(schema);
      }
      fieldsById.forEach((fieldId, field) ->
          namesByFieldId.computeIfAbsent(fieldId, key -> new TreeSet<>()).add(field.name()));
    }
  }

  List<String> getNames(int fieldId) {
    return List.copyOf(namesByFieldId.getOrDefault(fieldId, Set.of()));
  }

  /** Prefers {@code currentSchema}. Null if no schema ever had all of these fields. */
  @Nullable Schema findSchemaWithFields(Schema currentSchema, Collection<Integer> fieldIds) {
    return Stream.concat(Stream.of(currentSchema), lastSchemas.stream())
        .filter(schema -> fieldIds.stream().allMatch(fieldId -> schema.findField(fieldId) != null))
        .findFirst()
        .orElse(null);
  }
}
