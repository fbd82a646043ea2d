package io.arrowproof.formats.internal.records;

import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A text format of records. In each method, {@code columns} is empty if there is no table. */
public interface RecordFormat {
  /** Infers the structure of a file from its first lines. */
  Dialect detectDialect(LineBuffer sample, String fileName, List<SchemaField> columns)
      throws IOException;

  /** Validates the records of {@code lines}. */
  void scanLines(LineBuffer lines, List<SchemaField> columns, RecordScan scan) throws IOException;

  /**
   * Validates {@code text} as one document, whose lines can have any length, and returns true; or
   * returns false without reading if the scan's dialect is line-based.
   *
   * @param maxCharacters the offset after which no further record is started
   */
  default boolean scanDocument(
      InputStream text, long maxCharacters, List<SchemaField> columns, RecordScan scan)
      throws IOException {
    return false;
  }
}
