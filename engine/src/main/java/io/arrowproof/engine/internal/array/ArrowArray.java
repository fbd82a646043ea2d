package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An array as its producer declared it. No buffer may be read until {@link LayoutValidator} has
 * accepted it.
 *
 * @param declaredNullCount null if the producer stores no count, as with Arrow Java vectors
 * @param buffers the buffers after the validity bitmap
 * @param dictionary non-null if and only if the layout is {@link Layout#DICTIONARY}
 */
public record ArrowArray(
    ArrowField field,
    long length,
    @Nullable Long declaredNullCount,
    MemoryRange validity,
    List<MemoryRange> buffers,
    List<ArrowArray> children,
    @Nullable DictionaryState dictionary) {

  Layout getLayout() {
    return field.getLayout();
  }

  int getWidth() {
    return field.type().getWidth();
  }

  long getBufferAddress(int bufferIndex) {
    return buffers.get(bufferIndex).address();
  }

  ArrowArray getChild(int index) {
    return children.get(index);
  }

  /** Returns the signed integer of this array's width at {@code slot} of a buffer. */
  long getInteger(int bufferIndex, long slot) {
    return Memory.getSignedInteger(getBufferAddress(bufferIndex) + slot * getWidth(), getWidth());
  }

  /** Returns the difference between the end offset and the start offset of {@code slot}. */
  long getValueLength(long slot) {
    return getInteger(0, slot + 1) - getInteger(0, slot);
  }

  /** Returns the integer or dictionary index at {@code slot}; negative if it overflows a long. */
  long getIndex(long slot) {
    return field.type().getKind() == ColumnType.Kind.UNSIGNED
        ? Memory.getUnsignedInteger(getBufferAddress(0) + slot * getWidth(), getWidth())
        : getInteger(0, slot);
  }

  /** Returns the bytes of a valid {@code slot} of a fixed-width, binary or view layout. */
  MemoryRange getValueBytes(long slot) {
    if (getLayout() == Layout.BINARY) {
      return buffers.get(1).slice(getInteger(0, slot), getValueLength(slot));
    }
    MemoryRange slotBytes = buffers.get(0).slice(slot * getWidth(), getWidth());
    if (getLayout() != Layout.VIEW) {
      return slotBytes;
    }
    long viewAddress = slotBytes.address();
    int size = ViewReader.getSize(viewAddress);
    return size <= InlineViews.MAX_SIZE
        ? slotBytes.slice(Integer.BYTES, size)
        : buffers
            .get(1 + ViewReader.getBufferIndex(viewAddress))
            .slice(ViewReader.getOffset(viewAddress), size);
  }

  /** Returns the total size of the buffers of this array and its descendants. */
  long sumBufferSizes() {
    return validity.size()
        + buffers.stream().mapToLong(MemoryRange::size).sum()
        + children.stream().mapToLong(ArrowArray::sumBufferSizes).sum();
  }

  boolean isNull(long slot) {
    return !validity.isEmpty() && !isBitSet(validity.address(), slot);
  }

  static boolean isBitSet(long address, long slot) {
    return (Memory.getByte(address + (slot >>> 3)) >> (slot & 7) & 1) != 0;
  }
}
