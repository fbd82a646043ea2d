package io.arrowproof.formats;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.ReaderOptions;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The options of one file audit.
 *
 * @param format null to detect it from the magic bytes or the file name
 * @param readerOptions with which Spark reads CSV and JSON files; null to infer them per file
 * @param start with {@code end}, the byte range to audit; see {@link #withRange}
 */
public record AuditOptions(
    Level level,
    Ignored ignored,
    @Nullable Format format,
    @Nullable ReaderOptions readerOptions,
    long start,
    long end)
    implements Serializable {
  public AuditOptions {
    if (readerOptions != null && format != null && !format.hasTextRecords()) {
      throw new IllegalArgumentException(
          "Reader options apply only to csv and json, but the format is " + format);
    }
  }

  /** Audits the entire file at {@code level}, detects its format and ignores nothing. */
  public static AuditOptions at(Level level) {
    return new AuditOptions(level, Ignored.NOTHING, null, null, 0, Long.MAX_VALUE);
  }

  public AuditOptions withIgnored(Ignored newIgnored) {
    return new AuditOptions(level, newIgnored, format, readerOptions, start, end);
  }

  public AuditOptions withFormat(@Nullable Format newFormat) {
    return new AuditOptions(level, ignored, newFormat, readerOptions, start, end);
  }

  public AuditOptions withReaderOptions(@Nullable ReaderOptions newReaderOptions) {
    return new AuditOptions(level, ignored, format, newReaderOptions, start, end);
  }

  /**
   * Audits only the Parquet row groups whose midpoint is in [{@code startOffset}, {@code
   * endOffset}). The range that starts at 0 also covers the footer, and all of a file that is not
   * splittable. The reports of ranges that cover a file {@linkplain FileReport#merge merge} into
   * the report of the entire file.
   *
   * <p>For CSV and JSON, a range covers the lines that start in it. If the merged report has a
   * finding, audit the entire file to locate the violations.
   */
  public AuditOptions withRange(long startOffset, long endOffset) {
    return new AuditOptions(level, ignored, format, readerOptions, startOffset, endOffset);
  }
}
