package io.arrowproof.formats.internal.io;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import java.util.List;

/**
 * The bytes violate the file format, so the current page, block or file cannot be decoded. Decoders
 * throw only this for corrupt input. An audit reports any exception that is not an {@link
 * InvalidDataException} as an internal error.
 */
public final class CorruptFileException extends InvalidDataException {
  public CorruptFileException(Code code, String message) {
    super(code, message);
  }

  public CorruptFileException(Finding finding) {
    super("", List.of(finding));
  }

  /** Returns the same error, attributed to the column at {@code path}. */
  public CorruptFileException withPath(ColumnPath path) {
    return new CorruptFileException(findings().get(0).withPath(path));
  }
}
