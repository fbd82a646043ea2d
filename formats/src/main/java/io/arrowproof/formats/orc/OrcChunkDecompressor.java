package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.io.BlockDecompressor;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.OrcCodecPool;
import org.apache.orc.protobuf.CodedInputStream;
import org.apache.orc.protobuf.InvalidProtocolBufferException;
import org.apache.orc.protobuf.Parser;
import org.apache.orc.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** Decompresses ORC streams and metadata messages, which are sequences of compressed chunks. */
final class OrcChunkDecompressor implements AutoCloseable {
  /** Above this size, a buffer grows to its maximum required capacity in one allocation. */
  private static final int LARGE_BUFFER_BYTES = 1 << 20;

  private final @Nullable CompressionCodec codec;
  private final ByteBuffer block;
  private final BlockDecompressor zstdDecompressor = new BlockDecompressor();

  OrcChunkDecompressor(CompressionKind kind, int blockSize) {
    this.codec = OrcCodecPool.getCodec(kind);
    this.block = ByteBuffer.allocate(codec == null ? 0 : blockSize);
  }

  /** Returns a cursor that decompresses chunks on demand. */
  ByteCursor openStream(ByteCursor compressedInput) {
    return codec == null ? compressedInput : new DecompressingCursor(compressedInput, codec);
  }

  /** Parses a protobuf message. Aliasing avoids copying its strings, which can be large. */
  <T> T parseMessage(Parser<T> parser, ByteCursor compressedInput) {
    ByteCursor uncompressedInput =
        codec == null
            ? compressedInput
            : new DecompressingCursor(compressedInput, codec).decompressAll();
    CodedInputStream input =
        UnsafeByteOperations.unsafeWrap(
                uncompressedInput.getBytes(),
                uncompressedInput.getPosition(),
                uncompressedInput.getRemainingByteCount())
            .newCodedInput();
    input.enableAliasing(true);
    try {
      return parser.parseFrom(input);
    } catch (InvalidProtocolBufferException | IndexOutOfBoundsException e) {
      throw createPageError(
          "a protobuf message of "
              + uncompressedInput.getRemainingByteCount()
              + " bytes cannot be parsed");
    }
  }

  @Override
  public void close() {
    zstdDecompressor.close();
    if (codec != null) {
      OrcCodecPool.returnCodec(codec.getKind(), codec);
    }
  }

  private final class DecompressingCursor extends ByteCursor {
    private final ByteCursor compressedInput;
    private final CompressionCodec chunkCodec;

    DecompressingCursor(ByteCursor compressedInput, CompressionCodec chunkCodec) {
      super(new byte[ByteArrays.PADDING], 0, 0);
      this.compressedInput = compressedInput;
      this.chunkCodec = chunkCodec;
    }

    ByteCursor decompressAll() {
      while (compressedInput.getRemainingByteCount() > 0) {
        appendChunk(FileLimits.MAX_BLOCK_BYTES);
        FileLimits.checkLimit(end, FileLimits.MAX_BLOCK_BYTES, "bytes in a footer or index");
      }
      return this;
    }

    @Override
    protected void refillBuffer(long byteCount) {
      System.arraycopy(bytes, position, bytes, 0, getRemainingByteCount());
      end -= position;
      position = 0;
      if (byteCount > LARGE_BUFFER_BYTES && byteCount > end + getMaxRemainingByteCount()) {
        super.refillBuffer(byteCount);
      }
      int requiredByteCount =
          FileLimits.checkLimit(
              byteCount, FileLimits.MAX_BLOCK_BYTES, "bytes in a value or dictionary");
      while (end < requiredByteCount && compressedInput.getRemainingByteCount() > 0) {
        appendChunk(requiredByteCount);
      }
      if (requiredByteCount < 0 || end < requiredByteCount) {
        super.refillBuffer(byteCount);
      }
    }

    private void appendChunk(int requiredByteCount) {
      ByteBuffer chunk = readNextChunk();
      int length = chunk.remaining();
      long size = (long) end + length;
      if (size > LARGE_BUFFER_BYTES && size > bytes.length - ByteArrays.PADDING) {
        size =
            Math.min(
                size + getMaxRemainingByteCount(), (long) requiredByteCount + block.capacity());
      }
      bytes = ByteArrays.growPreservingContents(bytes, (int) size);
      chunk.get(bytes, end, length);
      end += length;
    }

    private ByteBuffer readNextChunk() {
      int header = readChunkHeader(compressedInput);
      int size = header >>> 1;
      if (size > block.capacity()) {
        throw createPageError(
            "a chunk of " + size + " bytes exceeds the compressionBlockSize " + block.capacity());
      }
      ByteBuffer chunk =
          ByteBuffer.wrap(compressedInput.getBytes(), compressedInput.consumeBytes(size), size);
      if ((header & 1) != 0) {
        return chunk;
      }
      try {
        // orc-core creates a zstd context per chunk, and on Spark 3.5 uses a pure Java codec.
        if (chunkCodec.getKind() == CompressionKind.ZSTD) {
          int length =
              zstdDecompressor.decompressZstd(
                  chunk.array(), chunk.position(), size, block.capacity());
          return ByteBuffer.wrap(zstdDecompressor.getOutput(), 0, length);
        }
        chunkCodec.decompress(chunk, block.clear());
        return block;
      } catch (IOException | RuntimeException e) {
        throw FormatErrors.wrapDecodeError(
            Code.PAGE_CORRUPT, "a chunk compressed with " + chunkCodec.getKind(), e);
      }
    }

    private long getMaxRemainingByteCount() {
      long maxByteCount = 0;
      for (ByteCursor lookahead = compressedInput.copyCursor();
          lookahead.getRemainingByteCount() > 0;
          maxByteCount += block.capacity()) {
        lookahead.consumeBytes(readChunkHeader(lookahead) >>> 1);
      }
      return maxByteCount;
    }

    /** Returns the 3-byte chunk header: {@code length << 1 | isOriginal}. */
    private static int readChunkHeader(ByteCursor input) {
      return ByteArrays.getInt(input.getBytes(), input.consumeBytes(3)) & 0xFFFFFF;
    }
  }
}
