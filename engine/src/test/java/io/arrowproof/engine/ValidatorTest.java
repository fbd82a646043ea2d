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
import static io.arrowproof.engine.BatchFixture.toLatin1Bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.engine.BatchFixture.Array;
import java.util.List;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.complex.impl.UnionWriter;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidatorTest {
  private static final Validator FULL = Validator.at(Level.FULL);
  private static final Field STRING_FIELD = createField("name", STRING);

  private final BatchFixture batches = new BatchFixture();

  @AfterEach
  void closeAndCheckForLeaks() {
    batches.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 2500})
  void acceptsVectorsBuiltByArrowJava(int rowCount) {
    try (VectorSchemaRoot root = SampleVectors.createRoot(batches.allocator, rowCount);
        ArrowRecordBatch batch = new VectorUnloader(root).getRecordBatch()) {
      assertThat(FULL.validate(root)).isEqualTo(new Report(rowCount, 0, List.of()));
      assertThat(FULL.validate(root.getSchema(), batch).findings()).isEmpty();
      root.getFieldVectors()
          .forEach(vector -> assertThat(FULL.validate(vector).findings()).isEmpty());
    }
  }

  @Test
  void acceptsVectorsThatWereNeverAllocated() {
    try (VectorSchemaRoot sample = SampleVectors.createRoot(batches.allocator, 0);
        VectorSchemaRoot root = VectorSchemaRoot.create(sample.getSchema(), batches.allocator)) {
      assertThat(FULL.validate(root).findings()).isEmpty();
    }
  }

  @Test
  void acceptsASparseUnionFromItsWriter() {
    try (UnionVector union = UnionVector.empty("u", batches.allocator)) {
      union.allocateNew();
      UnionWriter writer = new UnionWriter(union);
      writer.writeInt(1);
      writer.setPosition(1);
      writer.writeFloat8(2);
      union.setValueCount(2);
      assertThat(FULL.validate(union).findings()).isEmpty();
    }
  }

  @Test
  void acceptsViewsOverSeveralDataBuffers() {
    try (ViewVarCharVector views = new ViewVarCharVector("v", batches.allocator)) {
      views.allocateNew();
      for (int rowIndex = 0; rowIndex < 3000; rowIndex++) {
        views.setSafe(rowIndex, "日本".repeat(rowIndex % 40).getBytes(UTF_8));
      }
      views.setValueCount(3000);
      assertThat(views.getDataBuffers()).hasSizeGreaterThan(1);
      assertThat(FULL.validate(views).findings()).isEmpty();
    }
  }

  @Test
  void validatesOnlyTheSliceAndReportsRelativeRowIndices() {
    try (VarCharVector names = createNameVector("\377", "a", "b", "\351");
        VectorSchemaRoot root = VectorSchemaRoot.of(names);
        VectorSchemaRoot middleSlice = root.slice(1, 2);
        VectorSchemaRoot tailSlice = root.slice(1)) {
      assertThat(FULL.validate(middleSlice).isValid()).isTrue();
      assertThat(FULL.validate(tailSlice).findings()).map(Finding::firstRow).containsExactly(2L);
    }
  }

  @Test
  void mapsNestedViolationToReferencingRows() {
    Field items =
        createField(
            "items",
            ArrowType.List.INSTANCE,
            createField("x", ArrowType.Struct.INSTANCE, STRING_FIELD));
    Array names = createStrings("\377", "ok", "ab\377", "\377", "\377");
    Array list =
        createArray(4, 1, encodeBitmap(0b1110), encodeInts(0, 1, 2, 4, 5))
            .withChildren(createArray(5, 0, NO_NULLS).withChildren(names));

    Report report = FULL.validate(createSchema(items), batches.createBatch(items, list));

    String message = "expected UTF-8 but found an invalid sequence at byte 2";
    assertThat(report.findings())
        .containsExactly(
            new Finding(
                Code.INVALID_UTF8, ColumnPath.parse("items.element.name"), 2L, 2L, message));
  }

  @Test
  void countsARowWithTwoViolationsOnce() {
    Field struct =
        createField("s", ArrowType.Struct.INSTANCE, STRING_FIELD, createField("city", STRING));
    Array array =
        createArray(3, 0, NO_NULLS)
            .withChildren(createStrings("\377", "\377", ""), createStrings("\377", "", ""));
    assertThat(FULL.validate(createSchema(struct), batches.createBatch(struct, array)).badRows())
        .isEqualTo(2);
  }

  @Test
  void mapsViolationToTwoBillionRowsOfOneRun() {
    Field runs =
        createField(
            "r", ArrowType.RunEndEncoded.INSTANCE, createRequiredField("ends", INT), STRING_FIELD);
    Array runEnds = createArray(2, 0, NO_NULLS, encodeInts(5, 2_000_000_005));
    Array array = createArray(2_000_000_005, 0).withChildren(runEnds, createStrings("ok", "\377"));
    assertThat(FULL.validate(createSchema(runs), batches.createBatch(runs, array)).findings())
        .singleElement()
        .returns(5L, Finding::firstRow)
        .returns(2_000_000_000L, Finding::badRows);
  }

  @Test
  void validatesOverlappingViewsWithinTheReadLimit() {
    Field field = createField("v", ArrowType.Utf8View.INSTANCE);
    byte[] data = "é".repeat(2_000_000).getBytes(UTF_8);
    int rowCount = 200_000;
    int[] views = new int[4 * rowCount];
    for (int rowIndex = 0; rowIndex < rowCount; rowIndex++) {
      views[4 * rowIndex] = data.length - 2 * rowCount + (rowIndex == rowCount - 1 ? 1 : 0);
      views[4 * rowIndex + 1] = 0xA9C3A9C3;
      views[4 * rowIndex + 3] = 2 * rowIndex;
    }
    ArrowRecordBatch batch =
        batches.createBatch(field, createArray(rowCount, 0, NO_NULLS, encodeInts(views), data));
    assertThat(FULL.validate(createSchema(field), batch).findings())
        .singleElement()
        .returns(Code.INVALID_UTF8, Finding::code)
        .returns(rowCount - 1L, Finding::firstRow);
  }

  @Test
  void checksADictionaryAndItsIndices() {
    DictionaryEncoding encoding = new DictionaryEncoding(7, false, null);
    Field field = new Field("city", new FieldType(true, INT, encoding), null);
    try (VarCharVector values = createNameVector("a", "\377");
        IntVector indices = new IntVector(field, batches.allocator)) {
      DictionaryProvider provider =
          new DictionaryProvider.MapDictionaryProvider(new Dictionary(values, encoding));
      indices.setSafe(0, 0);
      indices.setSafe(1, 1);
      indices.setValueCount(2);
      assertThat(FULL.validate(indices).findings())
          .singleElement()
          .asString()
          .startsWith("[dictionary_missing] column city:");
      assertThat(FULL.validate(indices, provider).findings())
          .singleElement()
          .asString()
          .startsWith("[invalid_utf8] column city, row 1:");
      indices.set(1, 2);
      assertThat(FULL.validate(indices, provider).findings())
          .map(Finding::code)
          .contains(Code.DICTIONARY_INDEX);
    }
  }

  @Test
  void reportsVectorTypeMismatch() {
    try (VarCharVector names = createNameVector("a")) {
      VectorSchemaRoot root =
          new VectorSchemaRoot(createSchema(createField("n", INT)), List.of(names), 1);
      assertThat(FULL.validate(root).findings())
          .map(Finding::code)
          .containsExactly(Code.CHILD_TYPE);
    }
  }

  @Test
  void rejectsReleasedBuffers() {
    BatchFixture releasedFixture = new BatchFixture();
    ArrowRecordBatch batch = releasedFixture.createBatch(STRING_FIELD, createStrings("a"));

    releasedFixture.close();
    assertThatThrownBy(() -> FULL.validate(createSchema(STRING_FIELD), batch))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void ignoresOnlyTheConfiguredValueErrors() {
    ArrowRecordBatch batch = batches.createBatch(STRING_FIELD, createStrings("\377"));
    assertThat(
            FULL.ignoring(Ignored.parse(" Invalid_UTF8:name "))
                .validate(createSchema(STRING_FIELD), batch)
                .isValid())
        .isTrue();
    assertThat(
            FULL.ignoring(Ignored.parse("invalid_utf8:nam"))
                .validate(createSchema(STRING_FIELD), batch)
                .isValid())
        .isFalse();
    assertThatThrownBy(() -> Ignored.parse("offset_negative"))
        .hasMessageContaining("expected one of")
        .hasMessageContaining("invalid_utf8");
  }

  @Test
  void quotesColumnNameInHint() {
    Finding finding =
        Finding.inColumn(Code.INVALID_UTF8, ColumnPath.of("a`); DROP x", "element"), "");
    assertThat(finding.hint()).contains("repair_utf8(`a``); DROP x`, ");
  }

  @Test
  void loadsInvalidBatchOnlyAtLevelNone() {
    ArrowRecordBatch batch = batches.createBatch(STRING_FIELD, createStrings("caf\351"));
    try (VectorSchemaRoot root =
        VectorSchemaRoot.create(createSchema(STRING_FIELD), batches.allocator)) {
      assertThatThrownBy(() -> FULL.load(root, batch))
          .isInstanceOf(InvalidDataException.class)
          .hasMessage(
              "[invalid_utf8] column name, row 0: expected UTF-8 but found an invalid sequence at"
                  + " byte 3. If the source is Windows-1252 or Latin-1, repair_utf8(name, 'windows-1252') decodes it.");
      assertThat(root.getRowCount()).isZero();
      Validator.at(Level.NONE).load(root, batch);
      assertThat(root.getRowCount()).isOne();
    }
  }

  @Test
  void loadsDenseUnionWithUnreferencedChildSlots() {
    Field field =
        createField("u", new ArrowType.Union(UnionMode.Dense, new int[] {0}), STRING_FIELD);
    Array union =
        createArray(1, 0, toLatin1Bytes("\0"), encodeInts(2))
            .withChildren(createStrings("a", "b", "c"));
    try (VectorSchemaRoot root = VectorSchemaRoot.create(createSchema(field), batches.allocator)) {
      FULL.load(root, batches.createBatch(field, union));
      assertThat(FULL.validate(root).findings()).isEmpty();
      assertThat(root.getVector(0).getObject(0)).hasToString("c");
    }
  }

  @ParameterizedTest
  @EnumSource(CodecType.class)
  void checksAndLoadsCompressedBatches(CodecType type) {
    CompressionCodec codec =
        type == CodecType.NO_COMPRESSION
            ? null
            : CommonsCompressionFactory.INSTANCE.createCodec(type);
    try (VectorSchemaRoot root = SampleVectors.createRoot(batches.allocator, 200);
        VectorSchemaRoot copy = VectorSchemaRoot.create(root.getSchema(), batches.allocator);
        ArrowRecordBatch batch = new VectorUnloader(root, true, codec, true).getRecordBatch()) {
      assertThat(FULL.validate(root.getSchema(), batch).findings()).isEmpty();
      FULL.load(copy, batch);
      assertThat(copy.contentToTSVString()).isEqualTo(root.contentToTSVString());
    }
  }

  private VarCharVector createNameVector(String... values) {
    VarCharVector vector = new VarCharVector("name", batches.allocator);
    for (int rowIndex = 0; rowIndex < values.length; rowIndex++) {
      vector.setSafe(rowIndex, toLatin1Bytes(values[rowIndex]));
    }
    vector.setValueCount(values.length);
    return vector;
  }
}
