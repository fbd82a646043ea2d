package io.arrowproof.exchange;

import io.arrowproof.exchange.compat.ExchangeType;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * The state of an exchange that has no plan node, such as createDataFrame or toPandas. Its lifetime
 * is that of the allocator that Spark opened for the exchange.
 */
final class ConverterExchangeState {
  private static final Map<BufferAllocator, ConverterExchangeState> STATE_BY_ALLOCATOR =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final ExchangeValidator validator;

  /**
   * Weak, because a root references the allocator. Spark retains the roots until the exchange ends.
   */
  private final List<WeakReference<VectorSchemaRoot>> roots = new ArrayList<>();

  /** Lazy holder, so that the cleaner thread starts only on the first rejection. */
  private static final class CleanerHolder {
    static final Cleaner CLEANER = Cleaner.create();
  }

  private ConverterExchangeState(ExchangeType exchangeType) {
    validator = new ExchangeValidator(exchangeType, exchangeType.getLocation());
  }

  static ConverterExchangeState of(
      ExchangeType exchangeType, BufferAllocator allocator, VectorSchemaRoot root) {
    ConverterExchangeState state =
        STATE_BY_ALLOCATOR.computeIfAbsent(
            allocator, key -> new ConverterExchangeState(exchangeType));
    List<WeakReference<VectorSchemaRoot>> roots = state.roots;
    // A streaming source uses one allocator for the lifetime of its query.
    if (exchangeType != ExchangeType.CREATE_DATA_FRAME
        && exchangeType != ExchangeType.CONNECT_DATA) {
      roots.clear();
    }
    if (roots.isEmpty() || !roots.get(roots.size() - 1).refersTo(root)) {
      roots.add(new WeakReference<>(root));
    }
    return state;
  }

  ExchangeValidator getValidator() {
    return validator;
  }

  /** Releases the exchange's buffers. Outside a task, Spark releases them only on success. */
  void releaseMemory(BufferAllocator allocator) {
    for (WeakReference<VectorSchemaRoot> reference : roots) {
      VectorSchemaRoot root = reference.get();
      if (root != null) {
        root.close();
        // Spark's writer resets its vectors in a finally block, which allocates since Arrow 19.
        List<FieldVector> vectors = root.getFieldVectors();
        CleanerHolder.CLEANER.register(root, () -> vectors.forEach(FieldVector::close));
      }
    }
    if (allocator.getAllocatedMemory() == 0) {
      allocator.close();
    }
  }
}
