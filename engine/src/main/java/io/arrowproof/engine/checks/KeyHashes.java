package io.arrowproof.engine.checks;

import io.arrowproof.engine.internal.kernel.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** 64-bit hash functions for comparing map keys of any type. An integer is its own hash. */
public final class KeyHashes {
  /** The hash of a null. */
  public static final long NULL_HASH = 0x6E756C6C6E756C6CL;

  private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

  private KeyHashes() {}

  /** Combines {@code hash} with the next {@code part} of a key. Injective in each argument. */
  public static long combineHashes(long hash, long part) {
    long mixedHash = (hash + 1) * ODD_MULTIPLIER;
    mixedHash = (mixedHash ^ (mixedHash >>> 32)) * ODD_MULTIPLIER;
    return (mixedHash ^ (mixedHash >>> 29)) + part;
  }

  /** As in Spark, all NaNs are equal keys, and so are 0.0 and -0.0. */
  public static long of(double value) {
    return Double.doubleToLongBits(value + 0.0);
  }

  public static long of(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return hashMemory(bytes, Memory.BYTE_ARRAY_OFFSET + offset, length);
  }

  /** Hashes the bytes at a {@link Memory} base and offset. Does not check bounds. */
  public static long hashMemory(@Nullable Object base, long offset, long length) {
    long hash = length;
    long position = 0;
    for (; position + Long.BYTES <= length; position += Long.BYTES) {
      hash = combineHashes(hash, Memory.getLong(base, offset + position));
    }
    long tailBytes = 0;
    for (; position < length; position++) {
      tailBytes = (tailBytes << Byte.SIZE) | (Memory.getByte(base, offset + position) & 0xFF);
    }
    return combineHashes(hash, tailBytes);
  }
}
