package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.kernel.Memory;
import org.apache.commons.codec.digest.XXHash32;

/**
 * Decodes one LZ4 frame, the default codec of Feather. Arrow C++ writes linked blocks, which
 * lz4-java and aircompressor reject and Commons Compress decodes one byte at a time.
 */
final class Lz4FrameDecoder {
  private static final int MAGIC = 0x184D2204;
  private static final int VERSION_AND_RESERVED_BITS = 0xC3;
  private static final int VERSION_1 = 0x40;
  private static final int INDEPENDENT_BLOCKS = 0x20;
  private static final int HAS_BLOCK_CHECKSUMS = 0x10;
  private static final int HAS_CONTENT_SIZE = 0x08;
  private static final int HAS_CONTENT_CHECKSUM = 0x04;
  private static final int EXTENDED_LENGTH = 15;
  private static final int MIN_MATCH_LENGTH = 4;

  /** With this many bytes remaining, a short sequence is copied in words without a bounds check. */
  private static final int FAST_PATH_MARGIN = 48;

  private final long inputEnd;
  private final long outputStart;
  private final long outputEnd;
  private long inputPosition;

  Lz4FrameDecoder(MemoryRange source, MemoryRange target) {
    inputPosition = source.address();
    inputEnd = inputPosition + source.size();
    outputStart = target.address();
    outputEnd = outputStart + target.size();
  }

  /** Returns the number of bytes written. */
  long decodeFrame() {
    checkCondition(Memory.getInt(consumeBytes(Integer.BYTES)) == MAGIC, "an invalid magic number");
    long headerAddress = consumeBytes(2);
    int flags = Memory.getByte(headerAddress) & 0xFF;
    int blockCode = Memory.getByte(headerAddress + 1) & 0xFF;
    if ((flags & VERSION_AND_RESERVED_BITS) != VERSION_1 || (blockCode & 0xCF) != 0x40) {
      throw createCorruptionError(
          "unsupported descriptor bytes 0x%02x%02x".formatted(flags, blockCode));
    }

    if ((flags & HAS_CONTENT_SIZE) != 0) {
      long contentSize = Memory.getLong(consumeBytes(Long.BYTES));
      if (contentSize != outputEnd - outputStart) {
        throw createCorruptionError("a content size of " + contentSize);
      }
    }
    byte headerChecksum = (byte) (computeChecksum(headerAddress, inputPosition) >> Byte.SIZE);
    verifyChecksum("header", Memory.getByte(consumeBytes(1)) & 0xFF, headerChecksum & 0xFF);
    long outputPosition = decodeBlocks(flags, 1 << (8 + 2 * (blockCode >> 4)));
    if ((flags & HAS_CONTENT_CHECKSUM) != 0) {
      verifyChecksum(
          "content",
          Memory.getInt(consumeBytes(Integer.BYTES)),
          computeChecksum(outputStart, outputPosition));
    }
    checkCondition(inputPosition == inputEnd, "trailing bytes");
    return outputPosition - outputStart;
  }

  private long decodeBlocks(int flags, int maxBlockSize) {
    long outputPosition = outputStart;
    for (int blockHeader; (blockHeader = Memory.getInt(consumeBytes(Integer.BYTES))) != 0; ) {
      int size = blockHeader & Integer.MAX_VALUE;
      checkCondition(size <= maxBlockSize, "an oversized block");
      long blockAddress = consumeBytes(size);
      if ((flags & HAS_BLOCK_CHECKSUMS) != 0) {
        verifyChecksum(
            "block",
            Memory.getInt(consumeBytes(Integer.BYTES)),
            computeChecksum(blockAddress, blockAddress + size));
      }
      long limit = Math.min(outputEnd, outputPosition + maxBlockSize);
      if (blockHeader < 0) {
        checkCondition(size <= limit - outputPosition, "a length out of bounds");
        Memory.copyBytes(null, blockAddress, outputPosition, size);
        outputPosition += size;
      } else {
        long windowStart = (flags & INDEPENDENT_BLOCKS) != 0 ? outputPosition : outputStart;
        outputPosition =
            decodeBlock(blockAddress, blockAddress + size, windowStart, outputPosition, limit);
      }
    }
    return outputPosition;
  }

