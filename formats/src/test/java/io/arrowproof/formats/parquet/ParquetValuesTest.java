package io.arrowproof.formats.parquet;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.engine.Level.STRICT;
import static io.arrowproof.formats.AuditTestUtils.LATIN_1;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.parquet.ParquetTestFiles.editFooter;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.UUIDType;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetValuesTest {
  private static final Binary INVALID_UTF8 = Binary.fromConstantByteArray(LATIN_1);

  @ParameterizedTest
  @CsvSource({
    "PARQUET_1_0, true, UNCOMPRESSED",
    "PARQUET_1_0, false, SNAPPY",
    "PARQUET_1_0, false, GZIP",
    "PARQUET_2_0, true, ZSTD",
    "PARQUET_2_0, false, LZ4_RAW"
  })
  void countsInvalidStringsAcrossPagesAndRowGroups(
      WriterVersion version, boolean useDictionary, CompressionCodecName codec) {
    byte[] file =
        writeParquet(
            "optional binary v (STRING); repeated binary words (STRING);",
            9000,
            options ->
                options
                    .withWriterVersion(version)
                    .withDictionaryEncoding(useDictionary)
                    .withCompressionCodec(codec)
                    .withPageRowCountLimit(2500)
                    .withRowGroupRowCountLimit(6000),
            (group, row) -> {
              Binary text =
                  row % 3000 == 2999 ? INVALID_UTF8 : Binary.fromString("é".repeat(row % 90));
              if (row % 7 != 0) {
                group.add("v", text);
              }
              for (int i = 0; i < row % 4; i++) {
                group.add("words", text);
              }
            });
    assertThat(listFindings(file, FULL))
        .containsExactly("invalid_utf8 v @2999 x2", "invalid_utf8 words.element @2999 x3");
    assertThat(listFindings(file, DEFAULT)).isEmpty();
  }

  @Test
  void reportsBothValuesOfSplitCharacter() {
    byte[][] fragments = {{'a', (byte) 0xC3}, {(byte) 0xA9, 'b'}};
    byte[] file =
        writeParquet(
            "required binary v (STRING);",
            2,
            options ->
                options.withWriterVersion(WriterVersion.PARQUET_2_0).withDictionaryEncoding(false),
            (group, row) -> group.add("v", Binary.fromConstantByteArray(fragments[row])));
    assertThat(listFindings(file, FULL)).containsExactly("invalid_utf8 v @0 x2");
  }

  @ParameterizedTest
  @CsvSource({
    "int32, 0, 5",
    "int64, 0, 17",
    "binary, 0, 5",
    "binary, 0, 50",
    "fixed_len_byte_array(3), 3, 5",
    "fixed_len_byte_array(8), 8, 17",
    "fixed_len_byte_array(9), 9, 20",
    "fixed_len_byte_array(16), 16, 38",
    "fixed_len_byte_array(32), 32, 70"
  })
  void reportsDecimalOverflowForEveryPhysicalType(
      String physicalType, int byteWidth, int precision) {
    BigInteger limit = BigInteger.TEN.pow(precision);
    BigInteger maxValue = limit.subtract(BigInteger.ONE);
    BigInteger[] values = {maxValue, maxValue.negate(), BigInteger.ZERO, limit, limit.negate()};
    byte[] file =
        writeParquet(
            "required " + physicalType + " v (DECIMAL(" + precision + ",2));",
            values.length,
            (group, row) -> {
              switch (physicalType) {
                case "int32" -> group.add("v", values[row].intValue());
                case "int64" -> group.add("v", values[row].longValue());
                default -> group.add("v", signExtend(values[row], byteWidth));
              }
            });
    assertThat(listFindings(file, FULL)).containsExactly("decimal_precision v @3 x2");
  }

  private static Binary signExtend(BigInteger value, int byteWidth) {
    byte[] minimalBytes = value.toByteArray();
    byte[] bytes = new byte[Math.max(byteWidth, minimalBytes.length)];
    Arrays.fill(bytes, (byte) (value.signum() >> 1));
    System.arraycopy(
        minimalBytes, 0, bytes, bytes.length - minimalBytes.length, minimalBytes.length);
    return Binary.fromConstantByteArray(bytes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INTEGER(8,true) | -128 | 127 | integer_out_of_range",
        "INTEGER(16,true) | -32768 | 32767 | integer_out_of_range",
        "INTEGER(8,false) | 0 | 255 | integer_out_of_range",
        "INTEGER(16,false) | 0 | 65535 | integer_out_of_range",
        "TIME(MILLIS,true) | 0 | 86399999 | time_out_of_range"
      })
  void reportsIntegersOutsideTypeRange(String type, int min, int max, String expectedCode) {
    int[] values = {min, max, min - 1, max + 1};
    byte[] file =
        writeParquet(
            "required int32 v (" + type + ");", 4, (group, row) -> group.add("v", values[row]));
    assertThat(listFindings(file, FULL)).containsExactly(expectedCode + " v @2 x2");
  }

  @Test
  void validatesPortabilityOnlyAtStrict() {
    byte[] file =
        writeParquet(
            "required binary s (STRING); required int64 t (TIMESTAMP(MILLIS,true)); required int96 n;",
            2,
            (group, row) -> {
              group.add("s", row == 0 ? "fine" : "caf\uFFFD");
              group.add("t", 253_402_300_799_999L + row);
              group.add("n", new NanoTime(2_440_588 + 106_751 + row, 0));
            });
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(listFindings(file, STRICT))
        .containsExactly(
            "replacement_character s @1 x1", "timestamp_range t @1 x1", "timestamp_range n @1 x1");
  }

  @Test
  void reportsNullMapKeyAtFullAndOptionalKeyFieldAtStrict() {
    byte[] file =
        writeParquet(
            "optional group m (MAP) { repeated group key_value { optional int32 key; } }",
            4,
            (group, row) -> {
              switch (row) {
                case 1 -> group.addGroup("m");
                case 2 -> group.addGroup("m").addGroup(0).add("key", 1);
                case 3 -> group.addGroup("m").addGroup(0);
                default -> {}
              }
            });
    assertThat(listFindings(file, FULL)).containsExactly("null_map_key m.key @3 x1");
    assertThat(listFindings(file, STRICT))
        .containsExactly("nullable_map_key m.key", "null_map_key m.key @3 x1");
  }

  @Test
  void comparesEveryFieldOfCompoundKeys() {
    int[][] keys = {{1, 2, 1, 3}, {1, 2, 2, 2}, {1, 2, 2, 1}, {1, 2, 1, 2}};
    byte[] file =
        writeParquet(
            """
            required group m (MAP) { repeated group key_value {
              required group key { required int32 a; repeated int32 b; } optional int32 value; } }
            """,
            keys.length,
            (group, row) -> {
              Group map = group.addGroup("m");
              for (int i = 0; i < 4; i += 2) {
                Group key = map.addGroup(0).addGroup("key").append("a", keys[row][i]);
                key.append("b", 7).append("b", keys[row][i + 1]);
              }
            });
    assertThat(listFindings(file, STRICT)).containsExactly("duplicate_map_key m.key @3 x1");
    assertThat(listFindings(file, FULL)).isEmpty();
  }

  @Test
  void reportsDuplicateKeyAcrossBatches() {
    byte[] file =
        writeParquet(
            "required group m (MAP) { repeated group key_value { required binary key (STRING); } }",
            2,
            (group, row) -> {
              Group map = group.addGroup("m");
              for (int i = 0; i < 5000; i++) {
                map.addGroup(0).add("key", "a long key, number " + (i == 4999 ? i - row : i));
              }
            });
    assertThat(listFindings(file, STRICT)).containsExactly("duplicate_map_key m.key @1 x1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "repeated int32 e; | list<element: int32>",
        "repeated group e { required int32 a; required int32 b; } | list<element: struct<a: int32, b: int32>>",
        "repeated group array { required int32 a; } | list<element: struct<a: int32>>",
        "repeated group v_tuple { required int32 a; } | list<element: struct<a: int32>>",
        "repeated group array (LIST) { repeated int32 array; } | list<element: list<element: int32>>",
        "repeated group bag { optional int32 array_element; } | list<element: int32>"
      })
  void parsesEveryLegacyListLayout(String repeatedField, String expectedType) {
    byte[] file =
        writeParquet("optional group v (LIST) { " + repeatedField + " }", 1, (group, row) -> {});
    FileReport report = FileAudit.audit(file, STRICT);
    assertThat(report.findings()).isEmpty();
    assertThat(report.schema()).hasToString("[v: " + expectedType + "]");
  }

  @Test
  void ignoresViolationOnlyInNamedColumn() {
    byte[] file =
        writeParquet(
            "required binary a (STRING); required binary b (STRING);",
            1,
            (group, row) -> group.append("a", INVALID_UTF8).append("b", INVALID_UTF8));
    AuditOptions options = AuditOptions.at(FULL).withIgnored(Ignored.parse("invalid_utf8:a"));
    assertThat(listFindings(AuditTestUtils.runAudit("", file, options, Expected.NOTHING)))
        .containsExactly("invalid_utf8 b @0 x1");
  }

  private static byte[] annotateFirstColumn(byte[] file, LogicalType annotation)
      throws IOException {
    return editFooter(file, footer -> footer.schema.get(1).setLogicalType(annotation));
  }

  @Test
  void ignoresAnnotationThatIsUndefinedForPhysicalType() throws IOException {
    byte[] file =
        annotateFirstColumn(
            writeParquet("required int32 v;", 1, (group, row) -> group.add("v", 7)),
            LogicalType.UUID(new UUIDType()));
    FileReport report = FileAudit.audit(file, STRICT);
    assertThat(report.findings()).isEmpty();
    assertThat(report.schema()).hasToString("[v: int32]");
    Expected table = Expected.loadableInto(List.of(SchemaField.of("v", ColumnType.ofInteger(32))));
    assertThat(listFindings(file, MINIMAL, table)).containsExactly("schema_mismatch v");
  }

  @Test
  void decodesTwelveByteTimestampsBeyondTheRangeOfLong() throws IOException {
    BigInteger year10000 = BigInteger.valueOf(253_402_300_800L).multiply(BigInteger.TEN.pow(9));
    List<BigInteger> nanos =
        List.of(
            BigInteger.valueOf(-1),
            year10000.subtract(BigInteger.ONE),
            year10000,
            BigInteger.TWO.pow(94));
    byte[] file =
        writeParquet(
            "required fixed_len_byte_array(12) v;",
            nanos.size(),
            options -> options.withStatisticsEnabled(false),
            (group, row) -> {
              ByteBuffer value =
                  ByteBuffer.allocate(12)
                      .order(ByteOrder.LITTLE_ENDIAN)
                      .putLong(nanos.get(row).longValue())
                      .putInt(nanos.get(row).shiftRight(Long.SIZE).intValue());
              group.add("v", Binary.fromConstantByteArray(value.array()));
            });
    byte[] annotatedFile =
        annotateFirstColumn(
            file,
            LogicalType.TIMESTAMP(new TimestampType(true, TimeUnit.NANOS(new NanoSeconds()))));
    assertThat(listFindings(annotatedFile, FULL)).isEmpty();
    assertThat(listFindings(annotatedFile, STRICT)).containsExactly("timestamp_range v @2 x2");
  }
}
