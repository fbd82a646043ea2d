package io.arrowproof.formats.internal.records;

import io.arrowproof.engine.Finding;
import io.arrowproof.formats.schema.ReaderOptions;
import org.jspecify.annotations.Nullable;

/**
 * The reader options of a file, and the result of their detection.
 *
 * @param isInferred whether {@code options} were inferred from the file instead of specified
 * @param titleLineCount the number of lines before an inferred CSV header
 * @param finding the detection error, if no options load the file or the options are ambiguous
 */
public record Dialect(
    ReaderOptions options, boolean isInferred, int titleLineCount, @Nullable Finding finding) {

  public static Dialect ofInferred(ReaderOptions options) {
    return new Dialect(options, true, 0, null);
  }

  Dialect withOptions(ReaderOptions newOptions) {
    return new Dialect(newOptions, isInferred, titleLineCount, finding);
  }
}
