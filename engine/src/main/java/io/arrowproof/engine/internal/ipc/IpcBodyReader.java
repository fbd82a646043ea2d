package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.internal.array.ArrowArray;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.kernel.Memory;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads and decompresses the buffers of one message at a time. */
final class IpcBodyReader implements AutoCloseable {
  private static final int CHUNK_BYTES = 256 * 1024;

  private final IpcInput input;
  private final Level level;
  private final OffHeapBudget budget = new OffHeapBudget();
  private final ReusableOffHeapBuffer bodyBuffer = new ReusableOffHeapBuffer(budget);
  private final ReusableOffHeapBuffer decompressionBuffer = new ReusableOffHeapBuffer(budget);
  private MemoryRange body = MemoryRange.EMPTY;
  private byte[] chunk = new byte[0];

  IpcBodyReader(IpcInput input, Level level) {
    this.input = input;
    this.level = level;
  }

  /**
   * Returns a message's buffers, which are valid until the next call. Below {@code default}, only
   * their sizes may be used.
   */
  List<MemoryRange> readBuffers(IpcMessage message, IpcMessageHeader.BatchHeader batch)
      throws IOException {
    IpcCodec codec = batch.codec();
    List<MemoryRange> buffers = reserveBuffers(message, batch);
    loadRange(message, body);
    return codec == null
        ? buffers
        : codec.decompressBuffers(buffers, decompressionBuffer::reserveRange);
  }

  /**
   * Whether the batch is uncompressed and large enough for {@link #loadBoundaryOffsets} to be
   * faster.
   */
  boolean canReadPartially(IpcMessage message, IpcMessageHeader.BatchHeader batch) {
    // A read call costs about as much as transferring CHUNK_BYTES, and a field can need two.
    return level == Level.DEFAULT
        && batch.codec() == null
        && message.bodyLength() > (long) CHUNK_BYTES * batch.nodes().length / 2;
  }

  /** Allocates the body and returns the ranges of its stored buffers, without reading them. */
  List<MemoryRange> reserveBuffers(IpcMessage message, IpcMessageHeader.BatchHeader batch) {
    long[] bufferRanges = batch.buffers();
    validateBufferRanges(bufferRanges, message.bodyLength());
    body = MemoryRange.EMPTY;
    if (batch.codec() != null || level.includes(Level.DEFAULT)) {
      IpcLimits.checkBatchSize(message.bodyLength());
      body = bodyBuffer.reserveRange(message.bodyLength());
    }
    List<MemoryRange> buffers = new ArrayList<>(bufferRanges.length / 2);
    for (int i = 0; i < bufferRanges.length; i += 2) {
      buffers.add(body.slice(bufferRanges[i], bufferRanges[i + 1]));
    }
    return buffers;
  }

  /**
   * Reads only what {@code default} validates: the first and last offset or run end of each array.
   */
  void loadBoundaryOffsets(IpcMessage message, List<ArrowArray> arrays) throws IOException {
    for (ArrowArray array : arrays) {
      switch (array.field().getLayout()) {
        case BINARY, LIST, MAP -> loadBoundaryOffsets(message, array, array.length());
        case RUN_END -> {
          ArrowArray runEnds = array.children().get(0);
          loadBoundaryOffsets(message, runEnds, runEnds.length() - 1);
        }
        default -> {}
      }
      loadBoundaryOffsets(message, array.children());
    }
  }

  private void loadBoundaryOffsets(IpcMessage message, ArrowArray array, long lastSlot)
      throws IOException {
    MemoryRange offsets = array.buffers().get(0);
    int width = array.field().type().getWidth();
    if (lastSlot >= 0 && lastSlot < offsets.size() / width) {
      loadRange(message, offsets.slice(0, width));
      loadRange(message, offsets.slice(lastSlot * width, width));
    }
  }

  private void validateBufferRanges(long[] bufferRanges, long bodyLength) {
    long totalBytes = 0;
    for (int i = 0; i < bufferRanges.length; i += 2) {
      long start = bufferRanges[i];
      long size = bufferRanges[i + 1];
      if (start < 0 || size < 0 || size > bodyLength - start) {
        throw new InvalidDataException(
            Code.IPC_BUFFER_BOUNDS,
            "expected buffer %d within a body of %d bytes but found start %d and size %d"
                .formatted(i / 2, bodyLength, start, size));
      }
      if (size > 0 && start % Long.BYTES != 0 && level.includes(Level.MINIMAL)) {
        throw new InvalidDataException(
            Code.BUFFER_ALIGNMENT,
            "expected buffer " + i / 2 + " to start at a multiple of 8 but found " + start);
      }
      // Buffers can overlap, so their total size can far exceed the body length.
      totalBytes += size;
      IpcLimits.checkBatchSize(totalBytes);
    }
  }

  /** Reads the input into {@code range}, which is within the body. */
  private void loadRange(IpcMessage message, MemoryRange range) throws IOException {
    if (chunk.length < Math.min(CHUNK_BYTES, range.size())) {
      chunk = new byte[(int) Math.min(CHUNK_BYTES, range.size())];
    }
    long start = message.bodyStart() + range.address() - body.address();
    for (long bytesRead = 0; bytesRead < range.size(); bytesRead += chunk.length) {
      int size = (int) Math.min(chunk.length, range.size() - bytesRead);
      input.readFully(start + bytesRead, chunk, size);
      Memory.copyBytes(chunk, Memory.BYTE_ARRAY_OFFSET, range.address() + bytesRead, size);
    }
  }

  OffHeapBudget getBudget() {
    return budget;
  }

  @Override
  public void close() {
    bodyBuffer.close();
    decompressionBuffer.close();
  }
}
