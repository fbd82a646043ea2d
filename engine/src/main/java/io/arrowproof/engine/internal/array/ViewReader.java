package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.internal.kernel.InlineViews;
import io.arrowproof.engine.internal.kernel.Memory;

/**
 * Reads the 16-byte views of an array. A view contains a size, followed by either the inline value
 * or a 4-byte prefix, a buffer index and an offset.
 */
final class ViewReader {
  final long[] dataAddresses;
  final long[] dataSizes;
  private final long viewsAddress;

  ViewReader(ArrowArray array) {
    viewsAddress = array.getBufferAddress(0);
    dataAddresses = new long[array.buffers().size() - 1];
    dataSizes = new long[dataAddresses.length];
    for (int i = 0; i < dataAddresses.length; i++) {
      dataAddresses[i] = array.getBufferAddress(i + 1);
      dataSizes[i] = array.buffers().get(i + 1).size();
    }
  }

  /** Returns the address of the view at {@code slot}, which is the other methods' argument. */
  long getViewAddress(long slot) {
    return viewsAddress + slot * InlineViews.VIEW_BYTES;
  }

  static int getSize(long viewAddress) {
    return Memory.getInt(viewAddress);
  }

  static int getPrefix(long viewAddress) {
    return Memory.getInt(viewAddress + 4);
  }

  static int getBufferIndex(long viewAddress) {
    return Memory.getInt(viewAddress + 8);
  }

  static int getOffset(long viewAddress) {
    return Memory.getInt(viewAddress + 12);
  }

  /** Returns the address of the value of the valid view at {@code viewAddress}. */
  long getValueAddress(long viewAddress) {
    return getSize(viewAddress) <= InlineViews.MAX_SIZE
        ? viewAddress + 4
        : dataAddresses[getBufferIndex(viewAddress)] + getOffset(viewAddress);
  }
}
