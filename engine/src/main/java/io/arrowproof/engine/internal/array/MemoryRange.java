package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.internal.kernel.Memory;

/** A borrowed range of off-heap memory. */
public record MemoryRange(long address, long size) {
  public static final MemoryRange EMPTY = new MemoryRange(0, 0);

  byte[] copyToHeap() {
    byte[] bytes = new byte[(int) Math.min(size, Integer.MAX_VALUE)];
    Memory.copyBytes(null, address, bytes, 0, bytes.length);
    return bytes;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Returns a subrange. The caller must have checked its bounds. */
  public MemoryRange slice(long start, long length) {
    return new MemoryRange(address + start, length);
  }
}
