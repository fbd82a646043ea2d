package io.arrowproof.engine.checks;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.VariantFindings.EncodingException;
import java.nio.ByteBuffer;

/**
 * Bounds-checked little-endian access to one of a variant's two binary fields.
 *
 * @param fieldName {@code metadata} or {@code value}, for messages
 */
@SuppressWarnings("ArrayRecordComponent")
record VariantBytes(String fieldName, byte[] array, int arrayOffset, int length) {

  @SuppressWarnings("ByteBufferBackingArray")
  static VariantBytes of(String fieldName, ByteBuffer buffer) {
    return new VariantBytes(
        fieldName, buffer.array(), buffer.arrayOffset() + buffer.position(), buffer.remaining());
  }

  /** Reads an integer of {@code width} bytes; one of 8 bytes is signed, any other unsigned. */
  long readInteger(long position, int width) {
    checkRange(position, width, length);
    long value = 0;
    for (int i = 0; i < width; i++) {
      value |= (array[arrayOffset + (int) position + i] & 0xFFL) << (i * Byte.SIZE);
    }
    return value;
  }

  /** Returns {@code start + size}, or throws if that exceeds {@code limit}. */
  int checkRange(long start, long size, int limit) {
    if (start + size > limit) {
      throw new EncodingException(
          Code.OFFSET_OUT_OF_BOUNDS,
          "expected %d bytes at %s but found %d"
              .formatted(size, formatLocation(start), Math.max(0, limit - start)));
    }
    return (int) (start + size);
  }

  EncodingException createError(long position, String expected, Object actual) {
    return new EncodingException(
        Code.INVALID_VARIANT,
        "expected " + expected + " at " + formatLocation(position) + " but found " + actual);
  }

  String formatLocation(long position) {
    return "offset " + position + " of the variant " + fieldName;
  }
}
