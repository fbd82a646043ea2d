package io.arrowproof.engine.internal.ipc;

import com.github.luben.zstd.Zstd;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * The compression codec of a batch. Each buffer starts with its uncompressed size, or with -1 if it
 * is stored uncompressed.
 */
public enum IpcCodec {
  /** Each length byte adds at most 255 bytes of output. */
  LZ4_FRAME(255),
  /** A 4-byte RLE block expands to at most 128 KiB. */
  ZSTD(32 * 1024);

  private static final long UNCOMPRESSED_MARKER = -1;

  private final long maxCompressionRatio;

  IpcCodec(long maxCompressionRatio) {
    this.maxCompressionRatio = maxCompressionRatio;
  }

  /** Returns the codec with the format's {@code codecId}. */
  public static IpcCodec of(int codecId) {
    if (codecId < 0 || codecId >= values().length) {
      throw new InvalidDataException(
          Code.UNSUPPORTED, "expected lz4 or zstd compression but found codec " + codecId);
    }
    return values()[codecId];
  }

  /**
   * Decompresses all buffers into one allocation, each at a multiple of 8. {@code allocator} is
   * called only after the declared sizes are checked against the compressed sizes and the limits.
   */
  public List<MemoryRange> decompressBuffers(
      List<MemoryRange> buffers, LongFunction<MemoryRange> allocator) {
    long totalBytes = 0;
    for (MemoryRange buffer : buffers) {
      totalBytes += alignToWord(readUncompressedSize(buffer));
      IpcLimits.checkBatchSize(totalBytes);
    }
    OffHeapBudget.checkLimit(totalBytes);
    MemoryRange memory = allocator.apply(totalBytes);
    List<MemoryRange> uncompressedBuffers = new ArrayList<>(buffers.size());
    long offset = 0;
    for (MemoryRange buffer : buffers) {
      MemoryRange target = memory.slice(offset, readUncompressedSize(buffer));
      decompressBuffers(buffer, target);
      uncompressedBuffers.add(target);
      offset += alignToWord(target.size());
    }
    return uncompressedBuffers;
  }

  private long readUncompressedSize(MemoryRange buffer) {
    if (buffer.isEmpty()) {
      return 0;
    }
    long compressedSize = buffer.size() - Long.BYTES;
    if (compressedSize < 0) {
      throw createCorruptionError(
          "an 8-byte length prefix in a compressed buffer", buffer.size() + " bytes");
    }
    long declaredSize = Memory.getLong(buffer.address());
    if (declaredSize < UNCOMPRESSED_MARKER || declaredSize > compressedSize * maxCompressionRatio) {
      throw createCorruptionError(
          "an uncompressed size of at most "
              + compressedSize * maxCompressionRatio
              + " for "
              + compressedSize
              + " compressed bytes",
          declaredSize);
    }
    return declaredSize == UNCOMPRESSED_MARKER ? compressedSize : declaredSize;
  }

  private void decompressBuffers(MemoryRange buffer, MemoryRange target) {
    // Arrow Java writes an empty buffer as a size of 0 with no frame after it.
    if (buffer.size() <= Long.BYTES) {
      return;
    }
    MemoryRange source = buffer.slice(Long.BYTES, buffer.size() - Long.BYTES);
    if (Memory.getLong(buffer.address()) == UNCOMPRESSED_MARKER) {
      Memory.copyBytes(null, source.address(), target.address(), source.size());
      return;
    }
    long decompressedSize =
        this == ZSTD
            ? decompressZstd(source, target)
            : new Lz4FrameDecoder(source, target).decodeFrame();
    if (decompressedSize != target.size()) {
      throw createCorruptionError(
          "a buffer to decompress to " + target.size() + " bytes", decompressedSize);
    }
  }

  private static long decompressZstd(MemoryRange source, MemoryRange target) {
    long result =
        Zstd.decompressUnsafe(target.address(), target.size(), source.address(), source.size());
    if (Zstd.isError(result)) {
      throw createCorruptionError(
          "zstd data of " + target.size() + " bytes", Zstd.getErrorName(result));
    }
    return result;
  }

  private static long alignToWord(long size) {
    return (size + 7) & -Long.BYTES;
  }

  static InvalidDataException createCorruptionError(String expected, Object actual) {
    return new InvalidDataException(
        Code.IPC_COMPRESSION, "expected " + expected + " but found " + actual);
  }
}
