package io.arrowproof.engine.internal.kernel;

import java.nio.ByteBuffer;

/**
 * Thread-local off-heap memory, small enough for the L1 cache. Loops read from an address because
 * the JIT compiler fences each read whose base may or may not be an array.
 */
public final class ScratchMemory {
  static final int CHUNK_BYTES = 8 * 1024;

  /** The region for a copy of a kernel's input. */
  public static final int INPUT = 0;

  /** The region for the output of {@link SparseTextCompactor}. */
  static final int COMPACTED = CHUNK_BYTES;

  private static final ThreadLocal<ByteBuffer> THREAD_BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(2 * CHUNK_BYTES));

  private ScratchMemory() {}

  /**
   * Returns the address of the CHUNK_BYTES at {@code regionOffset}, which is INPUT or COMPACTED.
   */
  public static long getAddress(int regionOffset) {
    return Memory.getAddress(THREAD_BUFFER.get()) + regionOffset;
  }
}
