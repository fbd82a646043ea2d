package io.arrowproof.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.orc.OrcProto.ColumnEncoding.Kind;
import org.apache.orc.impl.IntegerWriter;
import org.apache.orc.impl.PositionRecorder;
import org.apache.orc.impl.PositionedOutputStream;
import org.apache.orc.impl.RunLengthIntegerWriter;
import org.apache.orc.impl.RunLengthIntegerWriterV2;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntegerRleDecoderTest {
  @ParameterizedTest
  @CsvSource({"DIRECT,true", "DIRECT,false", "DIRECT_V2,true", "DIRECT_V2,false"})
  void decodesOrcWriterOutputAtEveryBitWidth(Kind encoding, boolean isSigned) throws IOException {
    Random random = new Random(9);
    for (int iteration = 0; iteration < 5 * Long.SIZE; iteration++) {
      long[] values = generateValues(random, iteration % 5, 1 + iteration % Long.SIZE);
      InMemoryOutputStream output = new InMemoryOutputStream();
      IntegerWriter writer =
          encoding == Kind.DIRECT
              ? new RunLengthIntegerWriter(output, isSigned)
              : new RunLengthIntegerWriterV2(output, isSigned, false);
      for (int i = 0; i < values.length; i++) {
        values[i] &= isSigned ? -1 : Long.MAX_VALUE;
        writer.write(values[i]);
      }
      writer.flush();
      ByteCursor input = output.toCursor();
      long[] decodedValues = new long[values.length];
      (isSigned
              ? IntegerRleDecoder.createSigned(input, encoding)
              : IntegerRleDecoder.createUnsigned(input, encoding))
          .readValues(decodedValues, decodedValues.length);
      assertThat(decodedValues).as("round %d", iteration).isEqualTo(values);
      assertThat(input.getRemainingByteCount()).isZero();
    }
  }

  /** Each distribution makes the writer select a different sub-encoding. */
  private static long[] generateValues(Random random, int distribution, int bitWidth) {
    long[] values = new long[1 + random.nextInt(1200)];
    for (int i = 1; i < values.length; i++) {
      long randomValue = random.nextLong() >> (Long.SIZE - bitWidth);
      values[i] =
          switch (distribution) {
            case 0 -> randomValue;
            case 1 -> random.nextInt(6) == 0 ? randomValue : values[i - 1];
            case 2 -> values[i - 1] + (bitWidth % 2 * 2 - 1) * (1 + Math.abs(randomValue >> 12));
            case 3 -> values[i - 1] + bitWidth - 32;
            default ->
                random.nextInt(300) == 0
                    ? Math.abs(randomValue >> 2)
                    : random.nextInt(20) - bitWidth % 3;
          };
    }
    return values;
  }

  private static final class InMemoryOutputStream extends PositionedOutputStream {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    ByteCursor toCursor() {
      return new ByteCursor(
          Arrays.copyOf(bytes.toByteArray(), bytes.size() + ByteArrays.PADDING), 0, bytes.size());
    }

    @Override
    public void write(int value) {
      bytes.write(value);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      bytes.write(source, offset, length);
    }

    @Override
    public void getPosition(PositionRecorder recorder) {}

    @Override
    public long getBufferSize() {
      return bytes.size();
    }

    @Override
    public void changeIv(Consumer<byte[]> modifier) {}
  }
}
