package io.arrowproof.formats.orc;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.engine.Level.STRICT;
import static io.arrowproof.formats.AuditTestUtils.LATIN_1;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.OrcAvroTestFiles.editOrcFooter;
import static io.arrowproof.formats.OrcAvroTestFiles.writeOrc;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.OrcAvroTestFiles;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Consumer;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcProto;
import org.apache.orc.impl.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

public class OrcFileValidatorTest {
  /** Writes six rows, of which rows 2 and 5 violate every predicate. */
  public static byte[] writeFileWithViolations(CompressionKind codec) {
    return OrcAvroTestFiles.writeOrc(
        "struct<s:string,n:smallint,d:decimal(20,2),t:timestamp,m:map<int,string>>",
        codec,
        3,
        columns -> {
          MapColumnVector map = (MapColumnVector) columns[4];
          for (int row = 0; row < 3; row++) {
            boolean isInvalid = row == 2;
            byte[] text = isInvalid ? LATIN_1 : "bé".getBytes(UTF_8);
            ((BytesColumnVector) columns[0]).setVal(row, text);
            ((LongColumnVector) columns[1]).vector[row] = isInvalid ? 32768 : 32767;
            ((DecimalColumnVector) columns[2])
                .vector[row].set(
                    HiveDecimal.create(isInvalid ? "1" + "0".repeat(18) : "9".repeat(18)));
            ((TimestampColumnVector) columns[3]).time[row] = isInvalid ? 1L << 50 : 0;
            map.offsets[row] = 2L * row;
            map.lengths[row] = 2;
            for (int i = 0; i < 2; i++) {
              ((LongColumnVector) map.keys).vector[2 * row + i] = isInvalid ? 0 : i;
              ((BytesColumnVector) map.values).setVal(2 * row + i, text);
            }
          }
        });
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "ZLIB", "SNAPPY", "LZ4", "LZO", "ZSTD"})
  void appliesEveryValuePredicateAcrossStripes(CompressionKind codec) {
    assertThat(listFindings(writeFileWithViolations(codec), STRICT))
        .containsExactlyInAnyOrder(
            "invalid_utf8 s @2 x2",
            "integer_out_of_range n @2 x2",
            "decimal_precision d @2 x2",
            "timestamp_range t @2 x2",
            "duplicate_map_key m.key @2 x2",
            "invalid_utf8 m.value @2 x2");
  }

  @Test
  void reportsTruncatedFile() {
    byte[] file = writeFileWithViolations(CompressionKind.ZLIB);
    for (int length : List.of(3, 40, file.length - 30, file.length - 1)) {
      assertThat(listFindings(Arrays.copyOf(file, length), MINIMAL))
          .containsExactly("file_truncated");
    }
  }

  private static byte[] writeStringFile(String columnName) {
    return OrcAvroTestFiles.writeOrc(
        "struct<" + columnName + ":string>",
        CompressionKind.NONE,
        3,
        columns -> {
          for (int row = 0; row < 3; row++) {
            ((BytesColumnVector) columns[0]).setVal(row, ("word" + row).getBytes(UTF_8));
          }
        });
  }

  @Test
  void reportsValueOutsideStripeBounds() {
    assertThat(listFindings(writeStringFile("v"), FULL)).isEmpty();
    assertThat(
            listFindings(AuditTestUtils.replaceBytes(writeStringFile("v"), "word1", "zord1"), FULL))
        .containsExactly("statistics_mismatch v @1 x2");
  }

  @Test
  void matchesHivePlaceholderColumnsByPosition() {
    SchemaField stringField = SchemaField.of("name", ColumnType.STRING).withRequired(true);
    assertThat(
            listFindings(writeStringFile("_col0"), FULL, Expected.storedAs(List.of(stringField))))
        .isEmpty();
    assertThat(
            listFindings(writeStringFile("other"), FULL, Expected.storedAs(List.of(stringField))))
        .containsExactly("schema_mismatch name");
  }

  @Test
  void reportsValueOutsideRowIndexBounds() {
    String file = new String(writeStringFile("v"), ISO_8859_1).replaceFirst("word2", "word1");
    assertThat(listFindings(file.getBytes(ISO_8859_1), FULL))
        .containsExactly("statistics_mismatch v @2 x1");
  }

  @Test
  void reportsNullWhenHasNullIsFalse() {
    byte[] file =
        OrcAvroTestFiles.writeOrc(
            "struct<v:int>",
            CompressionKind.NONE,
            3,
            columns -> {
              columns[0].noNulls = false;
              columns[0].isNull[1] = true;
            });
    assertThat(listFindings(file, FULL)).isEmpty();
    String hasNullField = "P";
    assertThat(
            listFindings(
                AuditTestUtils.replaceBytes(file, hasNullField + "\1", hasNullField + "\0"), FULL))
        .containsExactly("statistics_mismatch v");
  }

  @Test
  void reportsDictionaryIndexEqualToDictionarySize() {
    byte[] file =
        OrcAvroTestFiles.writeOrc(
            "struct<v:string>",
            CompressionKind.NONE,
            20,
            columns -> {
              for (int row = 0; row < 20; row++) {
                ((BytesColumnVector) columns[0])
                    .setVal(row, new byte[] {(byte) (row == 7 ? 98 : 97)});
              }
            });
    String dictionarySizePrefix = "\10\3\20";
    assertThat(
            listFindings(
                AuditTestUtils.replaceBytes(
                    file, dictionarySizePrefix + "\2", dictionarySizePrefix + "\1"),
                FULL))
        .containsExactly("dictionary_index v @7 x2");
  }

  @Test
  void reportsDecimalThatOverflowsToNull() throws IOException {
    BigInteger maxValue = new BigInteger("9".repeat(38));
    byte[] file =
        OrcAvroTestFiles.writeOrc(
            "struct<v:decimal(38,0)>",
            CompressionKind.NONE,
            1,
            columns ->
                ((DecimalColumnVector) columns[0]).vector[0].set(HiveDecimal.create(maxValue)));
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(
            listFindings(
                AuditTestUtils.replaceBytes(
                    file, encodeVarint(maxValue), encodeVarint(maxValue.shiftLeft(3))),
                FULL))
        .contains("decimal_precision v @0 x2");
  }

  private static String encodeVarint(BigInteger value) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    SerializationUtils.writeBigInteger(output, value);
    return output.toString(ISO_8859_1);
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, 1969-07-20T20:17:40.123456",
    "America/Los_Angeles, 2024-07-01T12:00:00.000001",
    "Asia/Kolkata, 1950-01-01T00:00:00.5"
  })
  void decodesTimestampInWriterTimeZone(String zoneId, LocalDateTime localDateTime) {
    TimeZone originalZone = TimeZone.getDefault();
    byte[] file;
    try {
      TimeZone.setDefault(TimeZone.getTimeZone(zoneId));
      file =
          OrcAvroTestFiles.writeOrc(
              "struct<v:timestamp>",
              CompressionKind.NONE,
              1,
              columns ->
                  ((TimestampColumnVector) columns[0]).set(0, Timestamp.valueOf(localDateTime)));
    } finally {
      TimeZone.setDefault(originalZone);
    }
    long micros = ChronoUnit.MICROS.between(Instant.EPOCH, localDateTime.toInstant(ZoneOffset.UTC));
    Expected table =
        Expected.storedAs(
            List.of(SchemaField.of("v", ColumnType.ofTimestampNtz(MICROSECONDS)).withId(1)));
    for (long manifestBound : List.of(micros, micros + 1)) {
      ManifestColumnMetrics bounds =
          ManifestColumnMetrics.of(0L, Literal.of(manifestBound), Literal.of(manifestBound));
      assertThat(listFindings(file, FULL, table.withMetrics(Map.of(1, bounds))))
          .hasSize(manifestBound == micros ? 0 : 1);
    }
  }

  @Test
  void reportsRowIndexInMapsThatSpanBatches() {
    int entryCount = 700;
    byte[] file =
        OrcAvroTestFiles.writeOrc(
            "struct<m:map<int,uniontype<int,string>>>",
            CompressionKind.ZSTD,
            5,
            columns -> {
              MapColumnVector map = (MapColumnVector) columns[0];
              UnionColumnVector values = (UnionColumnVector) map.values;
              map.keys.ensureSize(5 * entryCount, false);
              values.ensureSize(5 * entryCount, false);
              map.noNulls = false;
              map.isNull[1] = true;
              for (int i = 0; i < 5 * entryCount; i++) {
                map.offsets[i / entryCount] = i - i % entryCount;
                map.lengths[i / entryCount] = entryCount;
                ((LongColumnVector) map.keys).vector[i] =
                    i == 3 * entryCount - 1 ? 0 : i % entryCount;
                values.tags[i] = i % 2;
                byte[] text = i == 4 * entryCount + 1 ? LATIN_1 : ("v" + i).getBytes(UTF_8);
                ((BytesColumnVector) values.fields[1]).setRef(i, text, 0, text.length);
              }
            });
    assertThat(listFindings(file, STRICT))
        .containsExactlyInAnyOrder(
            "duplicate_map_key m.key @2 x2", "invalid_utf8 m.value.member1 @4 x2");
  }

  @Test
  void acceptsPostscriptWithoutVersionOrMagic() throws IOException {
    byte[] file =
        editOrcFooter(
            writeStringFile("v"),
            (footer, postscript) -> postscript.clearVersion().clearMagic().clearWriterVersion());
    assertThat(listFindings(file, STRICT)).isEmpty();
    assertThat(listFindings(Arrays.copyOf(file, file.length - 1), MINIMAL))
        .containsExactly("file_truncated");
  }

  /**
   * Writes twice the rows (1, true, 10 s), (null, false, 20 s) and (3, false, 30 s), and edits one
   * column's file statistics.
   */
  private static byte[] editFileStatistics(
      int columnId, Consumer<OrcProto.ColumnStatistics.Builder> editor) throws IOException {
    byte[] file =
        writeOrc(
            "struct<n:int,b:boolean,t:timestamp with local time zone>",
            CompressionKind.NONE,
            3,
            columns -> {
              for (int row = 0; row < 3; row++) {
                ((LongColumnVector) columns[0]).vector[row] = row + 1;
                ((TimestampColumnVector) columns[2]).time[row] = 10_000L * (row + 1);
              }
              columns[0].noNulls = false;
              columns[0].isNull[1] = true;
              ((LongColumnVector) columns[1]).vector[0] = 1;
            });
    return editOrcFooter(
        file, (footer, postscript) -> editor.accept(footer.getStatisticsBuilder(columnId)));
  }

  @Test
  void reportsValuesOutsideFileBounds() throws IOException {
    assertThat(listFindings(editFileStatistics(1, statistics -> {}), STRICT)).isEmpty();
    assertThat(
            listFindings(
                editFileStatistics(
                    1, statistics -> statistics.getIntStatisticsBuilder().setMaximum(2)),
                FULL))
        .containsExactly("statistics_mismatch n @2 x2");
    assertThat(
            listFindings(
                editFileStatistics(
                    2, statistics -> statistics.getBucketStatisticsBuilder().setCount(0, 0)),
                FULL))
        .containsExactly("statistics_mismatch b @0 x2");
    assertThat(
            listFindings(
                editFileStatistics(
                    3,
                    statistics -> statistics.getTimestampStatisticsBuilder().setMaximumUtc(20_000)),
                FULL))
        .containsExactly("statistics_mismatch t @2 x2");
  }

  @Test
  void reportsFileStatisticsThatProduceIncorrectAggregates() throws IOException {
    assertThat(
            listFindings(
                editFileStatistics(0, statistics -> statistics.setNumberOfValues(7)), DEFAULT))
        .containsExactly("statistics_mismatch");
    assertThat(
            listFindings(
                editFileStatistics(
                    2, statistics -> statistics.getBucketStatisticsBuilder().setCount(0, 3)),
                FULL))
        .containsExactly("statistics_mismatch b");
    for (Consumer<OrcProto.ColumnStatistics.Builder> editor :
        List.<Consumer<OrcProto.ColumnStatistics.Builder>>of(
            statistics -> statistics.setNumberOfValues(5),
            statistics -> statistics.setHasNull(false),
            statistics -> statistics.getIntStatisticsBuilder().setMinimum(0))) {
      assertThat(listFindings(editFileStatistics(1, editor), FULL))
          .containsExactly("statistics_mismatch n");
    }
  }

  @ParameterizedTest
  @CsvSource({"3, @1 x2", "1002, @1 x668"})
  void reportsDirectAndDictionaryValuesMissingFromBloomFilter(int rowCount, String expectedRows) {
    byte[] file =
        writeOrc(
            "struct<filtered:string>",
            CompressionKind.NONE,
            rowCount,
            columns -> {
              for (int row = 0; row < rowCount; row++) {
                ((BytesColumnVector) columns[0])
                    .setVal(row, ("word" + row % 3 * 4).getBytes(UTF_8));
              }
            });
    assertThat(listFindings(file, FULL)).isEmpty();
    assertThat(listFindings(AuditTestUtils.replaceBytes(file, "word4", "word5"), FULL))
        .containsExactly("statistics_mismatch filtered " + expectedRows);
  }
}
