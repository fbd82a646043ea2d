package io.arrowproof.formats.schema;

/** How a table obtains a file's rows. */
public enum ReadMode {
  /** The rows are cast and inserted, so a wider file type is valid if each value is in range. */
  LOADED,
  /** The file is read in place, so its types cannot be wider than the table's. */
  STORED,
  /** As {@link #STORED}, but the file was written for another table, so its ids are unverified. */
  IMPORTED
}
