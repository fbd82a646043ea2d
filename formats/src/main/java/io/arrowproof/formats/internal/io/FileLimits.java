package io.arrowproof.formats.internal.io;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;

/**
 * The documented limits. A file that exceeds one is {@code unchecked}, with {@code limit_exceeded}.
 */
public final class FileLimits {
  /** The maximum decompressed size of a page, block, footer or value. */
  public static final int MAX_BLOCK_BYTES = 512 << 20;

  /** The maximum nesting depth of a schema or a value. */
  public static final int MAX_DEPTH = 256;

  /** The maximum field count of a schema, including nested fields. */
  public static final int MAX_COLUMN_COUNT = 200_000;

  /** The maximum number of list or map entries in memory at once. */
  public static final int MAX_ENTRY_COUNT = 1 << 24;

  /** The maximum precision of a decimal type. */
  public static final int MAX_DECIMAL_DIGITS = 1000;

  private FileLimits() {}

  /**
   * Returns the non-negative {@code size} as an int, or throws if it exceeds {@code limit}.
   *
   * @param description the unit of {@code size}, such as "bytes in a page"
   */
  public static int checkLimit(long size, int limit, String description) {
    if (size > limit) {
      throw new InvalidDataException(
          Code.LIMIT_EXCEEDED,
          "expected at most " + limit + " " + description + " but found " + size);
    }
    return (int) size;
  }
}
