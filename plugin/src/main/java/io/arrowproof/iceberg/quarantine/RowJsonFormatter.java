package io.arrowproof.iceberg.quarantine;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.write.WidenedTypes;
import java.io.CharArrayWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JacksonGenerator;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Formats quarantined rows as JSON. A byte that is not valid UTF-8 is written as {@code \xC9}. */
final class RowJsonFormatter {
  private static final Map<String, String> OPTIONS =
      Map.of(
          "ignoreNullFields", "false",
          "timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
          "timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSSSS");

  private final StructType widenedType;
  private final QuarantineRowConverter converter;
  private final CharsetDecoder decoder = StandardCharsets.UTF_8.newDecoder();
  private final CharArrayWriter buffer = new CharArrayWriter();
  private @Nullable JacksonGenerator generator;

  RowJsonFormatter(StructType rowType) {
    this.widenedType = WidenedTypes.widenType(rowType);
    this.converter = new QuarantineRowConverter(rowType, this::escapeInvalidBytes);
  }

  /** Returns null if Spark cannot format the row, as with a malformed variant. */
  @Nullable UTF8String formatRow(InternalRow row) {
    buffer.reset();
    if (generator == null) {
      generator =
          new JacksonGenerator(
              widenedType, buffer, new JSONOptions(ScalaInterop.toMap(OPTIONS), "UTC", ""));
    }
    try {
      generator.write(converter.convertRow(row));
      generator.flush();
      return UTF8String.fromString(buffer.toString());
    } catch (RuntimeException e) {
      // The generator is inside an unfinished object.
      generator = null;
      return null;
    }
  }

  private UTF8String escapeInvalidBytes(UTF8String text) {
    ByteBuffer input = ByteBuffer.wrap(text.getBytes());
    CharBuffer chunk = CharBuffer.allocate(input.remaining());
    StringBuilder escaped = new StringBuilder();
    decoder.reset();
    while (input.hasRemaining()) {
      CoderResult result = decoder.decode(input, chunk.clear(), true);
      escaped.append(chunk.flip());
      if (result.isError()) {
        escaped.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits(input.get()));
      }
    }
    return UTF8String.fromString(escaped.toString());
  }
}
