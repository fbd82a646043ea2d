package io.arrowproof.formats.internal.values;

import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A reused batch of non-null values. Only the arrays of its {@link ValueRepresentation} are filled.
 * Binary values are stored in order in one buffer that ends with {@link ByteArrays#PADDING}.
 */
public final class ValueBatch {
  public int valueCount;
  public long[] longs = {};
  public double[] doubles = {};
  public byte[] bytes = {};
  public int[] starts = {};
  public int[] lengths = {};

  /** Grows the arrays of {@code representation} to {@code capacity}, preserving their contents. */
  public void ensureCapacity(ValueRepresentation representation, int capacity) {
    switch (representation) {
      case LONG, UNSIGNED_LONG ->
          longs = longs.length < capacity ? Arrays.copyOf(longs, capacity) : longs;
      case DOUBLE ->
          doubles = doubles.length < capacity ? Arrays.copyOf(doubles, capacity) : doubles;
      case BYTES, BIG_INTEGER -> {
        if (starts.length < capacity) {
          starts = Arrays.copyOf(starts, capacity);
          lengths = Arrays.copyOf(lengths, capacity);
        }
      }
    }
  }

  /** Reads {@code readCount} little-endian floats or doubles of {@code byteWidth} bytes each. */
  public void readFloatingPointValues(ByteCursor cursor, int readCount, int byteWidth) {
    int offset = cursor.consumeBytes((long) readCount * byteWidth);
    ByteBuffer buffer =
        ByteBuffer.wrap(cursor.getBytes(), offset, readCount * byteWidth)
            .order(ByteOrder.LITTLE_ENDIAN);
    if (byteWidth == Double.BYTES) {
      buffer.asDoubleBuffer().get(doubles, 0, readCount);
    } else {
      for (int i = 0; i < readCount; i++) {
        doubles[i] = buffer.getFloat(offset + i * Float.BYTES);
      }
    }
  }

  /** Returns the exclusive end offset of a binary value. */
  public int getEndOffset(int index) {
    return starts[index] + lengths[index];
  }

  /** Returns a view of a binary value. */
  public ByteBuffer getByteBuffer(int index) {
    return ByteBuffer.wrap(bytes, starts[index], lengths[index]);
  }

  public BigInteger getBigInteger(int index) {
    return lengths[index] == 0
        ? BigInteger.ZERO
        : new BigInteger(bytes, starts[index], lengths[index]);
  }

  /** Returns the digest of a value, for {@link DuplicateKeyValidator}. */
  long computeDigest(ValueRepresentation representation, int index) {
    return switch (representation) {
      case LONG, UNSIGNED_LONG -> longs[index];
      case DOUBLE -> KeyHashes.of(doubles[index]);
      case BYTES, BIG_INTEGER -> KeyHashes.of(bytes, starts[index], lengths[index]);
    };
  }
}
