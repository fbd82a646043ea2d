package io.arrowproof.engine.internal.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.Utf8;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Compares the vector and SWAR kernels with scalar Java. The build runs it at each vector width.
 */
class KernelsTest {
  private static final List<Kernels> KERNELS = List.of(new SwarKernels(), new VectorKernels());
  private static final int[] BOUNDARY_BYTES = {
    0x00, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xEC, 0xED,
    0xEE, 0xEF, 0xF0, 0xF1, 0xF3, 0xF4, 0xF5, 0xFF
  };

  private final ByteBuffer memory =
      ByteBuffer.allocateDirect(1 << 18).order(ByteOrder.LITTLE_ENDIAN);
  private final long address = Memory.getAddress(memory);

  @Example
  void activatesVectorKernels() {
    assertThat(Kernels.ACTIVE).isInstanceOf(VectorKernels.class);
    assertThat(Boolean.getBoolean("arrowproof.kernels.eager")).isTrue();
  }

  @Example
  void matchJdkDecoderOnEveryBytePair() {
    for (int pair = 0; pair < 1 << 16; pair++) {
      for (int continuationCount = 0; continuationCount <= 2; continuationCount++) {
        byte[] text = new byte[80];
        text[15] = (byte) (pair >> 8);
        text[16] = (byte) pair;
        Arrays.fill(text, 17, 17 + continuationCount, (byte) 0x80);
        assertSameAsJdk(text);
      }
    }
  }

  @Example
  void matchJdkDecoderOnBoundaryBytesInLongTwoByteText() {
    for (int firstByte : BOUNDARY_BYTES) {
      for (int secondByte : BOUNDARY_BYTES) {
        for (int thirdByte : BOUNDARY_BYTES) {
          byte[] text = new byte[520];
          text[255] = (byte) firstByte;
          text[256] = (byte) secondByte;
          text[257] = (byte) thirdByte;
          assertSameAsJdk(text);
        }
      }
    }
  }

  @Example
  void matchJdkDecoderOnBoundaryBytesAtBothEndsOfText() {
    for (int firstByte : BOUNDARY_BYTES) {
      for (int secondByte : BOUNDARY_BYTES) {
        for (int index : new int[] {0, 1, 2, 3, 4, 5, 6, 7, 516, 517, 518}) {
          for (int end = index + 2; end <= Math.min(index + 4, 520); end++) {
            byte[] text = new byte[520];
            Arrays.fill(text, index, end, (byte) 0x80);
            text[index] = (byte) firstByte;
            text[index + 1] = (byte) secondByte;
            assertSameAsJdk(text);
          }
        }
      }
    }
  }

  @Example
  void detectTruncatedCharactersAtEveryLengthAndBlockBoundary() {
    int[] boundaries = {
      1024,
      2048,
      ScratchMemory.CHUNK_BYTES,
      2 * ScratchMemory.CHUNK_BYTES + 6,
      SparseTextCompactor.MAX_BYTES,
      SwarKernels.BLOCK_BYTES
    };
    int[] indices =
        IntStream.concat(
                IntStream.range(0, 200),
                Arrays.stream(boundaries)
                    .flatMap(boundary -> IntStream.range(boundary - 6, boundary + 3)))
            .toArray();
    for (String character : List.of("é", "日", "😀")) {
      byte[] bytes = character.getBytes(UTF_8);
      for (int index : indices) {
        for (int retainedBytes = 1; retainedBytes <= bytes.length; retainedBytes++) {
          for (int trailingBytes : new int[] {0, 1, 70}) {
            byte[] text = new byte[index + retainedBytes + trailingBytes];
            System.arraycopy(bytes, 0, text, index, retainedBytes);
            assertSameAsJdk(text);
            System.arraycopy(bytes, bytes.length - retainedBytes, text, index, retainedBytes);
            assertSameAsJdk(text);
          }
        }
      }
    }
  }

  @Property(seed = "1", tries = 600)
  void matchJdkDecoderOnCorruptText(@ForAll long seed) {
    Random random = new Random(seed);
    int length = random.nextInt(1 << (1 + random.nextInt(16)));
    int nonAsciiPeriod = 1 << random.nextInt(10);
    int maxCodePoint = List.of(0x7FF, 0xD7FF, Character.MAX_CODE_POINT).get(random.nextInt(3));
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    while (output.size() < length) {
      int codePoint = random.nextInt(random.nextInt(nonAsciiPeriod) == 0 ? maxCodePoint + 1 : 0x80);
      output.writeBytes(Character.toString(codePoint).getBytes(UTF_8));
    }
    byte[] text = output.toByteArray();
    assertSameAsJdk(text);
    if (length > 0) {
      text[random.nextInt(length)] = (byte) BOUNDARY_BYTES[random.nextInt(BOUNDARY_BYTES.length)];
      assertSameAsJdk(text);
    }
  }

