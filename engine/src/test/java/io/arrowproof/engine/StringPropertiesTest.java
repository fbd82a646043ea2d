package io.arrowproof.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Splits valid text into values, sometimes inside a character, and compares with the JDK's decoder.
 */
class StringPropertiesTest {
  @Property(seed = "11", tries = 400)
  void everyStringLayoutReportsExactlyTheRowsThatTheJdkRejects(@ForAll long seed) {
    Random random = new Random(seed);
    int rowCount = 1 + random.nextInt(1 << random.nextInt(12));
    int[] offsets = new int[rowCount + 1];
    byte[] data = generateText(random, offsets);
    for (int corruptionCount = random.nextInt(3); corruptionCount > 0; corruptionCount--) {
      int offsetIndex = random.nextInt(rowCount + 1);
      offsets[offsetIndex] =
          Math.min(
              offsets[offsetIndex] + 1,
              offsetIndex < rowCount ? offsets[offsetIndex + 1] : data.length);
    }
    if (random.nextInt(4) == 0) {
      data[random.nextInt(data.length)] = (byte) 0xFF;
    }
    BitSet validity = new BitSet();
    IntStream.range(0, rowCount).filter(rowIndex -> random.nextInt(5) > 0).forEach(validity::set);
    int[] invalidRows =
        validity.stream()
            .filter(rowIndex -> !isDecodable(data, offsets[rowIndex], offsets[rowIndex + 1]))
            .toArray();

    byte[] bitmap = Arrays.copyOf(validity.toByteArray(), rowCount / 8 + 1);
    List<ArrowType> types =
        List.of(ArrowType.Utf8.INSTANCE, ArrowType.LargeUtf8.INSTANCE, ArrowType.Utf8View.INSTANCE);
    List<byte[]> offsetBuffers =
        List.of(
            BatchFixture.encodeInts(offsets),
            BatchFixture.encodeLongs(Arrays.stream(offsets).asLongStream().toArray()),
            encodeViews(data, offsets));
    try (BatchFixture batches = new BatchFixture()) {
      assertThat(countInvalidShuffledViews(batches, offsetBuffers.get(2), data, validity, random))
          .isEqualTo(invalidRows.length);
      for (int i = 0; i < types.size(); i++) {
        Field field = BatchFixture.createField("v", types.get(i));
        BatchFixture.Array array =
            BatchFixture.createArray(
                rowCount, rowCount - validity.cardinality(), bitmap, offsetBuffers.get(i), data);
        Report report =
            Validator.at(Level.FULL)
                .validate(BatchFixture.createSchema(field), batches.createBatch(field, array));
        assertThat(report.badRows()).isEqualTo(invalidRows.length);
        assertThat(report.findings())
            .map(finding -> finding.code() + " " + finding.firstRow())
            .isEqualTo(
                invalidRows.length == 0 ? List.of() : List.of("invalid_utf8 " + invalidRows[0]));
      }
    }
  }

  private static long countInvalidShuffledViews(
      BatchFixture batches, byte[] views, byte[] data, BitSet validity, Random random) {
    List<Integer> rowIndices = new ArrayList<>(validity.stream().boxed().toList());
    Collections.shuffle(rowIndices, random);
    ByteBuffer shuffledViews = ByteBuffer.allocate(16 * rowIndices.size());
    rowIndices.forEach(rowIndex -> shuffledViews.put(views, 16 * rowIndex, 16));
    Field field = BatchFixture.createField("v", ArrowType.Utf8View.INSTANCE);
    BatchFixture.Array array =
        BatchFixture.createArray(
            rowIndices.size(), 0, BatchFixture.NO_NULLS, shuffledViews.array(), data);
    return Validator.at(Level.FULL)
        .validate(BatchFixture.createSchema(field), batches.createBatch(field, array))
        .badRows();
  }

  /** Fills {@code offsets}, and adds one unreferenced character before and after the values. */
  private static byte[] generateText(Random random, int[] offsets) {
    List<String> characters = List.of("é", "日", "😀").subList(0, 1 + random.nextInt(3));
    int nonAsciiPeriod = 1 << random.nextInt(8);
    int maxExtraLength = 2 << random.nextInt(6);
    int minLength = random.nextInt(4) == 0 ? 14 : 0;
    ByteBuffer text = ByteBuffer.allocate(4 * (minLength + maxExtraLength) * offsets.length + 8);
    text.put("é".getBytes(UTF_8));
    for (int rowIndex = 0; rowIndex < offsets.length; rowIndex++) {
      for (int remainingCharacterCount =
              rowIndex == 0 ? 0 : minLength + random.nextInt(maxExtraLength);
          remainingCharacterCount > 0;
          remainingCharacterCount--) {
        boolean isNonAscii = random.nextInt(nonAsciiPeriod) == 0;
        text.put(
            (isNonAscii ? characters.get(random.nextInt(characters.size())) : "a").getBytes(UTF_8));
      }
      offsets[rowIndex] = text.position();
    }
    return Arrays.copyOf(text.put("é".getBytes(UTF_8)).array(), text.position());
  }

  private static byte[] encodeViews(byte[] data, int[] offsets) {
    ByteBuffer views =
        ByteBuffer.allocate(16 * (offsets.length - 1)).order(ByteOrder.LITTLE_ENDIAN);
    for (int rowIndex = 0; rowIndex + 1 < offsets.length; rowIndex++) {
      int size = offsets[rowIndex + 1] - offsets[rowIndex];
      views
          .putInt(16 * rowIndex, size)
          .put(16 * rowIndex + 4, data, offsets[rowIndex], size <= 12 ? size : 4);
      if (size > 12) {
        views.putInt(16 * rowIndex + 12, offsets[rowIndex]);
      }
    }
    return views.array();
  }

  private static boolean isDecodable(byte[] data, int start, int end) {
    ByteBuffer value = ByteBuffer.wrap(data, start, end - start);
    return !UTF_8.newDecoder().decode(value, CharBuffer.allocate(end - start), true).isError();
  }
}
