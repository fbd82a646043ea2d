package io.arrowproof.engine;

import static io.arrowproof.engine.BatchFixture.INT;
import static io.arrowproof.engine.BatchFixture.NO_NULLS;
import static io.arrowproof.engine.BatchFixture.STRING;
import static io.arrowproof.engine.BatchFixture.createArray;
import static io.arrowproof.engine.BatchFixture.createField;
import static io.arrowproof.engine.BatchFixture.createRequiredField;
import static io.arrowproof.engine.BatchFixture.createSchema;
import static io.arrowproof.engine.BatchFixture.createStrings;
import static io.arrowproof.engine.BatchFixture.encodeBitmap;
import static io.arrowproof.engine.BatchFixture.encodeInts;
import static io.arrowproof.engine.BatchFixture.encodeLongs;
import static io.arrowproof.engine.BatchFixture.toLatin1Bytes;
import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.engine.Level.NONE;
import static io.arrowproof.engine.Level.STRICT;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.BatchFixture.Array;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Injects one violation per code, and asserts its message and the lowest level that reports it. */
class ErrorCodeTest {
  private static final Field STRING_FIELD = createField("v", STRING);
  private static final Field INT_FIELD = createField("v", INT);
  private static final Field VIEW_FIELD = createField("v", ArrowType.Utf8View.INSTANCE);
  private static final Array TWO_INTS = createArray(2, 0, NO_NULLS, encodeInts(1, 2));
  private static final Array SECOND_NULL = createArray(2, 1, encodeBitmap(0b01), encodeInts(1, 2));
  private static final int ASCII_PREFIX = 0x61616161;

  private final BatchFixture batches = new BatchFixture();

  @AfterEach
  void closeAndCheckForLeaks() {
    batches.close();
  }

  @Test
  void reportsWrongNodeAndBufferCounts() {
    assertFinding(
        NONE,
        INT_FIELD,
        TWO_INTS.withChildren(TWO_INTS),
        "[ipc_node_count] expected 1 field nodes");
    assertFinding(NONE, STRING_FIELD, TWO_INTS, "[buffer_count] expected at least 3 buffers");
  }

  @Test
  void reportsInvalidLayouts() {
    assertFinding(
        MINIMAL,
        createField("v", new ArrowType.Int(24, true)),
        TWO_INTS,
        "[invalid_type] column v:");
    assertFinding(
        MINIMAL,
        createField("v", INT, INT_FIELD),
        TWO_INTS.withChildren(TWO_INTS),
        "[child_count] column v:");
    assertFinding(
        MINIMAL, INT_FIELD, createArray(-1, 0, NO_NULLS, encodeInts()), "[negative_length]");
    assertFinding(
        MINIMAL,
        INT_FIELD,
        createArray(3, 0, NO_NULLS, encodeInts(1, 2)),
        "[buffer_too_small] column v: expected 12 bytes of values but found 8");
    assertFinding(
        MINIMAL, INT_FIELD, createArray(2, 1, NO_NULLS, encodeInts(1, 2)), "[validity_missing]");
    assertFinding(
        MINIMAL,
        INT_FIELD,
        createArray(2, 3, encodeBitmap(0), encodeInts(1, 2)),
        "[null_count_range]");
    assertFinding(
        MINIMAL,
        createStructField(INT_FIELD),
        createArray(3, 0, NO_NULLS).withChildren(TWO_INTS),
        "[child_too_short] column s.v:");
    assertFinding(
        MINIMAL,
        INT_FIELD,
        batches.createBatch(3, INT_FIELD, TWO_INTS),
        "[column_length] column v:");
  }

  @Test
  void reportsInvalidOffsets() {
    assertFinding(
        DEFAULT,
        STRING_FIELD,
        createArray(1, 0, NO_NULLS, encodeInts(-1, 1), toLatin1Bytes("a")),
        "[offset_negative] column v, row 0:");
    assertFinding(
        DEFAULT,
        STRING_FIELD,
        createArray(2, 0, NO_NULLS, encodeInts(0, 1, 3), toLatin1Bytes("ab")),
        "[offset_out_of_bounds] column v, row 1: expected an end offset of at most 2 but found 3");
    assertFinding(
        FULL,
        STRING_FIELD,
        createArray(3, 0, NO_NULLS, encodeInts(0, 6, 3, 9), toLatin1Bytes("abcdefghi")),
        "[offsets_not_monotonic] column v, row 1: expected an end offset of at least 6 but found 3");
  }

