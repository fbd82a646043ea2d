package io.arrowproof.engine.internal.kernel;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import sun.misc.Unsafe;

/**
 * Unchecked little-endian memory access. A location is an address, or a base object and an offset
 * as in Spark's {@code Platform}. Callers must check bounds.
 */
public final class Memory {
  private static final Unsafe UNSAFE = loadUnsafe();

  /** The offset of element 0 in a {@code byte[]}. */
  public static final long BYTE_ARRAY_OFFSET = Unsafe.ARRAY_BYTE_BASE_OFFSET;

  private static final Class<?> DIRECT_BUFFER_CLASS = ByteBuffer.allocateDirect(0).getClass();
  private static final long BUFFER_ADDRESS_OFFSET = getBufferFieldOffset("address");
  private static final long BUFFER_CAPACITY_OFFSET = getBufferFieldOffset("capacity");
  private static final long BUFFER_LIMIT_OFFSET = getBufferFieldOffset("limit");

  private Memory() {}

  public static byte getByte(long address) {
    return UNSAFE.getByte(address);
  }

  public static byte getByte(@Nullable Object base, long offset) {
    return UNSAFE.getByte(base, offset);
  }

  public static short getShort(long address) {
    return UNSAFE.getShort(address);
  }

  public static int getInt(long address) {
    return UNSAFE.getInt(address);
  }

  public static long getLong(long address) {
    return UNSAFE.getLong(address);
  }

  public static long getLong(@Nullable Object base, long offset) {
    return UNSAFE.getLong(base, offset);
  }

  /** Reads a signed integer of 1, 2, 4 or 8 bytes. */
  public static long getSignedInteger(long address, int width) {
    return switch (width) {
      case Integer.BYTES -> getInt(address);
      case Long.BYTES -> getLong(address);
      case Short.BYTES -> getShort(address);
      default -> getByte(address);
    };
  }

  /**
   * Reads an unsigned integer of 1, 2, 4 or 8 bytes; a value of 2^63 or more is returned as
   * negative.
   */
  public static long getUnsignedInteger(long address, int width) {
    return getSignedInteger(address, width) & (-1L >>> (Long.SIZE - width * Byte.SIZE));
  }

  /** Copies {@code length} bytes to {@code target}, which must be large enough. */
  public static void copyBytes(
      @Nullable Object base, long offset, byte[] target, int targetOffset, int length) {
    UNSAFE.copyMemory(base, offset, target, BYTE_ARRAY_OFFSET + targetOffset, length);
  }

  /** Copies {@code length} bytes to the address {@code target}. */
  public static void copyBytes(@Nullable Object base, long offset, long target, long length) {
    UNSAFE.copyMemory(base, offset, null, target, length);
  }

  public static void putByte(long address, byte value) {
    UNSAFE.putByte(address, value);
  }

  public static void putLong(long address, long value) {
    UNSAFE.putLong(address, value);
  }

  /** Allocates uninitialized memory, whose pages are committed only when they are written. */
  public static long allocateMemory(long size) {
    return UNSAFE.allocateMemory(size);
  }

  public static void freeMemory(long address) {
    UNSAFE.freeMemory(address);
  }

  /** Returns the address of byte 0 of {@code directBuffer}, valid while the buffer is reachable. */
  public static long getAddress(ByteBuffer directBuffer) {
    return UNSAFE.getLong(directBuffer, BUFFER_ADDRESS_OFFSET);
  }

  /**
   * Returns a buffer over the memory at {@code address}. The JIT compiler eliminates the object
   * after inlining this method, which it always does: no constructor runs, and both methods are
   * within its inlining limit of 35 bytes.
   */
  static ByteBuffer wrapAddress(long address) throws InstantiationException {
    Object buffer = UNSAFE.allocateInstance(DIRECT_BUFFER_CLASS);
    UNSAFE.putLong(buffer, BUFFER_ADDRESS_OFFSET, address);
    return setMaxCapacity(buffer);
  }

  private static ByteBuffer setMaxCapacity(Object buffer) {
    UNSAFE.putInt(buffer, BUFFER_CAPACITY_OFFSET, Integer.MAX_VALUE);
    UNSAFE.putInt(buffer, BUFFER_LIMIT_OFFSET, Integer.MAX_VALUE);
    return (ByteBuffer) buffer;
  }

  private static Unsafe loadUnsafe() {
    if (ByteOrder.nativeOrder() != ByteOrder.LITTLE_ENDIAN) {
      throw new UnsupportedOperationException("Arrowproof needs a little-endian processor");
    }
    try {
      Field field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (Unsafe) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Arrowproof needs the jdk.unsupported module", e);
    }
  }

  private static long getBufferFieldOffset(String fieldName) {
    try {
      return UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField(fieldName));
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(
          "java.nio.Buffer has no field " + fieldName + " in this JDK", e);
    }
  }
}
