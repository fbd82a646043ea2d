package io.arrowproof.formats.internal.io;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;

/** Creates the exceptions that end the decoding of a page, block or file. */
public final class FormatErrors {
  private FormatErrors() {}

  /** Returns a {@link CorruptFileException}, unless {@code code} means unchecked. */
  public static InvalidDataException of(Code code, String message) {
    return code.kind() == Code.Kind.UNCHECKED
        ? new InvalidDataException(code, message)
        : new CorruptFileException(code, message);
  }

  public static InvalidDataException of(Code code, String expected, Object actual) {
    return of(code, formatMismatch(expected, actual));
  }

  public static CorruptFileException createPageError(String message) {
    return new CorruptFileException(Code.PAGE_CORRUPT, message);
  }

  public static CorruptFileException createFooterError(String message) {
    return new CorruptFileException(Code.FOOTER_CORRUPT, message);
  }

  /**
   * Wraps an exception that a format or codec library threw for invalid input. Only the class of
   * {@code cause} is reported, because its message may contain cell values.
   */
  public static InvalidDataException wrapDecodeError(Code code, String expected, Throwable cause) {
    return cause instanceof InvalidDataException knownError
        ? knownError
        : of(code, expected, "undecodable bytes (" + cause.getClass().getSimpleName() + ")");
  }

  /** Returns {@code error} with {@code location} prepended to its message. */
  public static InvalidDataException addLocation(InvalidDataException error, String location) {
    Finding finding = error.findings().get(0);
    return of(finding.code(), location + ": " + finding.message());
  }

  public static String formatMismatch(String expected, Object actual) {
    return "expected " + expected + " but found " + actual;
  }
}
