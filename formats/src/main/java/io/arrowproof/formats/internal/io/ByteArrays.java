package io.arrowproof.formats.internal.io;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Bounds-checked word reads from byte arrays, and buffer growth. */
public final class ByteArrays {
  /** Trailing bytes in every buffer, so that a word can be read at the last data byte. */
  public static final int PADDING = 16;

  private static final VarHandle INT_HANDLE =
      createViewHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG_HANDLE =
      createViewHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private ByteArrays() {}

  public static int getInt(byte[] bytes, int offset) {
    return (int) INT_HANDLE.get(bytes, offset);
  }

  public static long getLong(byte[] bytes, int offset) {
    return (long) LONG_HANDLE.get(bytes, offset);
  }

  public static long getBigEndianLong(byte[] bytes, int offset) {
    return Long.reverseBytes(getLong(bytes, offset));
  }

  /** Returns the low 64 bits of a big-endian two's-complement integer in a padded buffer. */
  public static long getLowWord(byte[] bytes, int offset, int length) {
    if (length >= Long.BYTES) {
      return getBigEndianLong(bytes, offset + length - Long.BYTES);
    }
    return length == 0 ? 0 : getBigEndianLong(bytes, offset) >> ((Long.BYTES - length) * Byte.SIZE);
  }

  /** Returns the high 64 bits of a big-endian two's-complement integer of at most 16 bytes. */
  public static long getHighWord(byte[] bytes, int offset, int length) {
    return length > Long.BYTES
        ? getLowWord(bytes, offset, length - Long.BYTES)
        : getLowWord(bytes, offset, length) >> (Long.SIZE - 1);
  }

  /**
   * Returns {@code buffer} if its capacity covers {@code size} and padding, or else a new buffer.
   */
  public static byte[] ensureCapacity(byte[] buffer, int size) {
    return buffer.length - PADDING >= size ? buffer : new byte[computeCapacity(buffer, size)];
  }

  /** As {@link #ensureCapacity}, but copies the contents to a new buffer. */
  public static byte[] growPreservingContents(byte[] buffer, int size) {
    return buffer.length - PADDING >= size
        ? buffer
        : Arrays.copyOf(buffer, computeCapacity(buffer, size));
  }

  /**
   * Whether the Latin-1 bytes of {@code magic} occur at {@code offset}, which may be out of bounds.
   */
  public static boolean hasMagic(byte[] bytes, int offset, String magic) {
    byte[] magicBytes = magic.getBytes(StandardCharsets.ISO_8859_1);
    return offset >= 0
        && offset + magicBytes.length <= bytes.length
        && Arrays.equals(
            bytes, offset, offset + magicBytes.length, magicBytes, 0, magicBytes.length);
  }

  private static int computeCapacity(byte[] buffer, int size) {
    return Math.max(size, Math.min(buffer.length + buffer.length / 2, FileLimits.MAX_BLOCK_BYTES))
        + PADDING;
  }

  private static VarHandle createViewHandle(Class<?> type, ByteOrder order) {
    return MethodHandles.byteArrayViewVarHandle(type, order);
  }
}
