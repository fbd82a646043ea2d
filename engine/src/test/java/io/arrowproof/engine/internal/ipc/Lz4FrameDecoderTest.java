package io.arrowproof.engine.internal.ipc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.kernel.Memory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.BlockSize;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.Parameters;

/** Uses Commons Compress as the reference encoder. */
class Lz4FrameDecoderTest {
  private static final int GUARD_BYTES = 64;

  @Property(seed = "21", tries = 40)
  void decodesCommonsCompressFramesAndStaysInBoundsOnCorruption(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    byte[] uncompressedBytes =
        generateRepetitiveBytes(random, random.nextInt(1 << (4 + random.nextInt(15))));
    byte[] frame = compressFrame(uncompressedBytes, random);
    ByteBuffer source = ByteBuffer.allocateDirect(frame.length).put(0, frame);
    ByteBuffer target = ByteBuffer.allocateDirect(uncompressedBytes.length + 2 * GUARD_BYTES);

    assertThat(decodeFrame(source, target)).isEqualTo(uncompressedBytes.length);
    assertThat(target.slice(GUARD_BYTES, uncompressedBytes.length))
        .isEqualTo(ByteBuffer.wrap(uncompressedBytes));

    for (int i = 0; i < 200; i++) {
      source.put(0, frame).put(random.nextInt(frame.length), (byte) random.nextInt());
      Throwable thrown = catchThrowable(() -> decodeFrame(source, target));
      assertThat(thrown == null || thrown instanceof InvalidDataException).isTrue();
    }
    assertThat(target.slice(0, GUARD_BYTES)).isEqualTo(ByteBuffer.allocate(GUARD_BYTES));
    assertThat(target.slice(GUARD_BYTES + uncompressedBytes.length, GUARD_BYTES))
        .isEqualTo(ByteBuffer.allocate(GUARD_BYTES));
  }

  private static long decodeFrame(ByteBuffer source, ByteBuffer target) {
    MemoryRange input = new MemoryRange(Memory.getAddress(source), source.capacity());
    MemoryRange output =
        new MemoryRange(
            Memory.getAddress(target) + GUARD_BYTES, target.capacity() - 2 * GUARD_BYTES);
    return new Lz4FrameDecoder(input, output).decodeFrame();
  }

  private static byte[] generateRepetitiveBytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    for (int position = 1; position < length; position += random.nextInt(1 << random.nextInt(10))) {
      int distance = 1 + random.nextInt(Math.min(position, 1 << random.nextInt(17)));
      for (int remainingByteCount = random.nextInt(1 << random.nextInt(11));
          remainingByteCount > 0 && position < length;
          remainingByteCount--, position++) {
        bytes[position] = bytes[position - distance];
      }
    }
    return bytes;
  }

  private static byte[] compressFrame(byte[] uncompressedBytes, Random random) throws IOException {
    Parameters parameters =
        new Parameters(
            BlockSize.K64,
            random.nextBoolean(),
            random.nextBoolean(),
            random.nextBoolean(),
            BlockLZ4CompressorOutputStream.createParameterBuilder().tunedForSpeed().build());
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    try (OutputStream output = new FramedLZ4CompressorOutputStream(frame, parameters)) {
      output.write(uncompressedBytes);
    }
    return frame.toByteArray();
  }
}
