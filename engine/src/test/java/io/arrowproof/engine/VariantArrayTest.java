package io.arrowproof.engine;

import static io.arrowproof.engine.BatchFixture.INT;
import static io.arrowproof.engine.BatchFixture.NO_NULLS;
import static io.arrowproof.engine.BatchFixture.createArray;
import static io.arrowproof.engine.BatchFixture.createField;
import static io.arrowproof.engine.BatchFixture.createRequiredField;
import static io.arrowproof.engine.BatchFixture.createSchema;
import static io.arrowproof.engine.BatchFixture.createStrings;
import static io.arrowproof.engine.BatchFixture.encodeBitmap;
import static io.arrowproof.engine.BatchFixture.encodeInts;
import static io.arrowproof.engine.BatchFixture.serializeStream;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.BatchFixture.Array;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class VariantArrayTest {
  private static final ArrowType BINARY = ArrowType.Binary.INSTANCE;
  private static final ArrowType STRUCT = ArrowType.Struct.INSTANCE;
  private static final Field METADATA = createRequiredField("metadata", BINARY);
  private static final Field VALUE = createField("value", BINARY);
  private static final String NO_NAMES = "\1\0\0";
  private static final Array TWO_ROWS = createArray(2, 0, NO_NULLS);
  private static final Array TWO_METADATA = createStrings(NO_NAMES, NO_NAMES);
  private static final Array SECOND_IS_LATIN1 = createStrings("\21abcd", "\5\351");
  private static final Array TWO_NULLS =
      createArray(2, 2, encodeBitmap(0), encodeInts(0, 0, 0), new byte[0]);

  private final BatchFixture batches = new BatchFixture();

  @AfterEach
  void closeAndCheckForLeaks() {
    batches.close();
  }

  @Test
  void findsChildrenByNameInTheExtensionTypeAndInSparksEncoding() throws IOException {
    Field markedMetadata =
        new Field("metadata", new FieldType(false, BINARY, null, Map.of("variant", "true")), null);
    List<Finding> canonicalFindings =
        validateArray(
            createVariantField(METADATA, VALUE),
            TWO_ROWS.withChildren(TWO_METADATA, SECOND_IS_LATIN1));
    assertThat(canonicalFindings)
        .singleElement()
        .asString()
        .startsWith("[invalid_utf8] column v, row 1:");
    assertThat(canonicalFindings.get(0).hint()).doesNotContain("repair_utf8");
    Array sparkOrder = TWO_ROWS.withChildren(SECOND_IS_LATIN1, TWO_METADATA);
    assertThat(validateArray(createField("v", STRUCT, VALUE, markedMetadata), sparkOrder))
        .isEqualTo(canonicalFindings);
    assertThat(validateArray(createField("v", STRUCT, VALUE, METADATA), sparkOrder)).isEmpty();
  }

  @Test
  void skipsEmptyValuesUnderANullParent() throws IOException {
    Array variants = TWO_ROWS.withChildren(createStrings(NO_NAMES, ""), createStrings("\0", ""));
    Field parent = createField("s", STRUCT, createVariantField(METADATA, VALUE));
    assertThat(validateArray(parent, createArray(2, 1, encodeBitmap(0b01)).withChildren(variants)))
        .isEmpty();
    assertThat(validateArray(parent, TWO_ROWS.withChildren(variants)))
        .singleElement()
        .asString()
        .startsWith("[offset_out_of_bounds] column s.v, row 1:");
  }

  @Test
  void reportsANullValueAndAnInvalidStorageType() throws IOException {
    assertThat(
            validateArray(
                createVariantField(METADATA, VALUE),
                TWO_ROWS.withChildren(TWO_METADATA, TWO_NULLS)))
        .singleElement()
        .returns(Code.INVALID_VARIANT, Finding::code)
        .returns(2L, Finding::badRows);
    assertThat(validateArray(createVariantField(METADATA), TWO_ROWS.withChildren(TWO_METADATA)))
        .map(Finding::code)
        .containsExactly(Code.INVALID_TYPE);
  }

  @Test
  void readsRunEndEncodedMetadata() throws IOException {
    Field metadata =
        createRequiredField(
            "metadata", ArrowType.RunEndEncoded.INSTANCE, createRequiredField("ends", INT), VALUE);
    Array runs =
        createArray(2, 0)
            .withChildren(createArray(1, 0, NO_NULLS, encodeInts(2)), createStrings(NO_NAMES));
    assertThat(
            validateArray(
                createVariantField(metadata, VALUE), TWO_ROWS.withChildren(runs, SECOND_IS_LATIN1)))
        .map(Finding::firstRow)
        .containsExactly(1L);
  }

  @Test
  void validatesTheValuesOfShreddedArraysAndObjects() throws IOException {
    Field group = createRequiredField("a", STRUCT, VALUE);
    Array groups = TWO_ROWS.withChildren(SECOND_IS_LATIN1);
    Field shreddedArray =
        createVariantField(
            METADATA, VALUE, createField("typed_value", ArrowType.List.INSTANCE, group));
    Array lists = createArray(2, 0, NO_NULLS, encodeInts(0, 2, 2)).withChildren(groups);
    assertThat(validateArray(shreddedArray, TWO_ROWS.withChildren(TWO_METADATA, TWO_NULLS, lists)))
        .singleElement()
        .asString()
        .startsWith("[invalid_utf8] column v, row 0:");
    assertThat(
            validateArray(shreddedArray, TWO_ROWS.withChildren(TWO_METADATA, TWO_METADATA, lists)))
        .singleElement()
        .asString()
        .contains("either value or typed_value");
    Field shreddedObject =
        createVariantField(METADATA, VALUE, createField("typed_value", STRUCT, group));
    assertThat(
            validateArray(
                shreddedObject,
                TWO_ROWS.withChildren(TWO_METADATA, TWO_NULLS, TWO_ROWS.withChildren(groups))))
        .map(Finding::firstRow)
        .containsExactly(1L);
  }

  private static Field createVariantField(Field... children) {
    Map<String, String> metadata = Map.of("ARROW:extension:name", "arrow.parquet.variant");
    return new Field("v", new FieldType(true, STRUCT, null, metadata), List.of(children));
  }

  /** Returns the findings of the batch, after asserting that its IPC stream has the same ones. */
  private List<Finding> validateArray(Field field, Array array) throws IOException {
    Validator validator = Validator.at(Level.FULL);
    ArrowRecordBatch batch = batches.createBatch(field, array);
    List<Finding> findings = validator.validate(createSchema(field), batch).findings();
    IpcInput stream = IpcInput.of(serializeStream(createSchema(field), batch));
    assertThat(validator.validate(stream).findings()).isEqualTo(findings);
    return findings;
  }
}
