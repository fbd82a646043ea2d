package io.arrowproof.sql.compat;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.internal.text.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;

/**
 * A table's identifier parts: catalog, namespace and name. A part may contain dots. {@link
 * #toString()} quotes the parts so that Spark's identifier parser recovers them.
 */
public record TableName(List<String> parts) {
  /** In a qualified name, a slash can occur only after the dot that follows the catalog. */
  private static final String PATH_PATTERN = "(\\.+|[^.]*)/.*";

  public TableName {
    parts = List.copyOf(parts);
  }

  public static TableName of(String... parts) {
    return new TableName(List.of(parts));
  }

  public static TableName of(CatalogPlugin catalog, Identifier identifier) {
    List<String> parts = new ArrayList<>(List.of(catalog.name()));
    parts.addAll(List.of(identifier.namespace()));
    parts.add(identifier.name());
    return new TableName(parts);
  }

  /** Qualifies a name of one or two parts with this table's catalog and, for one, its namespace. */
  public TableName resolveSibling(List<String> nameParts) {
    int prefixLength =
        switch (nameParts.size()) {
          case 1 -> parts.size() - 1;
          case 2 -> Math.min(1, parts.size() - 1);
          default -> 0;
        };
    return new TableName(
        Stream.concat(parts.stream().limit(prefixLength), nameParts.stream()).toList());
  }

  /** Whether the table was loaded by its location, which is then the only part. */
  public boolean isPath() {
    return parts.size() == 1 && parts.get(0).matches(PATH_PATTERN);
  }

  /** The form for suggested SQL, which also escapes control characters and variables. */
  public String toSql() {
    return SqlText.toIdentifier(parts);
  }

  @Override
  public String toString() {
    return parts.stream().map(QuotingUtils::quoteIfNeeded).collect(joining("."));
  }
}