  /**
   * A block consists of sequences, each of literals and a match; the last sequence has no match.
   */
  private long decodeBlock(long inputStart, long end, long windowStart, long start, long limit) {
    long position = inputStart;
    long outputPosition = start;
    while (true) {
      boolean hasMargin =
          end - position >= FAST_PATH_MARGIN && limit - outputPosition >= FAST_PATH_MARGIN;
      checkCondition(hasMargin || position < end, "a truncated block");
      int token = Memory.getByte(position++) & 0xFF;
      long literalLength = (long) token >>> 4;
      long matchLength = (token & 0xFL) + MIN_MATCH_LENGTH;
      if (hasMargin && literalLength < EXTENDED_LENGTH) {
        copyTwoWords(position, outputPosition);
        position += literalLength;
        outputPosition += literalLength;
        long source = outputPosition - (Memory.getShort(position) & 0xFFFF);
        if (matchLength <= 2 * Long.BYTES
            && outputPosition - source >= Long.BYTES
            && source >= windowStart) {
          copyTwoWords(source, outputPosition);
          position += Short.BYTES;
          outputPosition += matchLength;
          continue;
        }
      } else {
        if (literalLength == EXTENDED_LENGTH) {
          long extension = readLengthExtension(position, end);
          position += extension / 255 + 1;
          literalLength += extension;
        }
        checkCondition(
            literalLength <= end - position && literalLength <= limit - outputPosition,
            "a length out of bounds");
        Memory.copyBytes(null, position, outputPosition, literalLength);
        position += literalLength;
        outputPosition += literalLength;
        if (position == end) {
          return outputPosition;
        }
        checkCondition(end - position >= Short.BYTES, "a truncated block");
      }
      int distance = Memory.getShort(position) & 0xFFFF;
      position += Short.BYTES;
      if (matchLength == EXTENDED_LENGTH + MIN_MATCH_LENGTH) {
        long extension = readLengthExtension(position, end);
        position += extension / 255 + 1;
        matchLength += extension;
      }
      checkCondition(
          distance > 0 && distance <= outputPosition - windowStart,
          "a match offset outside the window");
      checkCondition(matchLength <= limit - outputPosition, "a length out of bounds");
      copyMatch(outputPosition, distance, matchLength, limit);
      outputPosition += matchLength;
    }
  }

  private static void copyTwoWords(long source, long target) {
    Memory.putLong(target, Memory.getLong(source));
    Memory.putLong(target + Long.BYTES, Memory.getLong(source + Long.BYTES));
  }

  /** Returns the sum of the bytes up to and including the first that is not 255. */
  private long readLengthExtension(long inputStart, long end) {
    long sum = 0;
    for (long position = inputStart; position < end; position++) {
      int lengthByte = Memory.getByte(position) & 0xFF;
      sum += lengthByte;
      if (lengthByte < 255) {
        return sum;
      }
    }
    throw createCorruptionError("a truncated block");
  }

  private static void copyMatch(long start, int distance, long length, long limit) {
    long outputPosition = start;
    long end = start + length;
    long period = distance;
    if (limit - end < 2 * Long.BYTES) {
      for (; outputPosition < end; outputPosition++) {
        Memory.putByte(outputPosition, Memory.getByte(outputPosition - period));
      }
      return;
    }
    // The match is periodic, so after each copy the period can be doubled.
    for (; period < Long.BYTES && outputPosition < end; period *= 2) {
      Memory.putLong(outputPosition, Memory.getLong(outputPosition - period));
      outputPosition += period;
    }
    for (; outputPosition < end; outputPosition += 2 * Long.BYTES) {
      copyTwoWords(outputPosition - period, outputPosition);
    }
  }

  private static int computeChecksum(long start, long end) {
    XXHash32 hash = new XXHash32();
    byte[] chunk = new byte[(int) Math.min(8192, end - start)];
    for (long position = start; position < end; position += chunk.length) {
      int size = (int) Math.min(chunk.length, end - position);
      Memory.copyBytes(null, position, chunk, 0, size);
      hash.update(chunk, 0, size);
    }
    return (int) hash.getValue();
  }

  private long consumeBytes(int byteCount) {
    checkCondition(byteCount <= inputEnd - inputPosition, "a truncated frame");
    inputPosition += byteCount;
    return inputPosition - byteCount;
  }

  private void verifyChecksum(String scope, int declaredChecksum, int computedChecksum) {
    if (declaredChecksum != computedChecksum) {
      throw createCorruptionError(
          "a %s checksum of 0x%x, where the frame declares 0x%x"
              .formatted(scope, computedChecksum, declaredChecksum));
    }
  }

  private void checkCondition(boolean condition, String errorDescription) {
    if (!condition) {
      throw createCorruptionError(errorDescription);
    }
  }

  private InvalidDataException createCorruptionError(String actual) {
    return IpcCodec.createCorruptionError(
        "an LZ4 frame of " + (outputEnd - outputStart) + " bytes", actual);
  }
}
