package io.arrowproof.formats.avro;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.engine.Level.STRICT;
import static io.arrowproof.formats.AuditTestUtils.LATIN_1;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.OrcAvroTestFiles.writeAvro;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileAudit;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.SchemaField;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class AvroFileValidatorTest {
  /** Writes 30 rows, of which rows 12 and 25 violate every predicate. */
  public static byte[] writeFileWithViolations(String codec) {
    return writeAvro(
        """
        {'name':'s','type':['null','string']},
        {'name':'n','type':'int'},
        {'name':'d','type':{'type':'bytes','logicalType':'decimal','precision':3,'scale':1}},
        {'name':'t','type':{'type':'int','logicalType':'time-millis'}},
        {'name':'e','type':{'type':'enum','name':'E','symbols':['A','B']}},
        {'name':'m','type':{'type':'map','values':['long','null','string']}}
        """,
        codec,
        30,
        (encoder, row) -> {
          int excess = row % 13 == 12 ? 1 : 0;
          encoder.writeIndex(1);
          encoder.writeBytes(LATIN_1, 0, 3 + excess);
          encoder.writeLong((long) Integer.MAX_VALUE + excess);
          encoder.writeBytes(BigInteger.valueOf(-999 - excess).toByteArray());
          encoder.writeInt(86_399_999 + excess);
          encoder.writeEnum(1 + excess);
          encoder.writeLong(2);
          encoder.writeString("a");
          encoder.writeIndex(1);
          encoder.writeString(excess == 1 ? "a" : "b");
          encoder.writeIndex(2);
          encoder.writeBytes(LATIN_1, 0, 3 + excess);
          encoder.writeLong(0);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2", "xz"})
  void appliesEveryValuePredicateAcrossBlocks(String codec) {
    assertThat(listFindings(writeFileWithViolations(codec), STRICT))
        .containsExactlyInAnyOrder(
            "invalid_utf8 s @12 x2",
            "integer_out_of_range n @12 x2",
            "decimal_precision d @12 x2",
            "time_out_of_range t @12 x2",
            "dictionary_index e @12 x2",
            "duplicate_map_key m.key @12 x2",
            "invalid_utf8 m.value.member1 @12 x2");
  }

  @Test
  void countsRowsFromBlockHeadersAtDefault() {
    FileReport report = FileAudit.audit(writeFileWithViolations("deflate"), DEFAULT);
    assertThat(report.findings()).isEmpty();
    assertThat(report.rowCount()).isEqualTo(30);
  }

  @Test
  void reportsTruncatedHeaderOrBlock() {
    byte[] file = writeFileWithViolations("null");
    for (int length : new int[] {4, 60, file.length - 40, file.length - 1}) {
      assertThat(listFindings(Arrays.copyOf(file, length), MINIMAL))
          .containsExactly("file_truncated");
    }
  }

  @Test
  void continuesAfterCorruptBlock() {
    byte[] file =
        writeAvro(
            "{'name':'s','type':'string'}",
            "null",
            30,
            (encoder, row) -> {
              encoder.writeLong(row == 15 ? Integer.MAX_VALUE : 1);
              encoder.writeFixed(LATIN_1, row == 29 ? 3 : 0, 1);
            });
    assertThat(listFindings(file, FULL))
        .containsExactly("page_corrupt @10 x10", "invalid_utf8 s @29 x1");
  }

  @Test
  void reportsSnappyChecksumMismatch() {
    byte[] file =
        writeAvro(
            "{'name':'s','type':'string'}",
            "snappy",
            1,
            (encoder, row) -> encoder.writeString("word"));
    assertThat(listFindings(AuditTestUtils.replaceBytes(file, "word", "ward"), FULL))
        .containsExactly("page_checksum @0 x1");
  }

  @Test
  void decodesRecursiveTypeUpToDepthLimit() {
    assertThat(listFindings(writeLinkedList(50), FULL)).containsExactly("invalid_utf8 s @0 x1");
    assertThat(listFindings(writeLinkedList(50_000), FULL)).containsExactly("limit_exceeded");
  }

  private static byte[] writeLinkedList(int depth) {
    return writeAvro(
        "{'name':'s','type':'string'},{'name':'next','type':['null','R']}",
        "null",
        1,
        (encoder, row) -> {
          for (int i = 1; i <= depth; i++) {
            encoder.writeBytes(LATIN_1, 0, i == depth ? 4 : 3);
            encoder.writeIndex(i == depth ? 0 : 1);
          }
        });
  }

  @Test
  void rejectsUnboundedZeroByteEntries() {
    byte[] file =
        writeAvro(
            "{'name':'a','type':{'type':'array','items':'null'}}",
            "null",
            1,
            (encoder, row) -> encoder.writeLong(Long.MAX_VALUE));
    assertThat(listFindings(file, FULL)).containsExactly("limit_exceeded");
  }

  @Test
  void reportsIncorrectArrayBlockSize() {
    byte[] file =
        writeAvro(
            "{'name':'v','type':{'type':'array','items':'int'}}",
            "null",
            11,
            (encoder, row) -> {
              for (long value : new long[] {-2, row == 10 ? 3 : 2, 7, 8, 0}) {
                encoder.writeLong(value);
              }
            });
    assertThat(listFindings(file, STRICT)).containsExactly("page_corrupt @10 x1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type':'long','logicalType':'local-timestamp-micros'}",
        "{'type':'int','logicalType':'date'}",
        "['int','long']"
      })
  void reportsTypesUnreadableByIcebergOnlyForIcebergTables(String type) {
    byte[] file = writeAvro("{'name':'v','type':" + type + "}", "null", 0, (encoder, row) -> {});
    SchemaField column = SchemaField.of("v", ColumnType.ofTimestampNtz(MICROSECONDS));
    assertThat(listFindings(file, MINIMAL, Expected.storedAs(List.of(column.withId(1)))))
        .containsExactly("schema_mismatch v");
    assertThat(listFindings(file, MINIMAL, Expected.storedAs(List.of(column)))).isEmpty();
  }

  @Test
  void reportsNanosecondTimestampAsMismatchForMicrosecondColumn() {
    byte[] file =
        writeAvro(
            "{'name':'v','type':{'type':'long','logicalType':'timestamp-nanos'}}",
            "null",
            0,
            (encoder, row) -> {});
    SchemaField column = SchemaField.of("v", ColumnType.ofTimestampNtz(MICROSECONDS));
    for (SchemaField tableColumn : List.of(column, column.withId(1))) {
      assertThat(listFindings(file, MINIMAL, Expected.storedAs(List.of(tableColumn))))
          .containsExactly("schema_mismatch v");
    }
  }
}
