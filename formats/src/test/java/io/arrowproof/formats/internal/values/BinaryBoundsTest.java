package io.arrowproof.formats.internal.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.formats.internal.io.ByteArrays;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BinaryBoundsTest {
  private static final byte[] ALPHABET = {0, 0, 0, 0, 0, 0, 0, 0, 1, -1};

  @Test
  void agreesWithUnsignedComparisonForAnyCommonPrefix() {
    Random random = new Random(7);
    ValueBatch values = new ValueBatch();
    values.ensureCapacity(ValueRepresentation.BYTES, 1);
    for (int iteration = 0; iteration < 100_000; iteration++) {
      byte[] min = createRandomBytes(random);
      byte[] max = iteration % 10 == 0 ? null : createRandomBytes(random);
      byte[] value = createRandomBytes(random);
      values.bytes = Arrays.copyOf(value, value.length + ByteArrays.PADDING);
      Arrays.fill(values.bytes, value.length, values.bytes.length, (byte) random.nextInt(2));
      values.lengths[0] = value.length;
      boolean isWithinBounds =
          Arrays.compareUnsigned(value, min) >= 0
              && (max == null || Arrays.compareUnsigned(value, max) <= 0);
      assertThat(new BinaryBounds(min, max).findFirstOutOfBounds(values, 0, 1))
          .isEqualTo(isWithinBounds ? 1 : 0);
    }
  }

  private static byte[] createRandomBytes(Random random) {
    byte[] bytes = new byte[random.nextInt(24)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = ALPHABET[random.nextInt(ALPHABET.length)];
    }
    return bytes;
  }
}
