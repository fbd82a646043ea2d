package io.arrowproof.engine;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The type of a finding. {@link #toString()} returns the documented name, such as invalid_utf8. */
public enum Code {
  // IPC framing
  IPC_TRUNCATED(Kind.STRUCTURE, "An IPC message is truncated.", "Copy or write the data again."),
  IPC_CORRUPT(
      Kind.STRUCTURE,
      "An IPC message's metadata is malformed, or the messages are out of order.",
      "Write the data again from its source."),
  IPC_BUFFER_BOUNDS(
      Kind.STRUCTURE,
      "A buffer is out of bounds of its message's body.",
      "Write the data again from its source."),
  IPC_NODE_COUNT(
      Kind.STRUCTURE,
      "A batch's field node count does not match the schema.",
      "Send each batch with the schema that it was built for."),
  IPC_COMPRESSION(
      Kind.STRUCTURE,
      "A compressed buffer does not decompress to its declared size.",
      "Write the data again from its source."),
  BUFFER_COUNT(
      Kind.STRUCTURE,
      "A batch's buffer count does not match the schema.",
      "Send each batch with the schema that it was built for."),
  DICTIONARY_MISSING(
      Kind.STRUCTURE,
      "A dictionary-encoded column has no dictionary.",
      "Supply the dictionary before the batch that uses it."),

  // Types and layout
  INVALID_TYPE(
      Kind.STRUCTURE, "A type has an invalid width, precision, unit or child.", "Fix the schema."),
  CHILD_COUNT(Kind.STRUCTURE, "A type has the wrong number of children.", "Fix the schema."),
  CHILD_TYPE(
      Kind.STRUCTURE,
      "A child vector's type differs from its field's type.",
      "Fix the code that built the array."),
  NEGATIVE_LENGTH(
      Kind.STRUCTURE,
      "An array or batch has a negative length.",
      "Fix the code that built the array."),
  LENGTH_OVERFLOW(
      Kind.STRUCTURE,
      "An array's size in bytes overflows 64 bits.",
      "Fix the code that built the array."),
  COLUMN_LENGTH(
      Kind.STRUCTURE,
      "A column's length differs from its batch's row count.",
      "Fix the code that built the array."),
  BUFFER_TOO_SMALL(
      Kind.STRUCTURE,
      "A buffer is too small for its array's length.",
      "Fix the code that built the array."),
  BUFFER_ALIGNMENT(
      Kind.STRUCTURE,
      "An IPC buffer's offset is not a multiple of 8.",
      "Write the data again from its source."),
  VALIDITY_MISSING(
      Kind.STRUCTURE,
      "An array has a positive null count but no validity bitmap.",
      "Fix the code that built the array."),
  UNEXPECTED_VALIDITY(
      Kind.STRUCTURE,
      "A union or run-end encoded array has a positive null count.",
      "Fix the code that built the array."),
  NULL_COUNT_RANGE(
      Kind.STRUCTURE,
      "A null count is out of range for the array's length.",
      "Fix the code that built the array."),
  CHILD_TOO_SHORT(
      Kind.STRUCTURE,
      "A child array is shorter than its parent requires.",
      "Fix the code that built the array."),
  RUN_ENDS_LENGTH(
      Kind.STRUCTURE,
      "A run-end encoded array's run, value and row counts are inconsistent.",
      "Fix the code that built the array."),
  RUN_ENDS_NULL(Kind.STRUCTURE, "A run end is null.", "Fix the code that built the array."),
  RUN_ENDS_OVERFLOW(
      Kind.STRUCTURE,
      "An array's length exceeds the maximum of its run-end type.",
      "Use a wider run-end type."),

  // Offsets, views and indices
  OFFSET_NEGATIVE(
      Kind.STRUCTURE, "The first offset is negative.", "Fix the code that built the array."),
  OFFSET_OUT_OF_BOUNDS(
      Kind.STRUCTURE,
      "An offset is out of bounds of the data buffer, child array or variant.",
      "Fix the code that built the array."),
  OFFSETS_NOT_MONOTONIC(
      Kind.STRUCTURE,
      "A value's end offset is less than its start offset.",
      "Fix the code that built the array."),
  RUN_ENDS_NOT_POSITIVE(
      Kind.STRUCTURE, "The first run end is less than 1.", "Fix the code that built the array."),
  RUN_ENDS_TOO_SHORT(
      Kind.STRUCTURE,
      "The last run end is less than the array's length.",
      "Fix the code that built the array."),
  RUN_ENDS_NOT_INCREASING(
      Kind.STRUCTURE,
      "The run ends are not strictly increasing.",
      "Fix the code that built the array."),
  LIST_VIEW_NEGATIVE_OFFSET(
      Kind.STRUCTURE, "A list view has a negative offset.", "Fix the code that built the array."),
  LIST_VIEW_NEGATIVE_SIZE(
      Kind.STRUCTURE, "A list view has a negative size.", "Fix the code that built the array."),
  LIST_VIEW_OUT_OF_BOUNDS(
      Kind.STRUCTURE,
      "A list view is out of bounds of its child array.",
      "Fix the code that built the array."),
  UNION_TYPE_ID(
      Kind.STRUCTURE,
      "A union slot has a type id that the type does not declare.",
      "Fix the code that built the array."),
  UNION_OFFSET(
      Kind.STRUCTURE,
      "A dense union offset is out of bounds of its child array.",
      "Fix the code that built the array."),
  UNION_OFFSET_ORDER(
      Kind.STRUCTURE,
      "A dense union's offsets into one child decrease.",
      "Fix the code that built the array."),
  VIEW_NEGATIVE_SIZE(
      Kind.STRUCTURE,
      "A string or binary view has a negative size.",
      "Fix the code that built the array."),
  VIEW_BUFFER_INDEX(
      Kind.STRUCTURE,
      "A view's buffer index is out of range.",
      "Fix the code that built the array."),
  VIEW_OUT_OF_BOUNDS(
      Kind.STRUCTURE,
      "A view is out of bounds of its data buffer.",
      "Fix the code that built the array."),
  DICTIONARY_INDEX(
      Kind.STRUCTURE,
      "A dictionary index is out of range.",
      "Write the data again from its source."),
  NULL_COUNT_MISMATCH(
      Kind.STRUCTURE,
      "The declared null count differs from the validity bitmap.",
      "Fix the code that built the array."),
  NULL_MAP_ENTRY(Kind.STRUCTURE, "A map entry is null.", "Fix the code that built the array."),

  // Values
  VIEW_PADDING(
      Kind.VALUE, "An inline view is not padded with zeros.", "Fix the code that built the array."),
  VIEW_PREFIX_MISMATCH(
      Kind.VALUE, "A view's prefix differs from its data.", "Fix the code that built the array."),
  INVALID_UTF8(
      Kind.VALUE,
      "A string is not valid UTF-8.",
      "If the source is Windows-1252 or Latin-1, repair_utf8(%s, 'windows-1252') decodes it."),
  INVALID_VARIANT(
      Kind.VALUE,
      "A variant violates Parquet's variant encoding.",
      "Fix the code that encoded the variant, and write the data again from its source."),
  DECIMAL_PRECISION(
      Kind.VALUE,
      "A decimal has more digits than its precision.",
      "Increase the column's precision, or correct the value."),
  DATE64_NOT_WHOLE_DAYS(
      Kind.VALUE, "A date64 is not a multiple of a day.", "Store the column as a timestamp."),
  TIME_OUT_OF_RANGE(
      Kind.VALUE,
      "A time of day is negative, or at least 24 hours.",
      "Correct the value, or store the column as a duration."),
  INTEGER_OUT_OF_RANGE(
      Kind.VALUE,
      "An integer is out of range for its declared type.",
      "Widen the column's type, or correct the value."),
  NULL_IN_REQUIRED(
      Kind.VALUE,
      "A required field contains a null.",
      "Make the field nullable, or supply the missing values."),
  NULL_MAP_KEY(
      Kind.VALUE,
      "A map key is null.",
      "Supply the missing keys, or store the entries as an array of structs."),

  // Portability, at strict
  NULL_SLOT_CONTENT(
      Kind.VALUE,
      "A null slot contains an invalid string or view, which arrow-rs rejects.",
      "Zero the contents of the null slots."),
  HIDDEN_NULL_IN_REQUIRED(
      Kind.VALUE,
      "A required child contains a null that no row references, which arrow-rs rejects.",
      "Compact the array, or make the field nullable."),
  RUN_ENDS_EXTRA_VALUES(
      Kind.VALUE,
      "There are more values than runs, which arrow-rs rejects.",
      "Slice the values array to the number of runs."),
  RUN_ENDS_NULLABLE(
      Kind.VALUE,
      "The run-ends field is nullable, which arrow-rs rejects.",
      "Declare the field non-nullable."),
  DUPLICATE_MAP_KEY(
      Kind.VALUE,
      "A map contains a duplicate key; readers differ in which value they return.",
      "Make the keys distinct, or store the entries as an array of structs."),
  NULLABLE_MAP_KEY(
      Kind.VALUE,
      "A map's key field is declared nullable, which pyarrow and Polars reject.",
      "Write the file again with a required key field."),
  REPLACEMENT_CHARACTER(
      Kind.VALUE,
      "A string contains U+FFFD, which a decoder substitutes for invalid bytes.",
      "Read the source again with its actual charset, such as with the CSV reader's encoding"
          + " option."),
  NUL_CHARACTER(
      Kind.VALUE,
      "A string contains U+0000, which PostgreSQL rejects and C libraries treat as its end.",
      "If the source is UTF-16 or UTF-32, read it again with that charset; otherwise store the"
          + " column as binary."),
  DOUBLE_ENCODED_UTF8(
      Kind.VALUE,
      "A string contains UTF-8 that was decoded as Windows-1252 or Latin-1 and encoded again.",
      "Read the original source again as UTF-8."),
  TIMESTAMP_RANGE(
      Kind.VALUE,
      "A timestamp is outside the range that other engines read.",
      "Check the value's unit, or store the column as an integer."),
  AMBIGUOUS_CALENDAR(
      Kind.VALUE,
      "Readers differ on whether a date before 1582-10-15, or a timestamp before 1900, is Julian"
          + " or Gregorian.",
      "Read the file with the program that wrote it, and write it with Spark's CORRECTED rebase"
          + " mode."),
  DELETE_TARGET_MOVED(
      Kind.VALUE,
      "A position delete references a data file that is still live under another path, so its"
          + " rows are no longer deleted.",
      "Do not compact the table, which would keep those rows. Restore the original path, or"
          + " delete the rows again."),
  SCHEMA_DRIFT(
      Kind.VALUE,
      "A file's schema differs from the most common schema under the path.",
      "Write the file with the common schema, or read it separately."),

  // Files, tables and declared schemas
  FILE_MISSING(
      Kind.STRUCTURE,
      "A listed file does not exist.",
      "Restore the file from a backup, or write its rows again from their source."),
  FILE_EMPTY(Kind.STRUCTURE, "A file has a length of 0.", "Copy or write the file again."),
  FILE_TRUNCATED(Kind.STRUCTURE, "A file is truncated.", "Copy or write the file again."),
  FOOTER_CORRUPT(
      Kind.STRUCTURE,
      "A file's footer is malformed, or inconsistent with the file.",
      "Write the data again from its source."),
  SCHEMA_MISMATCH(
      Kind.STRUCTURE,
      "The data does not have the declared columns and types.",
      "Change the declared schema, or convert the data by column name with ANSI casts."),
  ROW_COUNT_MISMATCH(
      Kind.STRUCTURE,
      "A declared row count or value count is wrong.",
      "Write the data again from its source."),
  MANIFEST_MISMATCH(
      Kind.STRUCTURE,
      "A table's metadata does not match its files.",
      "Do not rewrite or compact the table, which makes misread rows permanent. Restore the"
          + " metadata, or load the rows from their source into a new table."),
  STATISTICS_MISMATCH(
      Kind.STRUCTURE,
      "Statistics differ from the values, so a reader can skip or miscount rows.",
      "Write the data again from its source. Until then, do not filter, delete or compact by"
          + " these statistics."),
  PAGE_CHECKSUM(
      Kind.STRUCTURE,
      "A page's checksum differs from the declared one.",
      "Copy or write the file again."),
  PAGE_CORRUPT(
      Kind.STRUCTURE,
      "A page or block cannot be decoded.",
      "Write the data again from its source."),
  CHECK_FAILED(
      Kind.CONSTRAINT,
      "A row violates a user-defined check.",
      "Correct the rows, or change the check."),

  // CSV and JSON
  MALFORMED_RECORD(
      Kind.STRUCTURE,
      "A CSV or JSON record has invalid syntax, such as an unclosed quote.",
      "Read the file with its read_options if they differ from yours; otherwise get it again from"
          + " its source."),
  FIELD_COUNT(
      Kind.STRUCTURE,
      "A CSV record has more or fewer fields than the header or table.",
      "Read the file with its read_options if they differ from yours; otherwise get it again from"
          + " its source."),
  HEADER_MISMATCH(
      Kind.STRUCTURE,
      "A CSV header or the JSON keys do not match the table's columns, or a name is empty or"
          + " repeated.",
      "Read the file with a schema of its own names and order, then map the columns by name."),
  INVALID_VALUE(
      Kind.VALUE,
      "Spark does not load a CSV or JSON value into its column's type as written.",
      "Read the file with its read_options if they differ from yours; otherwise read the column"
          + " as a string."),
  DUPLICATE_JSON_KEY(
      Kind.VALUE,
      "A JSON object contains a key twice; Spark keeps only the last value.",
      "Make the keys distinct at the source, or read the lines as text."),
  DUPLICATE_FILE(
      Kind.VALUE,
      "At strict, a CSV or JSON file has the same bytes as another.",
      "If it is a redelivery, load only one of the files."),
  AMBIGUOUS_DIALECT(
      Kind.UNCHECKED,
      "Several reader options load a CSV or JSON file, with different results.",
      "Pass the reader options that the file's producer specifies."),

  // Data that was not validated
  UNKNOWN_FORMAT(
      Kind.UNCHECKED,
      "The file is not in a supported format.",
      "Specify its format, or exclude the file from the audit."),
  UNSUPPORTED(
      Kind.UNCHECKED,
      "The data is encrypted, or uses an unsupported codec, encoding or version.",
      "Write it in a supported form to have it validated."),
  LIMIT_EXCEEDED(
      Kind.UNCHECKED,
      "The data exceeds a documented size or nesting limit.",
      "Write smaller batches, pages or schemas."),
  IO_ERROR(
      Kind.UNCHECKED,
      "The file could not be read.",
      "Check its permissions and storage, then try again."),
  INTERNAL_ERROR(
      Kind.UNCHECKED,
      "Validation failed with an unexpected exception, which is in the log.",
      "Report the logged stack trace as an Arrowproof bug.");

  /** The consequence of a finding for a reader. */
  public enum Kind {
    /** The data is unsafe to read, or its metadata is wrong. Cannot be ignored. */
    STRUCTURE,
    /** The data is safe to read, but a value is invalid. Can be ignored. */
    VALUE,
    /** A user-defined check is violated. */
    CONSTRAINT,
    /** The data was not validated. */
    UNCHECKED
  }

  private final Kind kind;
  private final String cause;

  /** A format string, whose optional argument is a SQL reference to the column. */
  private final String hintFormat;

  Code(Kind kind, String cause, String hintFormat) {
    this.kind = kind;
    this.cause = cause;
    this.hintFormat = hintFormat;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns a one-sentence description of the code. */
  public String cause() {
    return cause;
  }

  /** Returns how to fix the data. Following a hint never loses or corrupts data. */
  public String hint() {
    return formatHint(null);
  }

  String formatHint(@Nullable ColumnPath path) {
    return hintFormat.formatted(path == null ? "column" : path.getTopLevelColumn().toSql());
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
