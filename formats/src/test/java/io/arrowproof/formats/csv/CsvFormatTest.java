package io.arrowproof.formats.csv;

import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.internal.records.LineBuffer;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.text.TextFileValidatorTest;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CsvFormatTest {
  private static final AuditOptions FULL = AuditOptions.at(Level.FULL);
  private static final Expected ORDERS =
      Expected.loadableInto(
          List.of(
              SchemaField.of("order_id", ColumnType.ofInteger(32)).withRequired(true),
              SchemaField.of("city", ColumnType.ofVarchar(12)),
              SchemaField.of("total", ColumnType.ofDecimal(8, 3)),
              SchemaField.of("day", ColumnType.DATE)));
  private static final String HEADER = "order_id,city,total,day\n";
  private static final String ROW = "1,Oslo,2.50,2026-01-31\n";

  /** Longer than the sample from which options are first inferred. */
  private static final String MANY_ROWS = ROW.repeat(20_000);

  static Stream<Arguments> listDialects() {
    return Stream.of(
        Arguments.of(HEADER + ROW, "header=true"),
        Arguments.of(ROW + ROW, "header=false"),
        Arguments.of("\uFEFF" + (HEADER + "\n" + ROW + " \n").replace("\n", "\r\n"), "sep=,"),
        Arguments.of((HEADER + ROW).replace('\n', '\r').strip(), "sep=,"),
        Arguments.of((HEADER + ROW).replace(',', '\t'), "sep=\t"),
        Arguments.of((HEADER + ROW).replace(',', '|'), "sep=|"),
        Arguments.of(" Order ID ,City,TOTAL,\"day\"\n" + ROW, "header=true"),
        Arguments.of(HEADER + "1, \"Oslo, NO\", 2.5, 2026-01-31\n", "ignoreLeadingWhiteSpace=true"),
        Arguments.of(HEADER + "1,\"a \"\"b\"\"\",1,\n", "escape=\""),
        Arguments.of(HEADER + "1,\"a \\\"b\\\"\",1,\n", "escape=\\"),
        Arguments.of(HEADER + "1,\"a\n\\\"b\\\"\",1,\n", "multiLine=true"),
        Arguments.of(HEADER + MANY_ROWS + "1,\"a\nb\",1,\n", "multiLine=true"),
        Arguments.of("Sales report,,,\n\n" + HEADER + ROW, "comment=S"),
        Arguments.of("# v2\n" + HEADER + ROW + "# end\n", "comment=#"),
        Arguments.of(HEADER.replace(',', ';') + "1;Köln;1.234,5;31.01.2026\n", "locale=de-DE"),
        Arguments.of(HEADER + "1,,\"1,234.5\",31/01/2026\n", "dateFormat=d/M/yyyy"),
        Arguments.of(HEADER + "1,,,1/2/2026\n".repeat(30_000) + "1,,,1/31/2026", "M/d/yyyy"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("listDialects")
  void infersOptionsWithWhichTheFileIsValid(String text, String expectedOption) {
    FileReport report = auditCsv(text, FULL, ORDERS);
    assertThat(report.findings()).isEmpty();
    assertThat(report.rowCount()).isEqualTo(text.lines().count());
    assertThat(report.readOptions()).asString().contains(expectedOption);
    assertThat(auditCsv(text, createAuditOptions(report.readOptions()), ORDERS).findings())
        .isEmpty();
    assertThat(auditCsv(text, FULL, Expected.NOTHING).findings()).isEmpty();
  }

  static Stream<Arguments> listViolations() {
    return Stream.of(
        Arguments.of(HEADER + ROW + "2,Oslo\n" + ROW + "3,a,1,,\n", "field_count @2 x2"),
        Arguments.of(HEADER + MANY_ROWS + "2,Os", "field_count @20001 x1"),
        Arguments.of(HEADER + "1,\"Oslo,1,\n" + ROW + ROW, "malformed_record @1 x1"),
        Arguments.of(HEADER + "1,\"a\nb\",1,\n2,\"c\"d,1,\n", "malformed_record @3 x1"),
        Arguments.of(HEADER + "1,\"a\nb\",1,\r\n", "malformed_record @1 x1"),
        Arguments.of("<!DOCTYPE html>\n<html>\n", "malformed_record @0 x1"),
        Arguments.of("\0".repeat(8192), "malformed_record @0 x1"),
        Arguments.of("order_id,city,total\n1,a,1\n", "header_mismatch day @0"),
        Arguments.of("order_id,town,total,day\n" + ROW, "header_mismatch city @0"),
        Arguments.of(HEADER.strip() + ",x\n1,a,1,,\n", "header_mismatch @0"),
        Arguments.of("Report\nBy day\n" + HEADER + ROW, "header_mismatch @0 x2"),
        Arguments.of("1st report\n" + HEADER + ROW, "header_mismatch @0 x1"),
        Arguments.of(HEADER + ROW + ",,,\n", "null_in_required order_id @2 x1"),
        Arguments.of(
            HEADER + "2147483647,,,\n2147483648,,,\nN/A,,,\n", "invalid_value order_id @2 x2"),
        Arguments.of(HEADER + "1,ääääääääääää,,\n1,Llanfairpwllg,,\n", "invalid_value city @2 x1"),
        Arguments.of(HEADER + ROW + "1,,0.0001,\n1,,100000,\n", "invalid_value total @2 x2"),
        Arguments.of(HEADER + "1,,,2024-02-29\n1,,,2026-02-29\n", "invalid_value day @2 x1"),
        Arguments.of(HEADER + "1,,,2026-01-01 10:00:00\n", "invalid_value day @1 x1"),
        Arguments.of(HEADER + "1,,,01/02/2026\n", "ambiguous_dialect"),
        Arguments.of(HEADER + "1,,,31.01.26\n", "ambiguous_dialect"),
        Arguments.of(HEADER + "1,,\"1,234\",\n", "ambiguous_dialect"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("listViolations")
  void reportsTheCodeColumnFirstLineAndCount(String text, String expectedFinding) {
    assertThat(listFindings(auditCsv(text, FULL, ORDERS))).containsExactly(expectedFinding);
  }

  @Test
  void reportsSwappedColumnsWithoutReadOptions() {
    FileReport report = auditCsv("order_id,total,city,day\n1,2.5,Oslo,\n", FULL, ORDERS);
    assertThat(listFindings(report))
        .containsExactly("header_mismatch city @0", "header_mismatch total @0");
    assertThat(report.readOptions()).isNull();
  }

  @Test
  void reportsEmptyAndDuplicateNamesWithoutATable() {
    assertThat(listFindings(auditCsv("id,,ID\n1,2,3\n", FULL, Expected.NOTHING)))
        .containsExactly("header_mismatch @0", "header_mismatch ID @0");
  }

  @Test
  void appliesSpecifiedOptionsAndSuggestsInferredOptions() {
    FileReport report =
        auditCsv(
            HEADER + "1,\"a\"\"b\",1,\n", createAuditOptions(Map.of("HEADER", "true")), ORDERS);
    assertThat(listFindings(report)).containsExactly("malformed_record @1 x1");
    assertThat(report.readOptions()).containsEntry("escape", "\"");
    assertThat(listFindings(auditCsv(HEADER + ROW, createAuditOptions(Map.of()), ORDERS)))
        .containsExactly("header_mismatch @0 x1");
    AuditOptions options = createAuditOptions(Map.of("delimiter", "§§", "nullValue", "NA"));
    assertThat(listFindings(auditCsv("1§§§§NA§§NA\nNA§§§§§§\n", options, ORDERS)))
        .containsExactly("null_in_required order_id @1 x1");
  }

  @Test
  void decodesOnlyTheSpecifiedCharset() {
    String text = "1,Köln,,\n";
    assertThat(listFindings(auditCsv(text.getBytes(ISO_8859_1), FULL, ORDERS)))
        .containsExactly("invalid_utf8 @0 x1");
    assertThat(auditInCharset(text.getBytes(ISO_8859_1), "ISO-8859-1", "false")).isEmpty();
    assertThat(auditInCharset(text.getBytes(ISO_8859_1), "US-ASCII", "false"))
        .containsExactly("invalid_utf8");
    assertThat(listFindings(auditCsv(text.getBytes(UTF_16LE), FULL, ORDERS)))
        .containsExactly("invalid_utf8 @0 x1");
    assertThat(auditCsv(ROW.getBytes(UTF_16LE), FULL, ORDERS).findings())
        .singleElement()
        .satisfies(finding -> assertThat(finding.hint()).contains("encoding=UTF-16LE"));
    assertThat(auditInCharset(text.getBytes(UTF_16), "UTF-16", "true")).isEmpty();
    assertThat(auditInCharset(text.getBytes(UTF_16), "UTF-16", "false"))
        .containsExactly("malformed_record");
  }

  @Test
  void rejectsUnimplementedAndInvalidOptions() {
    Map.of(
            "maxCharsPerColumn",
            "1",
            "heder",
            "true",
            "header",
            "yes",
            "dateFormat",
            "YYYY",
            "sep",
            "")
        .forEach((name, value) ->
            assertThatIllegalArgumentException()
                .isThrownBy(() -> ReaderOptions.parseOptions(Map.of(name, value)))
                .withMessageContaining(name));
  }

  @Test
  void parsesCompressedFiles() throws IOException {
    byte[] file =
        TextFileValidatorTest.compressText("gz", (HEADER + MANY_ROWS + "x\n").getBytes(UTF_8));
    assertThat(listFindings(AuditTestUtils.runAudit("a.csv.gz", file, FULL, ORDERS)))
        .containsExactly("field_count @20001 x1");
  }

  @Test
  void stopsAtTheRecordLimitAfterAnUnclosedQuote() {
    byte[] file = new byte[LineBuffer.MAX_RECORD_BYTES + 100];
    Arrays.fill(file, (byte) '\n');
    file[0] = '"';
    FileReport report =
        auditCsv(file, createAuditOptions(Map.of("multiLine", "true")), Expected.NOTHING);
    assertThat(listFindings(report)).containsExactly("malformed_record @0 x1");
  }

  @Test
  void mergesRangesAtAnyOffsetIntoTheResultOfTheFile() {
    String text = "\uFEFFSales report\r\n" + (HEADER + MANY_ROWS).replace("\n", "\r\n");
    FileReport fullFileReport = auditCsv(text, FULL, ORDERS);
    for (int offset = 1; offset < 100; offset += 3) {
      FileReport mergedReport =
          auditCsv(text, FULL.withRange(0, offset), ORDERS)
              .merge(auditCsv(text, FULL.withRange(offset, 300_000 + offset), ORDERS))
              .merge(auditCsv(text, FULL.withRange(300_000 + offset, Long.MAX_VALUE), ORDERS));
      assertThat(mergedReport).isEqualTo(fullFileReport);
    }
    assertThat(auditCsv(text + "x", FULL.withRange(0, 300_000), ORDERS).findings()).isEmpty();
    assertThat(auditCsv(text + "x", FULL.withRange(300_000, Long.MAX_VALUE), ORDERS).status())
        .isEqualTo(FileReport.Status.UNCHECKED);
  }

  @Test
  void returnsReportForEveryMutation() {
    Random random = new Random(41);
    byte[] original =
        ("Report\n" + HEADER + ROW + "2,\"a\n\"\"b\",\"1,000.5\",\n" + ROW).getBytes(UTF_8);
    byte[] replacements = ",;\t\"\\\r\n\0 #-.1/\377".getBytes(ISO_8859_1);
    Set<Code> codes = EnumSet.noneOf(Code.class);
    for (int i = 0; i < 1500; i++) {
      byte[] file =
          Arrays.copyOf(original, original.length - random.nextInt(3) * random.nextInt(40));
      for (int editIndex = random.nextInt(4); editIndex >= 0; editIndex--) {
        file[random.nextInt(file.length)] = replacements[random.nextInt(replacements.length)];
      }
      auditCsv(file, FULL, i % 2 == 0 ? ORDERS : Expected.NOTHING)
          .findings()
          .forEach(finding -> codes.add(finding.code()));
    }
    assertThat(codes)
        .contains(Code.MALFORMED_RECORD, Code.FIELD_COUNT, Code.HEADER_MISMATCH, Code.INVALID_VALUE)
        .doesNotContain(Code.INTERNAL_ERROR, Code.LIMIT_EXCEEDED);
  }

  private static List<String> auditInCharset(byte[] file, String charset, String multiLine) {
    AuditOptions options = createAuditOptions(Map.of("encoding", charset, "multiLine", multiLine));
    return listFindings(auditCsv(file, options, ORDERS));
  }

  private static AuditOptions createAuditOptions(Map<String, String> options) {
    return FULL.withReaderOptions(ReaderOptions.parseOptions(options));
  }

  private static FileReport auditCsv(String text, AuditOptions options, Expected expected) {
    return auditCsv(text.getBytes(UTF_8), options, expected);
  }

  private static FileReport auditCsv(byte[] file, AuditOptions options, Expected expected) {
    return AuditTestUtils.runAudit("a.csv", file, options, expected);
  }
}
