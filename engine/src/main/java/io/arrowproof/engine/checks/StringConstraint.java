package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The conditions on a string's bytes. Each is independent of the others and takes O(bytes).
 *
 * <p>If a byte range satisfies a constraint other than {@link #VALID_UTF8}, so does each subrange.
 * A caller can therefore test many adjacent values in one call, and each value only on failure.
 */
public enum StringConstraint implements ValueConstraint {
  VALID_UTF8(Code.INVALID_UTF8, "expected UTF-8 but found an invalid sequence"),
  NO_REPLACEMENT_CHARACTER(
      Code.REPLACEMENT_CHARACTER, "expected no replacement character but found U+FFFD"),
  NO_NUL_CHARACTER(Code.NUL_CHARACTER, "expected no NUL character but found U+0000"),
  NOT_DOUBLE_ENCODED(
      Code.DOUBLE_ENCODED_UTF8, "expected UTF-8 but found a double-encoded UTF-8 sequence");

  private final Code code;
  private final String message;

  StringConstraint(Code code, String message) {
    this.code = code;
    this.message = message;
  }

  @Override
  public Code code() {
    return code;
  }

  /** Returns the index of the first violation, relative to {@code start}, or Utf8.NOT_FOUND. */
  public long findViolation(byte[] bytes, int start, int length) {
    Objects.checkFromIndexSize(start, length, bytes.length);
    return findViolationAt(bytes, Memory.BYTE_ARRAY_OFFSET + start, length);
  }

  /** Like {@link #findViolation}, for a {@link Memory} base and offset. Does not check bounds. */
  public long findViolationAt(@Nullable Object base, long offset, long length) {
    return switch (this) {
      case VALID_UTF8 ->
          Utf8.isValidAt(base, offset, length)
              ? Utf8.NOT_FOUND
              : Utf8.findFirstInvalidAt(base, offset, length);
      case NO_REPLACEMENT_CHARACTER -> Utf8.findFirstReplacementAt(base, offset, length);
      case NO_NUL_CHARACTER -> ByteSearch.indexOf(base, offset, 0, length, (byte) 0);
      case NOT_DOUBLE_ENCODED -> DoubleEncodingDetector.findFirstSequence(base, offset, length);
    };
  }

  /** Returns the message for a violation at {@code byteIndex} of a value. */
  public String formatMessage(long byteIndex) {
    return message + " at byte " + byteIndex;
  }
}