  @Test
  void reportsInvalidListViews() {
    Field field = createField("v", ArrowType.ListView.INSTANCE, INT_FIELD);
    assertFinding(
        FULL,
        field,
        createArray(1, 0, NO_NULLS, encodeInts(-1), encodeInts(0)).withChildren(TWO_INTS),
        "[list_view_negative_offset]");
    assertFinding(
        FULL,
        field,
        createArray(1, 0, NO_NULLS, encodeInts(0), encodeInts(-1)).withChildren(TWO_INTS),
        "[list_view_negative_size]");
    assertFinding(
        FULL,
        field,
        createArray(1, 1, encodeBitmap(0), encodeInts(1), encodeInts(2)).withChildren(TWO_INTS),
        "[list_view_out_of_bounds] column v, row 0:");
  }

  @Test
  void reportsInvalidUnions() {
    Field field = createField("u", new ArrowType.Union(UnionMode.Dense, new int[] {5}), INT_FIELD);
    assertFinding(
        MINIMAL,
        field,
        createArray(1, 1, toLatin1Bytes("\5"), encodeInts(0)).withChildren(TWO_INTS),
        "[unexpected_validity]");
    assertFinding(
        FULL,
        field,
        createArray(2, 0, toLatin1Bytes("\5\0"), encodeInts(0, 1)).withChildren(TWO_INTS),
        "[union_type_id] column u, row 1:");
    assertFinding(
        FULL,
        field,
        createArray(2, 0, toLatin1Bytes("\5\5"), encodeInts(0, 2)).withChildren(TWO_INTS),
        "[union_offset] column u, row 1:");
    assertFinding(
        FULL,
        field,
        createArray(2, 0, toLatin1Bytes("\5\5"), encodeInts(1, 0)).withChildren(TWO_INTS),
        "[union_offset_order] column u, row 1:");
  }

  @Test
  void reportsInvalidRunEnds() {
    Field field =
        createField(
            "v", ArrowType.RunEndEncoded.INSTANCE, createRequiredField("ends", INT), INT_FIELD);
    Field int16RunEndsField =
        createField(
            "v",
            field.getType(),
            createRequiredField("ends", new ArrowType.Int(16, true)),
            INT_FIELD);
    Array oneRun = createArray(1, 0, NO_NULLS, encodeInts(2));
    assertFinding(
        MINIMAL, field, createArray(2, 0).withChildren(TWO_INTS, oneRun), "[run_ends_length]");
    assertFinding(
        MINIMAL, field, createArray(2, 0).withChildren(SECOND_NULL, TWO_INTS), "[run_ends_null]");
    assertFinding(
        MINIMAL,
        int16RunEndsField,
        createArray(40_000, 0).withChildren(oneRun, oneRun),
        "[run_ends_overflow]");
    assertFinding(
        DEFAULT,
        field,
        createArray(2, 0).withChildren(createArray(2, 0, NO_NULLS, encodeInts(0, 2)), TWO_INTS),
        "[run_ends_not_positive]");
    assertFinding(
        DEFAULT, field, createArray(3, 0).withChildren(TWO_INTS, TWO_INTS), "[run_ends_too_short]");
    assertFinding(
        FULL,
        field,
        createArray(2, 0).withChildren(createArray(2, 0, NO_NULLS, encodeInts(2, 2)), TWO_INTS),
        "[run_ends_not_increasing]");
    assertFinding(
        STRICT, field, createArray(2, 0).withChildren(oneRun, TWO_INTS), "[run_ends_extra_values]");
    assertFinding(
        STRICT,
        createField("v", field.getType(), INT_FIELD, INT_FIELD),
        createArray(2, 0).withChildren(oneRun, oneRun),
        "[run_ends_nullable]");
  }

  @Test
  void reportsInvalidViews() {
    assertFinding(
        FULL, VIEW_FIELD, createViewArray(-1, 0, 0, 0), "[view_negative_size] column v, row 0:");
    assertFinding(FULL, VIEW_FIELD, createViewArray(3, ASCII_PREFIX, 0, 0), "[view_padding]");
    assertFinding(FULL, VIEW_FIELD, createViewArray(13, ASCII_PREFIX, 1, 0), "[view_buffer_index]");
    assertFinding(
        FULL, VIEW_FIELD, createViewArray(13, ASCII_PREFIX, 0, 4), "[view_out_of_bounds]");
    assertFinding(FULL, VIEW_FIELD, createViewArray(13, 0, 0, 0), "[view_prefix_mismatch]");
    assertFinding(FULL, VIEW_FIELD, createViewArray(1, 0xE9, 0, 0), "[invalid_utf8]");
    assertFinding(
        FULL,
        VIEW_FIELD,
        createViewArray(15, ASCII_PREFIX, 0, 0),
        "[invalid_utf8] column v, row 0: expected UTF-8 but found an invalid sequence at byte 14");
    assertFinding(
        STRICT,
        VIEW_FIELD,
        createArray(1, 1, encodeBitmap(0), encodeInts(13, 0, 7, 0)),
        "[null_slot_content]");
  }

