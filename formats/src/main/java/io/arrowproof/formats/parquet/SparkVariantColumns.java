package io.arrowproof.formats.parquet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.arrowproof.engine.ColumnPath;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the variants in the schema that Spark stores in a footer. Spark 4.0 annotates none. */
final class SparkVariantColumns {
  private static final String SCHEMA_KEY = "org.apache.spark.sql.parquet.row.metadata";

  private SparkVariantColumns() {}

  static Set<ColumnPath> findPaths(Map<String, String> keyValueMetadata) {
    String json = keyValueMetadata.getOrDefault(SCHEMA_KEY, "");
    Set<ColumnPath> paths = new HashSet<>();
    if (json.contains("\"variant\"")) {
      try {
        collectPaths(new ObjectMapper().readTree(json), ColumnPath.ROOT, paths);
      } catch (JsonProcessingException e) {
        // Spark also ignores a stored schema that it cannot parse.
        return Set.of();
      }
    }
    return paths;
  }

  private static void collectPaths(JsonNode type, ColumnPath path, Set<ColumnPath> paths) {
    switch (type.isTextual() ? type.asText() : type.path("type").asText()) {
      case "variant" -> paths.add(path);
      case "struct" ->
          type.path("fields")
              .forEach(field ->
                  collectPaths(field.path("type"), path.child(field.path("name").asText()), paths));
      case "array" -> collectPaths(type.path("elementType"), path.child("element"), paths);
      case "map" -> collectPaths(type.path("valueType"), path.child("value"), paths);
      default -> {}
    }
  }
}
