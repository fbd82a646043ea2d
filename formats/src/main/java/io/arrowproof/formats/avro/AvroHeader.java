package io.arrowproof.formats.avro;

import static io.arrowproof.formats.internal.io.FormatErrors.createFooterError;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.io.RangeInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.InvalidNumberEncodingException;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** An Avro container header. Each length in it is validated against the file length before use. */
@SuppressWarnings("ArrayRecordComponent")
record AvroHeader(Schema schema, Map<String, String> metadata, byte[] syncMarker) {
  private static final String MAGIC = "Obj\1";

  static AvroHeader readHeader(FileAuditContext context, RangeInputStream input)
      throws IOException {
    byte[] magic = input.readNBytes(MAGIC.length());
    if (!ByteArrays.hasMagic(magic, 0, MAGIC.substring(0, magic.length))) {
      throw createFooterError("the file does not start with the magic bytes Obj 0x01");
    }
    Map<String, byte[]> metadata = new HashMap<>();
    byte[] syncMarker = new byte[DataFileConstants.SYNC_SIZE];
    try {
      for (long entryCount = readEntryCount(input);
          entryCount != 0;
          entryCount = readEntryCount(input)) {
        for (long i = 0; i < entryCount; i++) {
          metadata.put(new String(readBytes(input), UTF_8), readBytes(input));
        }
      }
      new DataInputStream(input).readFully(syncMarker);
    } catch (EOFException e) {
      throw FormatErrors.of(
          Code.FILE_TRUNCATED,
          "the file of " + context.getLength() + " bytes ends inside its header");
    }
    byte[] schema = metadata.get(DataFileConstants.SCHEMA);
    if (schema == null) {
      throw createFooterError("the header has no avro.schema entry");
    }
    Map<String, String> textMetadata = new HashMap<>();
    metadata.forEach((key, value) -> textMetadata.put(key, new String(value, UTF_8)));
    return new AvroHeader(parseSchema(schema), textMetadata, syncMarker);
  }

  String getCodec() {
    return metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
  }

  @Nullable String getWriter() {
    String sparkVersion = metadata.get("org.apache.spark.version");
    return sparkVersion == null ? null : "Spark " + sparkVersion;
  }

  /** Reads a zigzag varint. One of more than 10 bytes is reported with {@code errorCode}. */
  static long readLong(RangeInputStream input, Code errorCode) throws IOException {
    long offset = input.getPosition();
    try {
      return DecoderFactory.get().directBinaryDecoder(input, null).readLong();
    } catch (InvalidNumberEncodingException e) {
      throw FormatErrors.of(errorCode, "the varint at offset " + offset + " exceeds 10 bytes");
    }
  }

  /** A negative count is followed by the size of the entries in bytes. */
  private static long readEntryCount(RangeInputStream input) throws IOException {
    long entryCount = readLong(input, Code.FOOTER_CORRUPT);
    if (entryCount < 0) {
      readLong(input, Code.FOOTER_CORRUPT);
    }
    return Math.abs(entryCount);
  }

  private static byte[] readBytes(RangeInputStream input) throws IOException {
    long length = readLong(input, Code.FOOTER_CORRUPT);
    if (length < 0) {
      throw createFooterError("header entry length " + length + " is negative");
    }
    if (length > input.available()) {
      throw new EOFException();
    }
    return input.readNBytes(
        FileLimits.checkLimit(length, FileLimits.MAX_BLOCK_BYTES, "bytes in a header"));
  }

  /**
   * File readers accept any name and default value in a schema. The parser option for that differs
   * between Avro releases, so the schema is wrapped in a header and passed to the file reader.
   */
  private static Schema parseSchema(byte[] schema) throws IOException {
    ByteArrayOutputStream header = new ByteArrayOutputStream();
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(header, null);
    encoder.writeFixed(DataFileConstants.MAGIC);
    encoder.writeLong(1);
    encoder.writeString(DataFileConstants.SCHEMA);
    encoder.writeBytes(schema);
    encoder.writeMapEnd();
    encoder.writeFixed(new byte[DataFileConstants.SYNC_SIZE]);
    try (DataFileStream<Object> file =
        new DataFileStream<>(
            new ByteArrayInputStream(header.toByteArray()), new GenericDatumReader<>())) {
      return file.getSchema();
    } catch (IOException | RuntimeException e) {
      throw FormatErrors.wrapDecodeError(Code.FOOTER_CORRUPT, "a valid schema in avro.schema", e);
    }
  }
}
