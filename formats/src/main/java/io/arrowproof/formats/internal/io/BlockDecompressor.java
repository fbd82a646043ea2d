package io.arrowproof.formats.internal.io;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.arrowproof.engine.Code;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Decompresses pages and blocks into one reused, padded buffer. The buffer is sized by the output
 * that the compressed bytes can produce, never by a large size that only a page header declares.
 * Each method returns its output size, and throws a {@link CorruptFileException} for invalid input.
 */
public final class BlockDecompressor implements AutoCloseable {
  /** The maximum declared size, in bytes, that is allocated without verification. */
  private static final int MAX_TRUSTED_SIZE = 8 << 20;

  private static final int SNAPPY_MAX_RATIO = 22;
  private static final int ZSTD_MAX_RATIO = 32 << 10;
  private static final int LZ4_MAX_RATIO = 255;
  private static final String SIZE_DESCRIPTION = "bytes in a page or block";

  private byte[] output = new byte[ByteArrays.PADDING];
  private @Nullable ZstdDecompressCtx zstdContext;

  /** Returns the output buffer, which the next call may replace. */
  public byte[] getOutput() {
    return output;
  }

  /** Decompresses a stream, and stops at the first read that exceeds {@code maxSize} bytes. */
  public int decompressStream(StreamCodec codec, byte[] bytes, int offset, int length, int maxSize)
      throws IOException {
    try (InputStream inputStream =
        codec.openDecompressor(new ByteArrayInputStream(bytes, offset, length))) {
      int size = 0;
      while (size <= maxSize) {
        // Once MAX_TRUSTED_SIZE bytes have decoded, the declared size is allocated in one step.
        boolean isSizeTrusted = size >= MAX_TRUSTED_SIZE && maxSize < FileLimits.MAX_BLOCK_BYTES;
        output = ByteArrays.growPreservingContents(output, (isSizeTrusted ? maxSize : size) + 1024);
        int bytesRead = inputStream.read(output, size, output.length - ByteArrays.PADDING - size);
        if (bytesRead < 0) {
          break;
        }
        size =
            FileLimits.checkLimit(size + bytesRead, FileLimits.MAX_BLOCK_BYTES, SIZE_DESCRIPTION);
      }
      return size;
    } catch (IOException | RuntimeException e) {
      throw codec.wrapError(e);
    }
  }

  public int decompressZstd(byte[] bytes, int offset, int length, int declaredSize)
      throws IOException {
    if (declaredSize > Math.max(MAX_TRUSTED_SIZE, output.length - ByteArrays.PADDING)
        && !matchesFrameContentSize(bytes, offset, length, declaredSize)) {
      return decompressStream(StreamCodec.ZSTD, bytes, offset, length, declaredSize);
    }
    if (zstdContext == null) {
      zstdContext = new ZstdDecompressCtx();
    }
    output = ByteArrays.ensureCapacity(output, declaredSize);
    try {
      return zstdContext.decompressByteArray(output, 0, declaredSize, bytes, offset, length);
    } catch (RuntimeException e) {
      throw StreamCodec.ZSTD.wrapError(e);
    }
  }

  /** Whether the frame header declares {@code size}, which is unlikely after corruption. */
  @SuppressWarnings("deprecation") // Spark 3.5's zstd-jni lacks the replacement.
  private static boolean matchesFrameContentSize(byte[] bytes, int offset, int length, int size) {
    return size <= FileLimits.MAX_BLOCK_BYTES
        && size <= (long) length * ZSTD_MAX_RATIO
        && Zstd.decompressedSize(bytes, offset, length) == size;
  }

  public int decompressSnappy(byte[] bytes, int offset, int length) throws IOException {
    try {
      return decodeSnappyBlock(bytes, offset, length);
    } catch (IOException e) {
      throw FormatErrors.wrapDecodeError(
          Code.PAGE_CORRUPT, "a snappy block of " + length + " bytes", e);
    }
  }

  private int decodeSnappyBlock(byte[] bytes, int offset, int length) throws IOException {
    // The native code writes size bytes without a bounds check.
    int size = Snappy.uncompressedLength(bytes, offset, length);
    if (size < 0 || size > (long) length * SNAPPY_MAX_RATIO) {
      throw FormatErrors.createPageError(
          "a snappy block of %d bytes declares %d uncompressed bytes, but can contain at most %d"
              .formatted(length, size, (long) length * SNAPPY_MAX_RATIO));
    }
    output =
        ByteArrays.ensureCapacity(
            output, FileLimits.checkLimit(size, FileLimits.MAX_BLOCK_BYTES, SIZE_DESCRIPTION));
    return Snappy.uncompress(bytes, offset, length, output, 0);
  }

  /** Decompresses one raw LZ4 block to at most {@code maxSize} bytes. */
  public int decompressLz4(byte[] bytes, int offset, int length, int maxSize) {
    long maxOutputSize = Math.min(maxSize, (long) length * LZ4_MAX_RATIO);
    int size = FileLimits.checkLimit(maxOutputSize, FileLimits.MAX_BLOCK_BYTES, SIZE_DESCRIPTION);
    output = ByteArrays.ensureCapacity(output, size);
    try {
      return new Lz4Decompressor().decompress(bytes, offset, length, output, 0, size);
    } catch (RuntimeException e) {
      throw FormatErrors.wrapDecodeError(
          Code.PAGE_CORRUPT, "an LZ4 block of " + length + " bytes", e);
    }
  }

  @Override
  public void close() {
    if (zstdContext != null) {
      zstdContext.close();
    }
  }
}
