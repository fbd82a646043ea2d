package io.arrowproof.engine.internal.kernel;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Disables a vector loop until it is JIT-compiled. Before that it allocates every vector and is a
 * hundred times slower than a SWAR loop, for long enough to dominate a short job. After
 * THRESHOLD_BYTES of input, a background thread runs the loop until it is compiled.
 */
final class Warmup {
  /** Disables the warm-up, so that the small inputs of tests exercise the vector loops. */
  private static final boolean IS_EAGER = Boolean.getBoolean("arrowproof.kernels.eager");

  private static final long THRESHOLD_BYTES = 32 << 20;
  private static final int SAMPLE_BYTES = 4096;
  private static final long MAX_COMPILED_RUN_NANOS = 2000;
  private static final int RUNS_PER_ROUND = 20;

  private static final int MAX_ROUND_COUNT = 1000;

  /** A busy JIT compiler may not compile the loop in time, and a JVM without C2 never does. */
  private static final long BYTES_BEFORE_RETRY = 1L << 30;

  private volatile boolean ready = IS_EAGER;
  private volatile long processedBytes;

  /** Whether {@code loop} is compiled. If not, counts {@code byteCount} towards the threshold. */
  boolean isReady(long byteCount, VectorLoop loop) {
    if (ready) {
      return true;
    }
    long previousBytes = processedBytes;
    // A lost update or a duplicate thread is harmless, so no lock is needed.
    if (previousBytes < THRESHOLD_BYTES) {
      processedBytes = previousBytes + byteCount;
      if (previousBytes + byteCount >= THRESHOLD_BYTES) {
        Thread thread = new Thread(null, () -> warmUpLoop(loop), "arrowproof-warm-up", 0, false);
        thread.setDaemon(true);
        thread.start();
      }
    }
    return false;
  }

  private void warmUpLoop(VectorLoop loop) {
    // The samples must take every branch, or its first use would deoptimize the compiled loop.
    long sampleAddress = ScratchMemory.getAddress(ScratchMemory.INPUT) + Species.VECTOR_BYTES;
    Memory.putByte(sampleAddress + SAMPLE_BYTES, (byte) 0xFF);
    for (int iteration = 1; iteration <= MAX_ROUND_COUNT * RUNS_PER_ROUND && !ready; iteration++) {
      long startNanos = System.nanoTime();
      InliningBarrier.invokeLoop(
          loop, sampleAddress + iteration % 2L * Species.VECTOR_BYTES, SAMPLE_BYTES);
      if (System.nanoTime() - startNanos < MAX_COMPILED_RUN_NANOS) {
        ready = true;
      } else if (iteration % RUNS_PER_ROUND == 0) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
      }
    }
    processedBytes = THRESHOLD_BYTES - BYTES_BEFORE_RETRY;
  }
}
