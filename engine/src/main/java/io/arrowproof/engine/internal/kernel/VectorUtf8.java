package io.arrowproof.engine.internal.kernel;

import static io.arrowproof.engine.internal.kernel.Species.BYTES;
import static io.arrowproof.engine.internal.kernel.Species.VECTOR_BYTES;
import static io.arrowproof.engine.internal.kernel.VectorLoadHandles.LOAD_BYTES;
import static jdk.incubator.vector.VectorOperators.MIN;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.ByteVector;

/**
 * Vectorized UTF-8 validation that compares each byte with the three preceding bytes. Results are
 * in each lane's high bit. It uses only arithmetic, because on JDK 17 a table lookup incurs an
 * index check and a comparison incurs a mask. Each method processes full vectors and also reads the
 * three bytes before {@code address}. None detects a truncated final character.
 */
final class VectorUtf8 {
  static final int CONTEXT_BYTES = 3;

  // The high bit of "b & (b - FROM_x)" is set if and only if b >= x, unsigned, and that of "b & (b
  // + FROM_C0)" if and only if b is a continuation byte.
  private static final byte FROM_C0 = 0xC0 - 0x80;
  private static final byte FROM_E0 = 0xE0 - 0x80;
  private static final byte FROM_F0 = 0xF0 - 0x80;
  private static final byte FROM_F5 = 0xF5 - 0x80;

  private VectorUtf8() {}

  /** Returns the length of the ASCII prefix, rounded down to a multiple of four vectors. */
  static long findAsciiPrefixLength(long address, int size) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address);
    int byteOffset = 0;
    for (; byteOffset <= size - 4 * VECTOR_BYTES; byteOffset += 4 * VECTOR_BYTES) {
      ByteVector first = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset);
      ByteVector second = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + VECTOR_BYTES);
      ByteVector third = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 2 * VECTOR_BYTES);
      ByteVector fourth =
          (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 3 * VECTOR_BYTES);
      if (first.or(second).or(third.or(fourth)).lt((byte) 0).anyTrue()) {
        break;
      }
    }
    return byteOffset;
  }

  /**
   * Returns zero if the text is valid and has no character longer than two bytes. Twice as fast as
   * {@link #findErrors}.
   */
  static long findTwoByteErrors(long address, int size) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address - CONTEXT_BYTES);
    ByteVector errors = ByteVector.zero(BYTES);
    ByteVector maxLeadByte = ByteVector.broadcast(BYTES, (byte) 0xDF);
    for (int byteOffset = 0; byteOffset <= size - VECTOR_BYTES; byteOffset += VECTOR_BYTES) {
      ByteVector previous1 = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 2);
      ByteVector current = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 3);
      ByteVector expectsContinuation = previous1.and(previous1.sub(FROM_C0));
      ByteVector isContinuation = current.and(current.add(FROM_C0));
      ByteVector outsideC2ToDf = previous1.sub((byte) 0xC2).or(maxLeadByte.sub(previous1));
      errors =
          expectsContinuation
              .lanewise(XOR, isContinuation)
              .or(expectsContinuation.and(outsideC2ToDf))
              .or(errors);
    }
    return errors.reduceLanes(OR) & 0x80;
  }

  /** Returns zero if the text is valid. Its constants fit in the 16 registers of AVX2. */
  static long findErrors(long address, int size) throws Throwable {
    Object window = VectorLoadHandles.createWindow(address - CONTEXT_BYTES);
    ByteVector errors = ByteVector.zero(BYTES);
    ByteVector minLead = ByteVector.zero(BYTES);
    ByteVector minPair = ByteVector.zero(BYTES);
    for (int byteOffset = 0; byteOffset <= size - VECTOR_BYTES; byteOffset += VECTOR_BYTES) {
      ByteVector previous3 = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset);
      ByteVector previous2 = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 1);
      ByteVector previous1 = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 2);
      ByteVector current = (ByteVector) LOAD_BYTES.invokeExact(window, byteOffset + 3);
      // Each maps its first lead byte to Byte.MIN_VALUE, which a running minimum detects.
      ByteVector fromF0 = previous3.sub(FROM_F0);
      ByteVector fromE0 = previous2.sub(FROM_E0);
      ByteVector fromC0 = previous1.sub(FROM_C0);
      ByteVector expectsContinuation =
          previous3.and(fromF0).or(previous2.and(fromE0)).or(previous1.and(fromC0));
      ByteVector isContinuation = current.and(current.add(FROM_C0));
      errors =
          expectsContinuation
              .lanewise(XOR, isContinuation)
              .or(previous3.and(previous3.sub(FROM_F5)))
              .or(errors);
      minLead = fromC0.min(minLead);

      // These map exactly the invalid pairs to Byte.MIN_VALUE: E0 9F, ED A0, F0 8F and F4 90. As a
      // mask, FROM_E0 is non-zero for a continuation byte from A0 up, and FROM_F0 from 90 up.
      ByteVector invalidThreeBytePair =
          previous1.and(FROM_E0).min((byte) 0x0D).lanewise(XOR, fromE0);
      ByteVector invalidFourBytePair =
          previous2.and(FROM_F0).min((byte) 0x04).lanewise(XOR, fromF0);
      minPair = invalidThreeBytePair.min(invalidFourBytePair).min(minPair);
    }
    int isC0OrC1 = (minLead.reduceLanes(MIN) - (Byte.MIN_VALUE + 2)) >>> 31;
    int isInvalidPair = (minPair.reduceLanes(MIN) - (Byte.MIN_VALUE + 1)) >>> 31;
    return (errors.reduceLanes(OR) & 0x80) | isC0OrC1 | isInvalidPair;
  }

  /** Whether none of the three bytes before {@code end} starts a character that extends past it. */
  static boolean endsOnCharacterBoundary(long end) {
    return (Memory.getByte(end - 1) & 0xFF) < 0xC0
        && (Memory.getByte(end - 2) & 0xFF) < 0xE0
        && (Memory.getByte(end - 3) & 0xFF) < 0xF0;
  }
}
