package io.arrowproof.formats.parquet;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The writer-specific behavior that validation depends on.
 *
 * @param omitsDictionaryHeaderSize parquet-mr before 1.2.9 omitted the dictionary page header from
 *     {@code total_compressed_size}
 * @param pagePaddingByteCount fastparquet appends this many bytes to the values of a v1 page
 * @param padsRunsWithZeros parquet-java and Arrow C++ pad a bit-packed run with at most 7 zeros.
 *     DuckDB pads with stale values
 */
record WriterQuirks(
    boolean omitsDictionaryHeaderSize, int pagePaddingByteCount, boolean padsRunsWithZeros) {
  private static final Pattern OLD_PARQUET_MR =
      Pattern.compile("parquet-mr($| version 1\\.[012]\\.)");

  static WriterQuirks of(@Nullable String createdBy) {
    String writer = createdBy == null ? "" : createdBy;
    return new WriterQuirks(
        OLD_PARQUET_MR.matcher(writer).lookingAt(),
        writer.startsWith("fastparquet") ? Long.BYTES : 0,
        writer.startsWith("parquet-mr version") || writer.startsWith("parquet-cpp-arrow version"));
  }
}
