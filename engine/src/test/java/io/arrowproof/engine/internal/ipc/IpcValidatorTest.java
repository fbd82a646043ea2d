package io.arrowproof.engine.internal.ipc;

import static io.arrowproof.engine.BatchFixture.NO_NULLS;
import static io.arrowproof.engine.BatchFixture.STRING;
import static io.arrowproof.engine.BatchFixture.createArray;
import static io.arrowproof.engine.BatchFixture.createField;
import static io.arrowproof.engine.BatchFixture.createSchema;
import static io.arrowproof.engine.BatchFixture.createStrings;
import static io.arrowproof.engine.BatchFixture.encodeBitmap;
import static io.arrowproof.engine.BatchFixture.encodeInts;
import static io.arrowproof.engine.BatchFixture.serializeStream;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.flatbuffers.FlatBufferBuilder;
import io.arrowproof.engine.BatchFixture;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.SampleVectors;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.MetadataVersion;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class IpcValidatorTest {
  private static final Field STRING_FIELD = createField("v", STRING);
  private static final Field DICTIONARY_FIELD =
      new Field("v", new FieldType(true, STRING, new DictionaryEncoding(3, false, null)), null);

  private final BatchFixture batches = new BatchFixture();

  @AfterEach
  void closeAndCheckForLeaks() {
    batches.close();
  }

  @Test
  void acceptsFilesAndStreamsInEachCodecAndFraming() throws IOException {
    for (byte[] bytes : createSamples()) {
      assertThat(validateBytes(bytes)).isEqualTo(new Report(40, 0, List.of()));
    }
  }

  @Test
  void countsRowsAcrossBatches() throws IOException {
    ArrowRecordBatch validInput = batches.createBatch(STRING_FIELD, createStrings("a", "b"));
    ArrowRecordBatch invalidInput = batches.createBatch(STRING_FIELD, createStrings("a", "\377"));
    assertThat(
            validateBytes(
                    serializeStream(
                        createSchema(STRING_FIELD), validInput, invalidInput, invalidInput))
                .findings())
        .singleElement()
        .returns(3L, Finding::firstRow)
        .returns(2L, Finding::badRows);
  }

  @Test
  void appendsDictionaryDeltasAndResetsOnReplacement() throws IOException {
    ArrowRecordBatch thirdValueBatch =
        batches.createBatch(DICTIONARY_FIELD, createArray(1, 0, NO_NULLS, encodeInts(2)));
    Object initialDictionary = createDictionaryBatch(false, "a", "b");
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(DICTIONARY_FIELD),
                    initialDictionary,
                    createDictionaryBatch(true, "c"),
                    thirdValueBatch)))
        .isEmpty();
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(DICTIONARY_FIELD),
                    initialDictionary,
                    createDictionaryBatch(false, "c"),
                    thirdValueBatch)))
        .containsExactly(Code.DICTIONARY_INDEX);
    assertThat(
            findCodes(
                serializeStream(createSchema(DICTIONARY_FIELD), createDictionaryBatch(true, "c"))))
        .containsExactly(Code.DICTIONARY_MISSING);
    assertThat(
            validateBytes(
                    serializeStream(
                        createSchema(DICTIONARY_FIELD),
                        initialDictionary,
                        createDictionaryBatch(true, "\377"),
                        thirdValueBatch))
                .findings())
        .singleElement()
        .hasToString(
            "[invalid_utf8] column v, row 0: expected UTF-8 but found an invalid sequence at byte 0, in dictionary value 2");
  }

  @Test
  void validatesUnreferencedDictionary() throws IOException {
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(DICTIONARY_FIELD), createDictionaryBatch(false, "\377"))))
        .containsExactly(Code.INVALID_UTF8);
  }

  @Test
  void acceptsAllNullBatchBeforeItsDictionary() throws IOException {
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(DICTIONARY_FIELD),
                    batches.createBatch(
                        DICTIONARY_FIELD, createArray(1, 1, encodeBitmap(0), encodeInts(9))))))
        .isEmpty();
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(DICTIONARY_FIELD),
                    batches.createBatch(
                        DICTIONARY_FIELD, createArray(1, 0, NO_NULLS, encodeInts(0))))))
        .containsExactly(Code.DICTIONARY_MISSING);
  }

  @Test
  void rejectsFileTruncatedAtEveryLength() throws IOException {
    byte[] file = writeSample(true, IpcOption.DEFAULT, CodecType.NO_COMPRESSION);
    for (int length = 0; length < file.length; length++) {
      assertThat(findCodes(Arrays.copyOf(file, length)))
          .containsAnyOf(Code.FILE_TRUNCATED, Code.IPC_TRUNCATED);
    }
  }

  @Test
  void validatesFooterBlocksAgainstMessages() throws IOException {
    byte[] file = writeSample(true, IpcOption.DEFAULT, CodecType.NO_COMPRESSION);
    ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    bytes.position(file.length - 10 - bytes.getInt(file.length - 10));
    long start = Footer.getRootAsFooter(bytes).recordBatches(0).offset();
    while (bytes.getLong(bytes.position()) != start) {
      bytes.get();
    }
    int bodyLengthOffset = bytes.position() + 16;
    bytes.putLong(bodyLengthOffset, bytes.getLong(bodyLengthOffset) - 8);
    assertThat(findCodes(file)).containsExactly(Code.FOOTER_CORRUPT);
  }

  @Test
  void reportsDataAfterEndOfStreamMarker() throws IOException {
    ByteArrayOutputStream concatenatedStreams = new ByteArrayOutputStream();
    concatenatedStreams.write(writeSample(false, IpcOption.DEFAULT, CodecType.NO_COMPRESSION));
    concatenatedStreams.write(concatenatedStreams.toByteArray());
    assertThat(findCodes(concatenatedStreams.toByteArray())).containsExactly(Code.IPC_CORRUPT);
  }

  @Test
  void rejectsMetadataThatArrowCppCannotOpen() throws IOException {
    byte[] bytes = serializeStream(createSchema(createField("name", STRING)));
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("name") + 4] = 'x';
    assertThat(findCodes(bytes))
        .as("a string with no zero after it")
        .containsExactly(Code.IPC_CORRUPT);
  }

  @Test
  void rejectsUnknownEndianness() throws IOException {
    FlatBufferBuilder builder = new FlatBufferBuilder();
    int fieldsOffset = Schema.createFieldsVector(builder, new int[0]);
    int schemaOffset = Schema.createSchema(builder, (short) 2, fieldsOffset, 0, 0);
    ByteBuffer message =
        MessageSerializer.serializeMessage(
            builder, MessageHeader.Schema, schemaOffset, 0, IpcOption.DEFAULT);
    ByteBuffer framedMessage =
        ByteBuffer.allocate(8 + message.remaining()).order(ByteOrder.LITTLE_ENDIAN);
    framedMessage.putInt(-1).putInt(message.remaining()).put(message);
    assertThat(validateBytes(framedMessage.array()).findings())
        .singleElement()
        .asString()
        .contains("big-endian");
  }

  @Test
  void rejectsNestingBeyondMaxDepth() throws IOException {
    Field nestedField = STRING_FIELD;
    for (int depth = 1; depth < 256; depth++) {
      nestedField = createField("s", ArrowType.Struct.INSTANCE, nestedField);
    }
    assertThat(findCodes(serializeStream(createSchema(nestedField)))).isEmpty();
    assertThat(
            findCodes(
                serializeStream(
                    createSchema(createField("s", ArrowType.Struct.INSTANCE, nestedField)))))
        .containsExactly(Code.LIMIT_EXCEEDED);
  }

  @Test
  void reportsFindingsWithoutThrowingOnMutatedInput() throws IOException {
    Random random = new Random(5);
    Set<Code> reportedCodes = EnumSet.noneOf(Code.class);
    for (byte[] sample : createSamples()) {
      for (int i = 0; i < 2500; i++) {
        byte[] bytes = sample.clone();
        for (int mutationCount = 1 + random.nextInt(3); mutationCount > 0; mutationCount--) {
          int byteOffset = random.nextInt(bytes.length);
          bytes[byteOffset] =
              (byte)
                  (random.nextBoolean()
                      ? random.nextInt()
                      : bytes[byteOffset] ^ (1 << random.nextInt(8)));
        }
        Level level = Level.values()[random.nextInt(Level.values().length)];
        Validator.at(level)
            .validate(IpcInput.of(bytes))
            .findings()
            .forEach(finding -> reportedCodes.add(finding.code()));
      }
    }
    assertThat(reportedCodes)
        .contains(
            Code.IPC_CORRUPT,
            Code.IPC_TRUNCATED,
            Code.IPC_BUFFER_BOUNDS,
            Code.IPC_COMPRESSION,
            Code.BUFFER_ALIGNMENT,
            Code.LENGTH_OVERFLOW,
            Code.FOOTER_CORRUPT,
            Code.INVALID_UTF8);
  }

  @Test
  void readsOnlyBoundaryOffsetsOfValidBatchAtDefaultLevel() throws IOException {
    int size = 1 << 20;
    Validator validator = Validator.at(Level.DEFAULT);
    byte[] validInput =
        serializeStream(
            createSchema(STRING_FIELD), createStringBatch(size, encodeInts(0, 5, 9, size)));
    long[] bytesRead = {0};
    IpcInput countingInput =
        new IpcInput() {
          @Override
          public long length() {
            return validInput.length;
          }

          @Override
          public void readFully(long position, byte[] target, int length) {
            bytesRead[0] += length;
            System.arraycopy(validInput, (int) position, target, 0, length);
          }
        };
    assertThat(validator.validate(countingInput)).isEqualTo(new Report(3, 0, List.of()));
    assertThat(bytesRead[0]).isLessThan(1000);
    byte[] invalidInput =
        serializeStream(
            createSchema(STRING_FIELD),
            createStringBatch(size, encodeInts(0, 5, size + 99, size + 99)));
    assertThat(validator.validate(IpcInput.of(invalidInput)).findings())
        .singleElement()
        .returns(Code.OFFSET_OUT_OF_BOUNDS, Finding::code)
        .returns(1L, Finding::firstRow);
  }

  private ArrowRecordBatch createStringBatch(int size, byte[] offsets) {
    return batches.createBatch(STRING_FIELD, createArray(3, 0, NO_NULLS, offsets, new byte[size]));
  }

  @Test
  void rejectsUnalignedFileBlocks() throws IOException {
    byte[] file = writeSample(true, IpcOption.DEFAULT, CodecType.NO_COMPRESSION);
    ByteBuffer shiftedFile = ByteBuffer.allocate(file.length + 4).order(ByteOrder.LITTLE_ENDIAN);
    shiftedFile.put(file, 0, 8).putInt(0).put(file, 8, file.length - 8);
    shiftedFile.position(shiftedFile.limit() - 10 - shiftedFile.getInt(shiftedFile.limit() - 10));
    Footer footer = Footer.getRootAsFooter(shiftedFile);
    for (int blockIndex = 0; blockIndex < footer.recordBatchesLength(); blockIndex++) {
      long start = footer.recordBatches(blockIndex).offset();
      int byteOffset = shiftedFile.position();
      while (shiftedFile.getLong(byteOffset) != start) {
        byteOffset++;
      }
      shiftedFile.putLong(byteOffset, start + 4);
    }
    assertThat(validateBytes(shiftedFile.array()).findings())
        .singleElement()
        .asString()
        .contains("padded to 8 bytes");
  }

  private List<byte[]> createSamples() throws IOException {
    List<byte[]> samples = new ArrayList<>();
    for (CodecType codec : CodecType.values()) {
      samples.add(writeSample(true, IpcOption.DEFAULT, codec));
      samples.add(writeSample(false, IpcOption.DEFAULT, codec));
    }
    samples.add(
        writeSample(false, new IpcOption(true, MetadataVersion.V5), CodecType.NO_COMPRESSION));
    return samples;
  }

  private byte[] writeSample(boolean asFile, IpcOption option, CodecType codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CompressionCodec.Factory factory =
        codec == CodecType.NO_COMPRESSION
            ? NoCompressionCodec.Factory.INSTANCE
            : CommonsCompressionFactory.INSTANCE;
    WritableByteChannel channel = Channels.newChannel(bytes);
    try (VectorSchemaRoot root = SampleVectors.createRoot(batches.allocator, 20);
        ArrowWriter writer =
            asFile
                ? new ArrowFileWriter(root, null, channel, null, option, factory, codec)
                : new ArrowStreamWriter(root, null, channel, option, factory, codec)) {
      writer.writeBatch();
      writer.writeBatch();
    }
    return bytes.toByteArray();
  }

  private ArrowDictionaryBatch createDictionaryBatch(boolean isDelta, String... values) {
    return new ArrowDictionaryBatch(
        3, batches.createBatch(STRING_FIELD, createStrings(values)), isDelta);
  }

  private static Report validateBytes(byte[] bytes) throws IOException {
    return Validator.at(Level.FULL).validate(IpcInput.of(bytes));
  }

  private static List<Code> findCodes(byte[] bytes) throws IOException {
    return validateBytes(bytes).findings().stream().map(Finding::code).toList();
  }
}
