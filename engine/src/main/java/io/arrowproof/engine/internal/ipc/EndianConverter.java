package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.internal.array.ArrowArray;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.array.PhysicalType;
import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.ArrayList;
import java.util.List;

/** Creates little-endian copies of the buffers of a big-endian batch. */
final class EndianConverter implements AutoCloseable {
  private final List<ReusableOffHeapBuffer> copies = new ArrayList<>();
  private final OffHeapBudget budget;

  EndianConverter(OffHeapBudget budget) {
    this.budget = budget;
  }

  /** Safe before validation, because it uses the buffer sizes and not the array's length. */
  ArrowArray toLittleEndian(ArrowArray array) {
    PhysicalType type = array.field().type();
    List<MemoryRange> buffers = new ArrayList<>(array.buffers());
    switch (type.getLayout()) {
      case FIXED, DICTIONARY -> {
        if (type.getColumnType().kind() != ColumnType.Kind.BINARY) {
          buffers.set(0, swapElements(buffers.get(0), type.getWidth()));
        }
      }
      case BINARY, LIST, MAP -> buffers.set(0, swapElements(buffers.get(0), type.getWidth()));
      case LIST_VIEW -> buffers.replaceAll(buffer -> swapElements(buffer, type.getWidth()));
      case DENSE_UNION -> buffers.set(1, swapElements(buffers.get(1), Integer.BYTES));
      case VIEW -> buffers.set(0, swapViews(buffers.get(0)));
      default -> {}
    }
    return new ArrowArray(
        array.field(),
        array.length(),
        array.declaredNullCount(),
        array.validity(),
        buffers,
        array.children().stream().map(this::toLittleEndian).toList(),
        array.dictionary());
  }

  private MemoryRange swapElements(MemoryRange buffer, int width) {
    MemoryRange copy = copyBuffer(buffer);
    for (long position = 0; width > 1 && position + width <= copy.size(); position += width) {
      reverseBytes(copy.address() + position, width);
    }
    return copy;
  }

  private MemoryRange swapViews(MemoryRange buffer) {
    MemoryRange copy = copyBuffer(buffer);
    for (long position = 0;
        position + InlineViews.VIEW_BYTES <= copy.size();
        position += InlineViews.VIEW_BYTES) {
      long viewAddress = copy.address() + position;
      reverseBytes(viewAddress, Integer.BYTES);
      if (Memory.getInt(viewAddress) > InlineViews.MAX_SIZE) {
        reverseBytes(viewAddress + 8, Integer.BYTES);
        reverseBytes(viewAddress + 12, Integer.BYTES);
      }
    }
    return copy;
  }

  private MemoryRange copyBuffer(MemoryRange buffer) {
    ReusableOffHeapBuffer allocation = new ReusableOffHeapBuffer(budget);
    copies.add(allocation);
    MemoryRange copy = allocation.reserveRange(buffer.size());
    Memory.copyBytes(null, buffer.address(), copy.address(), buffer.size());
    return copy;
  }

  private static void reverseBytes(long address, int width) {
    for (int i = 0; i < width / 2; i++) {
      long oppositeAddress = address + width - 1 - i;
      byte lowByte = Memory.getByte(address + i);
      Memory.putByte(address + i, Memory.getByte(oppositeAddress));
      Memory.putByte(oppositeAddress, lowByte);
    }
  }

  @Override
  public void close() {
    copies.forEach(ReusableOffHeapBuffer::close);
  }
}