  @Test
  void reportsInvalidStrings() {
    assertFinding(
        FULL,
        STRING_FIELD,
        createStrings("ok", "caf\351"),
        "[invalid_utf8] column v, row 1: expected UTF-8 but found an invalid sequence at byte 3");
    assertFinding(
        FULL, STRING_FIELD, createStrings("\303", "\251", ""), "[invalid_utf8] column v, row 0:");
    assertFinding(
        STRICT,
        STRING_FIELD,
        createArray(1, 1, encodeBitmap(0), encodeInts(0, 1), toLatin1Bytes("\377")),
        "[null_slot_content]");
    assertFinding(
        STRICT,
        STRING_FIELD,
        createStrings("a\357\277\275"),
        "[replacement_character] column v, row 0: expected no replacement character but found U+FFFD at byte 1");
  }

  @Test
  void reportsNulAndDoubleEncodingAtStrict() {
    assertFinding(
        STRICT,
        STRING_FIELD,
        createStrings("ok", "ab\0"),
        "[nul_character] column v, row 1: expected no NUL character but found U+0000 at byte 2");
    assertFinding(
        STRICT, VIEW_FIELD, createViewArray(2, 0x61, 0, 0), "[nul_character] column v, row 0:");
    String doubleEncoded = "Z\303\203\302\274rich, Schweiz";
    assertFinding(
        STRICT,
        STRING_FIELD,
        createStrings("Z\303\203", "\302\274", doubleEncoded),
        "[double_encoded_utf8] column v, row 2:");
    assertFinding(
        STRICT,
        VIEW_FIELD,
        createArray(
            2,
            0,
            NO_NULLS,
            encodeInts(13, 0x68636972, 0, 5, 18, 0xC283C35A, 0, 0),
            toLatin1Bytes(doubleEncoded + "\0")),
        "[double_encoded_utf8] column v, row 1:");
  }

  @Test
  void reportsOutOfRangeDecimalsAndTemporals() {
    Field decimal = createField("v", new ArrowType.Decimal(3, 0, 128));
    Field wideDecimal = createField("v", new ArrowType.Decimal(38, 0, 128));
    assertFinding(
        FULL,
        decimal,
        createArray(3, 0, NO_NULLS, encodeLongs(999, 0, -999, -1, 1000, 0)),
        "[decimal_precision] column v, row 2:");
    assertFinding(
        FULL,
        wideDecimal,
        createArray(1, 0, NO_NULLS, encodeLongs(0, Long.MIN_VALUE)),
        "[decimal_precision]");
    assertFinding(
        FULL,
        createField("v", new ArrowType.Date(DateUnit.MILLISECOND)),
        createArray(2, 0, NO_NULLS, encodeLongs(-86_400_000, 1)),
        "[date64_not_whole_days] column v, row 1:");
    assertFinding(
        FULL,
        createField("v", new ArrowType.Time(TimeUnit.SECOND, 32)),
        createArray(2, 0, NO_NULLS, encodeInts(86_399, 86_400)),
        "[time_out_of_range] column v, row 1:");
    assertFinding(
        STRICT,
        createField("v", new ArrowType.Timestamp(TimeUnit.SECOND, null)),
        createArray(2, 0, NO_NULLS, encodeLongs(253_402_300_799L, 253_402_300_800L)),
        "[timestamp_range] column v, row 1:");
  }

  @Test
  void reportsInvalidNulls() {
    Field list = createField("l", ArrowType.List.INSTANCE, createRequiredField("item", INT));
    assertFinding(
        FULL,
        INT_FIELD,
        createArray(2, 0, encodeBitmap(0b01), encodeInts(1, 2)),
        "[null_count_mismatch]");
    assertFinding(
        FULL,
        list,
        createArray(2, 0, NO_NULLS, encodeInts(0, 0, 2)).withChildren(SECOND_NULL),
        "[null_in_required] column l.element, row 1:");
    assertFinding(
        STRICT,
        list,
        createArray(1, 1, encodeBitmap(0), encodeInts(0, 2)).withChildren(SECOND_NULL),
        "[hidden_null_in_required] column l.element:");
    Field struct = createStructField(createRequiredField("v", INT));
    ArrowRecordBatch nullUnderNullParent =
        batches.createBatch(
            struct, createArray(2, 1, encodeBitmap(0b01)).withChildren(SECOND_NULL));
    assertThat(Validator.at(STRICT).validate(createSchema(struct), nullUnderNullParent).isValid())
        .isTrue();
  }