  @Property(seed = "2", tries = 1500)
  void detectAnyDecrease(@ForAll long seed) {
    Random random = new Random(seed);
    int width = 2 << random.nextInt(3);
    long[] values = new long[1 + generateCount(random)];
    int minIncrement = random.nextInt(2);
    for (int i = 1; i < values.length; i++) {
      values[i] = values[i - 1] + minIncrement + random.nextInt(2);
    }
    if (values.length > 1 && random.nextBoolean()) {
      int index = 1 + random.nextInt(values.length - 1);
      values[index] = generateBoundaryValue(random, width, values[index]);
    }
    putValues(values, width, 0);
    for (Kernels kernels : KERNELS) {
      assertThat(kernels.isNonDecreasing(address, values.length, width))
          .isEqualTo(IntStream.range(1, values.length).allMatch(i -> values[i] >= values[i - 1]));
      assertThat(kernels.isStrictlyIncreasing(address, values.length, width))
          .isEqualTo(IntStream.range(1, values.length).allMatch(i -> values[i] > values[i - 1]));
    }
  }

  @Property(seed = "3", tries = 1500)
  void detectAnyValueOutOfRange(@ForAll long seed) {
    Random random = new Random(seed);
    int width = 1 << random.nextInt(4);
    long max = getMaxValue(width) >>> random.nextInt(8 * width);
    boolean isSigned = random.nextBoolean();
    long[] values = new long[1 + generateCount(random)];
    Arrays.setAll(values, i -> (random.nextLong() & max) ^ (isSigned ? -random.nextInt(2) : 0));
    values[random.nextInt(values.length)] =
        generateBoundaryValue(random, width, random.nextBoolean() ? max : ~max);
    putValues(values, width, 0);
    for (Kernels kernels : KERNELS) {
      assertThat(kernels.areInUnsignedRange(address, values.length, width, max))
          .isEqualTo(Arrays.stream(values).allMatch(value -> value >= 0 && value <= max));
      assertThat(kernels.areInSignedRange(address, values.length, width, max))
          .isEqualTo(Arrays.stream(values).allMatch(value -> value >= ~max && value <= max));
    }
  }

  @Property(seed = "4", tries = 1000)
  void detectAnyWideValueOutOfRange(@ForAll long seed) {
    Random random = new Random(seed);
    int wordCount = 2 << random.nextInt(2);
    int topWordIndex = random.nextInt(wordCount);
    int bitCount = random.nextInt(64);
    int valueCount = 1 + random.nextInt(600);
    int mutatedIndex = random.nextInt(valueCount);
    boolean isInRange = true;
    for (int i = 0; i < valueCount; i++) {
      BigInteger value = new BigInteger(64 * topWordIndex + bitCount, random);
      value = i == mutatedIndex ? value.flipBit(random.nextInt(64 * wordCount - 1)) : value;
      isInRange &= value.bitLength() <= 64 * topWordIndex + bitCount;
      value = random.nextBoolean() ? value.not() : value;
      for (int wordIndex = 0; wordIndex < wordCount; wordIndex++) {
        memory.putLong(
            8 * (i * wordCount + wordIndex), value.shiftRight(64 * wordIndex).longValue());
      }
    }
    for (Kernels kernels : KERNELS) {
      assertThat(
              kernels.areWideInSignedRange(
                  address, valueCount, 8 * wordCount, topWordIndex, (1L << bitCount) - 1))
          .isEqualTo(isInRange);
    }
  }

  @Property(seed = "5", tries = 1000)
  void detectAnyRangeOutOfBounds(@ForAll long seed) {
    Random random = new Random(seed);
    int width = 4 << random.nextInt(2);
    long[] offsets = random.longs(1 + random.nextInt(50), 0, 50).toArray();
    long[] sizes = random.longs(offsets.length, 0, 51).toArray();
    int mutatedIndex = random.nextInt(offsets.length);
    offsets[mutatedIndex] = generateBoundaryValue(random, width, 50);
    sizes[mutatedIndex] = generateBoundaryValue(random, width, 50);
    putValues(offsets, width, 0);
    putValues(sizes, width, 4096);
    for (Kernels kernels : KERNELS) {
      assertThat(kernels.areRangesInBounds(address, address + 4096, offsets.length, width, 100))
          .isEqualTo(
              offsets[mutatedIndex] >= 0
                  && sizes[mutatedIndex] >= 0
                  && sizes[mutatedIndex] <= 100 - offsets[mutatedIndex]);
    }
  }

