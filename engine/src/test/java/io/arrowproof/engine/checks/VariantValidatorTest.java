package io.arrowproof.engine.checks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariantValidatorTest {
  private static final VariantValidator VALIDATOR =
      new VariantValidator(CheckTable.getStringConstraints(Level.STRICT));

  /** The sorted names a and b. */
  private static final String METADATA = "11 02 000102 6162";

  /** An object whose values are not in field order: {@code {"a": [1, "x"], "b": null}}. */
  private static final String OBJECT = "02 02 0001 01000a 00 0302000204 0c01 0578";

  @ParameterizedTest
  @CsvSource({
    "null, 010000, 00",
    "int64, 010000, 18 0100000000000000",
    "largest decimal4, 010000, 20 26 ffc99a3b",
    "negative decimal16, 010000, 28 00 ffffffffffffffffffffffffffffffff",
    "long string, 010000, 40 02000000 c3a9",
    "binary that is not UTF-8, 010000, 3c 01000000 ff",
    "uuid, 010000, 50 000102030405060708090a0b0c0d0e0f",
    "empty array, 010000, 03 00 00",
    "reserved bits, 210000, e3 00 00",
    "nested object, " + METADATA + ", " + OBJECT,
    "large object with wide ids, 41 0100 0000 0100 61, 56 01000000 0000 0000 0100 00",
    "UTF-8 name order, 01 02 000307 efbc81 f09f9880, 02 02 0001 000102 0000",
    "UTF-16 name order of Spark 4.0, 01 02 000307 efbc81 f09f9880, 02 02 0100 000102 0000"
  })
  void acceptsValidEncodings(String description, String metadata, String value) {
    assertThat(validateHexVariant(metadata, value)).as(description).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "OFFSET_OUT_OF_BOUNDS, 1 bytes at offset 0 of the variant metadata, '', 00",
    "OFFSET_OUT_OF_BOUNDS, 1 bytes at offset 0 of the variant value, 010000, ''",
    "OFFSET_OUT_OF_BOUNDS, 98 bytes at offset 2, 1161626364, 010000",
    "OFFSET_OUT_OF_BOUNDS, 9 bytes at offset 0, 010000, 1801",
    "OFFSET_OUT_OF_BOUNDS, 4294967295 bytes, 010000, 40 ffffffff",
    "OFFSET_OUT_OF_BOUNDS, 2 bytes at offset 5, 010000, 03 02 000102 0c00",
    "INVALID_VARIANT, version 1, 020000, 00",
    "INVALID_VARIANT, first offset, 01 01 0102 6162, 00",
    "INVALID_VARIANT, an offset of at least 2, 01 02 000201 6162, 00",
    "INVALID_VARIANT, sorted and unique, 11 02 000102 6261, 00",
    "INVALID_VARIANT, no more bytes, 010000 00, 00",
    "INVALID_VARIANT, no more bytes, 010000, 01 61",
    "INVALID_VARIANT, primitive type id, 010000, 54",
    "INVALID_VARIANT, scale, 010000, 20 27 00000000",
    "INVALID_VARIANT, at most 9 digits, 010000, 20 00 00ca9a3b",
    "INVALID_VARIANT, time of day, 010000, 44 ffffffffffffffff",
    "INVALID_VARIANT, field id less than 2, " + METADATA + ", 02 01 02 0001 00",
    "INVALID_VARIANT, field id 0 after 1, " + METADATA + ", 02 02 0100 000102 0000",
    "INVALID_VARIANT, field id 1 after 0, 01 02 000102 6161, 02 02 0001 000102 0000",
    "INVALID_VARIANT, overlapping, " + METADATA + ", 02 02 0001 000001 00",
    "INVALID_UTF8, variant metadata, 01 01 0001 e9, 00",
    "INVALID_UTF8, at byte 1 of the string at offset 5, 010000, 03 01 0003 0961e9",
    "NUL_CHARACTER, U+0000, 010000, 0500"
  })
  void reportsInvalidEncodings(Code code, String messagePart, String metadata, String value) {
    assertThat(validateHexVariant(metadata, value))
        .singleElement()
        .returns(code, Finding::code)
        .satisfies(finding -> assertThat(finding.message()).contains(messagePart))
        .satisfies(finding -> assertThat(finding.hint()).doesNotContain("repair_utf8"));
  }

  @Test
  void requiresAnObjectWithoutTheShreddedFields() {
    Set<ByteBuffer> nameA = Set.of(ByteBuffer.wrap("a".getBytes(UTF_8)));
    String nestedA = "02 01 01 0006 02 01 00 0001 00";
    assertThat(VALIDATOR.validateUnshreddedFields(decodeHex(METADATA), decodeHex(nestedA), nameA))
        .isEmpty();
    for (String value : List.of(OBJECT, "00")) {
      assertThat(VALIDATOR.validateUnshreddedFields(decodeHex(METADATA), decodeHex(value), nameA))
          .map(Finding::code)
          .containsExactly(Code.INVALID_VARIANT);
    }
  }

  @Test
  void acceptsNestingDeeperThanTheStack() {
    ByteBuffer value = ByteBuffer.allocate(10 * 100_000 + 1).order(ByteOrder.LITTLE_ENDIAN);
    while (value.remaining() > 1) {
      value.put((byte) 0x0F).put((byte) 1).putInt(0).putInt(value.remaining() - Integer.BYTES);
    }
    assertThat(VALIDATOR.validateVariant(decodeHex("010000"), value.rewind())).isEmpty();
  }

  @Test
  void returnsFindingsWithoutThrowingForMutatedInput() {
    Random random = new Random(33);
    Set<Code> reportedCodes = EnumSet.noneOf(Code.class);
    for (int i = 0; i < 20_000; i++) {
      ByteBuffer metadata = decodeHex(METADATA);
      ByteBuffer value = decodeHex(OBJECT);
      for (int mutationIndex = random.nextInt(3); mutationIndex >= 0; mutationIndex--) {
        ByteBuffer target = random.nextInt(3) == 0 ? metadata : value;
        target.put(random.nextInt(target.limit()), (byte) random.nextInt());
      }
      VALIDATOR
          .validateVariant(metadata, value)
          .forEach(finding -> reportedCodes.add(finding.code()));
      VALIDATOR
          .validateValue(metadata, value)
          .forEach(finding -> reportedCodes.add(finding.code()));
    }
    assertThat(reportedCodes)
        .contains(Code.INVALID_VARIANT, Code.OFFSET_OUT_OF_BOUNDS, Code.INVALID_UTF8);
  }

  private static List<Finding> validateHexVariant(String metadata, String value) {
    return VALIDATOR.validateVariant(decodeHex(metadata), decodeHex(value));
  }

  /** Returns a slice with a non-zero array offset. */
  private static ByteBuffer decodeHex(String hex) {
    return ByteBuffer.wrap(HexFormat.of().parseHex("ff" + hex.replace(" ", "")))
        .position(1)
        .slice();
  }
}