  @Test
  void reportsInvalidMaps() {
    Field entries =
        createRequiredField(
            "entries", ArrowType.Struct.INSTANCE, createRequiredField("k", INT), INT_FIELD);
    Field field = createField("m", new ArrowType.Map(false), entries);
    Array map = createArray(1, 0, NO_NULLS, encodeInts(0, 2));
    Array duplicateKeys = createArray(2, 0, NO_NULLS, encodeInts(7, 7));
    assertFinding(
        FULL,
        field,
        map.withChildren(createArray(2, 1, encodeBitmap(0b01)).withChildren(TWO_INTS, TWO_INTS)),
        "[null_map_entry] column m, row 0:");
    assertFinding(
        FULL,
        field,
        map.withChildren(createArray(2, 0, NO_NULLS).withChildren(SECOND_NULL, TWO_INTS)),
        "[null_map_key] column m.key, row 0:");
    assertFinding(
        STRICT,
        field,
        map.withChildren(createArray(2, 0, NO_NULLS).withChildren(duplicateKeys, TWO_INTS)),
        "[duplicate_map_key] column m.key, row 0:");

    int[] keys = new int[2001];
    Arrays.setAll(keys, i -> i % 1000);
    Array keyArray = createArray(keys.length, 0, NO_NULLS, encodeInts(keys));
    Array twoMaps = createArray(2, 0, NO_NULLS, encodeInts(0, 1000, 2001));
    assertFinding(
        STRICT,
        field,
        twoMaps.withChildren(
            createArray(keys.length, 0, NO_NULLS).withChildren(keyArray, keyArray)),
        "[duplicate_map_key] column m.key, row 1:");
  }

  @Test
  void treatsSignedZerosAndAllNansAsEqualMapKeys() {
    assertDuplicateKey(FloatingPointPrecision.DOUBLE, encodeLongs(0, 1, 0, Long.MIN_VALUE));
    assertDuplicateKey(FloatingPointPrecision.DOUBLE, encodeLongs(-1, 1, -1, Long.MAX_VALUE));
    assertDuplicateKey(FloatingPointPrecision.SINGLE, encodeInts(0, 1, 0, Integer.MIN_VALUE));
    assertDuplicateKey(FloatingPointPrecision.SINGLE, encodeInts(-1, 1, -1, Integer.MAX_VALUE));
    assertDuplicateKey(FloatingPointPrecision.HALF, encodeInts(0x8001_0001, 0x8000_0000));
    assertDuplicateKey(FloatingPointPrecision.HALF, encodeInts(0x7C00_7C01, 0xFFFF_7C01));
  }

  /** Asserts that, of two maps with two {@code keys} each, only the second has a duplicate. */
  private void assertDuplicateKey(FloatingPointPrecision precision, byte[] keys) {
    Field key = createRequiredField("k", new ArrowType.FloatingPoint(precision));
    Field entries = createRequiredField("entries", ArrowType.Struct.INSTANCE, key, INT_FIELD);
    Array values = createArray(4, 0, NO_NULLS, encodeInts(1, 2, 3, 4));
    assertFinding(
        STRICT,
        createField("m", new ArrowType.Map(false), entries),
        createArray(2, 0, NO_NULLS, encodeInts(0, 2, 4))
            .withChildren(
                createArray(4, 0, NO_NULLS)
                    .withChildren(createArray(4, 0, NO_NULLS, keys), values)),
        "[duplicate_map_key] column m.key, row 1:");
  }

  private static Field createStructField(Field child) {
    return createField("s", ArrowType.Struct.INSTANCE, child);
  }

  private static Array createViewArray(int... words) {
    return createArray(
        1, 0, NO_NULLS, encodeInts(words), toLatin1Bytes("a".repeat(14) + "\303\251"));
  }

  private void assertFinding(Level minLevel, Field field, Array column, String expectedPrefix) {
    assertFinding(minLevel, field, batches.createBatch(field, column), expectedPrefix);
  }

  private void assertFinding(
      Level minLevel, Field field, ArrowRecordBatch batch, String expectedPrefix) {
    for (Level level : Level.values()) {
      List<Finding> findings = Validator.at(level).validate(createSchema(field), batch).findings();
      if (level.includes(minLevel)) {
        assertThat(findings)
            .as("at %s", level)
            .singleElement()
            .asString()
            .startsWith(expectedPrefix);
      } else {
        assertThat(findings).as("%s at %s", expectedPrefix, level).isEmpty();
      }
    }
  }
}