  @Property(seed = "6", tries = 2000)
  void computeInlineViewFlags(@ForAll long seed) {
    Random random = new Random(seed);
    int viewCount = 1 + random.nextInt(random.nextBoolean() ? 9 : InlineViews.MAX_VIEW_COUNT);
    byte[] views = new byte[16 * viewCount];
    for (int viewOffset = 0; viewOffset < views.length; viewOffset += 16) {
      views[viewOffset] = (byte) random.nextInt(13);
      Arrays.fill(views, viewOffset + 4, viewOffset + 4 + views[viewOffset], (byte) 'a');
    }
    int mutatedIndex = 16 * random.nextInt(viewCount);
    views[mutatedIndex + random.nextInt(16)] =
        (byte) random.nextInt(random.nextBoolean() ? 14 : 256);
    memory.put(0, views);
    int size = memory.getInt(mutatedIndex);
    int expectedFlags = size < 0 ? InlineViews.INVALID : size > 12 ? InlineViews.OUT_OF_LINE : 0;
    for (int i = 0; size >= 0 && size <= 12 && i < 12; i++) {
      byte value = views[mutatedIndex + 4 + i];
      expectedFlags |=
          i >= size && value != 0 ? InlineViews.INVALID : value < 0 ? InlineViews.NON_ASCII : 0;
    }
    // If a block is invalid, its other flags are unused.
    int comparedFlags = (expectedFlags & InlineViews.INVALID) != 0 ? InlineViews.INVALID : -1;
    for (Kernels kernels : KERNELS) {
      assertThat(kernels.scanInlineViews(address, viewCount) & comparedFlags)
          .isEqualTo(expectedFlags & comparedFlags);
    }
  }

  @Example
  void countOnlyTheRequestedBits() {
    byte[] bitmap = new byte[40];
    new Random(7).nextBytes(bitmap);
    memory.put(0, bitmap);
    for (int bitCount = 0; bitCount <= 8 * bitmap.length; bitCount++) {
      assertThat(Kernels.ACTIVE.countSetBits(address, bitCount))
          .isEqualTo(BitSet.valueOf(bitmap).get(0, bitCount).cardinality());
    }
  }

  private void assertSameAsJdk(byte[] text) {
    ByteBuffer input = ByteBuffer.wrap(text);
    boolean isValid =
        !UTF_8.newDecoder().decode(input, CharBuffer.allocate(text.length), true).isError();
    boolean isAscii = IntStream.range(0, text.length).allMatch(i -> text[i] >= 0);
    // These adjacent bytes would complete a truncated character if a kernel read out of bounds.
    memory.put(0, (byte) 0xC3).put(1, text).putInt(1 + text.length, 0x80808080);
    boolean matchesJdk =
        Utf8Automaton.findFirstInvalid(null, address + 1, text.length)
            == (isValid ? -1 : input.position());
    byte[] paddedText = new byte[text.length + 5];
    memory.get(0, paddedText);
    matchesJdk &= Utf8.isValid(text, 0, text.length) == isValid;
    matchesJdk &= Utf8.isValid(paddedText, 1, text.length) == isValid;
    for (Kernels kernels : KERNELS) {
      matchesJdk &= kernels.isUtf8(null, address + 1, text.length) == isValid;
      matchesJdk &= kernels.isUtf8(text, Memory.BYTE_ARRAY_OFFSET, text.length) == isValid;
      matchesJdk &=
          (kernels.findAsciiPrefixLength(address + 1, text.length) == text.length) == isAscii;
    }
    if (!matchesJdk) {
      throw new AssertionError(
          "A kernel differs from the JDK's result valid="
              + isValid
              + " for "
              + HexFormat.of().formatHex(text));
    }
  }

  private static int generateCount(Random random) {
    return random.nextInt(1 << (1 + random.nextInt(14)));
  }

  private static long getMaxValue(int width) {
    return Long.MAX_VALUE >>> (64 - 8 * width);
  }

  /** Returns a value near {@code value}, 0 or the maximum, wrapped to {@code width} bytes. */
  private static long generateBoundaryValue(Random random, int width, long value) {
    long center = List.of(value, value, 0L, getMaxValue(width)).get(random.nextInt(4));
    int unusedBits = 64 - 8 * width;
    return (center + random.nextInt(5) - 2) << unusedBits >> unusedBits;
  }

  private void putValues(long[] values, int width, int byteOffset) {
    for (int i = 0; i < values.length; i++) {
      memory.putLong(byteOffset + i * width, values[i]);
    }
  }
}
