package io.arrowproof.formats.schema;

import static java.util.stream.Collectors.joining;

import io.arrowproof.engine.checks.ColumnType;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A field at any depth of a file's or a table's schema.
 *
 * @param id the field id, or null if the schema has none
 * @param required whether the field must be non-null wherever its parent is non-null
 * @param suppliedExternally whether a partition value or a default replaces the field if a file
 *     omits it
 * @param aliases the names that the table's name mapping assigns to {@code id}
 * @param historicalNames the names of {@code id} in all versions of the table's schema; empty if
 *     unknown
 */
public record SchemaField(
    String name,
    @Nullable Integer id,
    boolean required,
    ColumnType type,
    List<SchemaField> children,
    boolean suppliedExternally,
    List<String> aliases,
    List<String> historicalNames)
    implements Serializable {
  public SchemaField {
    children = List.copyOf(children);
    aliases = List.copyOf(aliases);
    historicalNames = List.copyOf(historicalNames);
  }

  /** Returns a nullable field without children. */
  public static SchemaField of(String name, ColumnType type) {
    return of(name, type, List.of());
  }

  /** Returns a nullable field. */
  public static SchemaField of(String name, ColumnType type, List<SchemaField> children) {
    return new SchemaField(name, null, false, type, children, false, List.of(), List.of());
  }

  public static SchemaField ofStruct(String name, List<SchemaField> fields) {
    return of(name, ColumnType.STRUCT, fields);
  }

  /** Returns a nullable list, whose child is renamed {@code element}. */
  public static SchemaField ofList(String name, SchemaField element) {
    return of(name, ColumnType.LIST, List.of(element.withName("element")));
  }

  /** Returns a nullable map, whose children are renamed {@code key} and {@code value}. */
  public static SchemaField ofMap(String name, SchemaField key, SchemaField value) {
    return of(name, ColumnType.MAP, List.of(key.withName("key"), value.withName("value")));
  }

  public SchemaField withName(String newName) {
    return new SchemaField(
        newName, id, required, type, children, suppliedExternally, aliases, historicalNames);
  }

  public SchemaField withId(@Nullable Integer newId) {
    return new SchemaField(
        name, newId, required, type, children, suppliedExternally, aliases, historicalNames);
  }

  public SchemaField withRequired(boolean isRequired) {
    return new SchemaField(
        name, id, isRequired, type, children, suppliedExternally, aliases, historicalNames);
  }

  public SchemaField withSuppliedExternally(boolean isSupplied) {
    return new SchemaField(
        name, id, required, type, children, isSupplied, aliases, historicalNames);
  }

  public SchemaField withAliases(List<String> newAliases) {
    return new SchemaField(
        name, id, required, type, children, suppliedExternally, newAliases, historicalNames);
  }

  public SchemaField withHistoricalNames(List<String> names) {
    return new SchemaField(name, id, required, type, children, suppliedExternally, aliases, names);
  }

  /** Names and types only, such as {@code tags: list<element: string>}. */
  @Override
  public String toString() {
    String childrenText =
        children.stream().map(SchemaField::toString).collect(joining(", ", "<", ">"));
    return name + ": " + type + (children.isEmpty() ? "" : childrenText);
  }
}
