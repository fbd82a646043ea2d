package io.arrowproof.formats.schema;

/** A Spark setting that changes which file schemas Spark can read. */
public enum SparkReadOption {
  /** Column names that differ only in case are distinct. */
  CASE_SENSITIVE,
  /** Parquet timestamps in nanoseconds are read as timestamps. */
  NANOSECOND_TIMESTAMPS,
  /** The TIME type is available. */
  TIME_TYPE
}
