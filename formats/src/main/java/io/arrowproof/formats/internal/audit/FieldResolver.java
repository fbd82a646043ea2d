package io.arrowproof.formats.internal.audit;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.schema.SchemaField;
import java.util.IdentityHashMap;
import java.util.List;

/** The rules by which one reader binds a file's fields to a table's. Reports invalid bindings. */
interface FieldResolver {
  /**
   * Binds the fields of one struct, or the top-level columns.
   *
   * @param parent the struct's path in findings
   * @return the file field for each bound table field, keyed by identity
   */
  IdentityHashMap<SchemaField, SchemaField> resolveFields(
      ColumnPath parent, List<SchemaField> fileFields, List<SchemaField> tableFields);

  /** Validates that the reader can read {@code fileField}, whose type is compatible. */
  void validateField(ColumnPath path, SchemaField fileField, SchemaField tableField);

  /** Validates a list element, map key or map value, which is paired by position. */
  default void validateCollectionChild(
      ColumnPath path, SchemaField fileField, SchemaField tableField) {}

  /** Whether a file with no bound column is valid, because the table dropped its columns. */
  default boolean allowsDisjointSchemas() {
    return false;
  }
}
