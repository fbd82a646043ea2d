package io.arrowproof.formats.orc;

import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.ValueBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Copies one batch of a variant's {@code metadata} or {@code value}, to pair it with the other. */
final class VariantFieldBuffer {
  private final Queue<ByteBuffer> values = new ArrayDeque<>();
  private final BitSet nullSlots = new BitSet();
  private long byteCount;

  void startBatch() {
    values.clear();
    nullSlots.clear();
    byteCount = 0;
  }

  void addNull(int slot) {
    nullSlots.set(slot);
  }

  void addValues(ValueBatch batch) {
    for (int i = 0; i < batch.valueCount; i++) {
      byteCount += batch.lengths[i];
      FileLimits.checkLimit(byteCount, FileLimits.MAX_BLOCK_BYTES, "bytes in a batch of variants");
      values.add(
          ByteBuffer.wrap(Arrays.copyOfRange(batch.bytes, batch.starts[i], batch.getEndOffset(i))));
    }
  }

  /** Removes the value of {@code slot}. Slots must be requested in order. */
  @Nullable ByteBuffer pollValue(int slot) {
    return nullSlots.get(slot) ? null : values.remove();
  }
}
