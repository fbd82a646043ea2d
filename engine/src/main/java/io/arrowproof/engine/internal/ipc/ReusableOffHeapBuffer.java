package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.kernel.Memory;

/** An off-heap allocation that is reused for consecutive batches. */
public final class ReusableOffHeapBuffer implements AutoCloseable {
  private final OffHeapBudget budget;
  private MemoryRange memory = MemoryRange.EMPTY;

  public ReusableOffHeapBuffer(OffHeapBudget budget) {
    this.budget = budget;
  }

  /** Returns a range of {@code size} bytes, and invalidates the previously returned range. */
  public MemoryRange reserveRange(long size) {
    if (size > memory.size()) {
      close();
      budget.reserveBytes(size);
      try {
        memory = new MemoryRange(Memory.allocateMemory(size), size);
      } catch (OutOfMemoryError e) {
        budget.releaseBytes(size);
        throw e;
      }
    }
    return memory.slice(0, size);
  }

  @Override
  public void close() {
    Memory.freeMemory(memory.address());
    budget.releaseBytes(memory.size());
    memory = MemoryRange.EMPTY;
  }
}
