package io.arrowproof.engine.internal.ipc;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Tracks the off-heap memory of one validation, which runs in one thread.
 *
 * <p>A validation may use up to the JVM's direct memory limit. Concurrent validations share a pool
 * of a quarter of that limit, and only one at a time may exceed the pool. So the process uses at
 * most 1.25 times the limit, and a result does not depend on other threads.
 */
public final class OffHeapBudget {
  /** Always allowed, so that small inputs do not incur loading the management beans. */
  private static final long MIN_POOL_BYTES = 16 << 20;

  private static final AtomicLong POOL_USED_BYTES = new AtomicLong();

  /** The owner never waits for memory, so there is no deadlock. */
  private static final ReentrantLock OVERFLOW_LOCK = new ReentrantLock(true);

  private long usedBytes;
  private long pooledBytes;
  private boolean ownsOverflowLock;

  private static final class JvmLimit {
    static final long BYTES = readMaxDirectMemory();

    private static long readMaxDirectMemory() {
      long configuredBytes;
      try {
        configuredBytes =
            Long.parseLong(
                ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                    .getVMOption("MaxDirectMemorySize")
                    .getValue());
      } catch (RuntimeException | LinkageError notHotSpot) {
        configuredBytes = 0;
      }
      return configuredBytes > 0 ? configuredBytes : Runtime.getRuntime().maxMemory();
    }
  }

  /** Throws {@code limit_exceeded} if {@code byteCount} exceeds the JVM's direct memory limit. */
  static void checkLimit(long byteCount) {
    if (byteCount > MIN_POOL_BYTES && byteCount > JvmLimit.BYTES) {
      String message =
          "expected a batch that needs at most %d bytes, the JVM's direct memory limit, but found %d"
              .formatted(JvmLimit.BYTES, byteCount);
      String hint = "Write smaller batches, or increase -XX:MaxDirectMemorySize or -Xmx.";
      throw new InvalidDataException(
          "", List.of(Finding.of(Code.LIMIT_EXCEEDED, message).withHint(hint)));
    }
  }

  /** Reserves {@code byteCount} bytes, waiting while another validation exceeds the pool. */
  void reserveBytes(long byteCount) {
    checkLimit(usedBytes + byteCount);
    if (!ownsOverflowLock) {
      long poolUsedBytes = POOL_USED_BYTES.addAndGet(byteCount);
      if (poolUsedBytes <= MIN_POOL_BYTES || poolUsedBytes <= JvmLimit.BYTES / 4) {
        pooledBytes += byteCount;
      } else {
        POOL_USED_BYTES.addAndGet(-byteCount);
        OVERFLOW_LOCK.lock();
        ownsOverflowLock = true;
      }
    }
    usedBytes += byteCount;
  }

  /** Returns {@code byteCount} reserved bytes, which the caller has freed. */
  void releaseBytes(long byteCount) {
    usedBytes -= byteCount;
    if (usedBytes <= pooledBytes) {
      POOL_USED_BYTES.addAndGet(usedBytes - pooledBytes);
      pooledBytes = usedBytes;
      if (ownsOverflowLock) {
        ownsOverflowLock = false;
        OVERFLOW_LOCK.unlock();
      }
    }
  }
}
