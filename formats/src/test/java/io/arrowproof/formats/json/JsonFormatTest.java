package io.arrowproof.formats.json;

import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.AuditOptions;
import io.arrowproof.formats.AuditTestUtils;
import io.arrowproof.formats.Expected;
import io.arrowproof.formats.FileReport;
import io.arrowproof.formats.schema.ReaderOptions;
import io.arrowproof.formats.schema.SchemaField;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the parameters, an apostrophe represents a quote and a tilde for a line break. */
class JsonFormatTest {
  private static final AuditOptions FULL = AuditOptions.at(Level.FULL);
  private static final SchemaField ITEM =
      SchemaField.ofStruct(
          "",
          List.of(
              SchemaField.of("sku", ColumnType.ofVarchar(4)).withRequired(true),
              SchemaField.of("price", ColumnType.ofDecimal(5, 2))));
  private static final Expected ORDERS =
      Expected.loadableInto(
          List.of(
              SchemaField.of("id", ColumnType.ofInteger(8)).withRequired(true),
              SchemaField.of("note", ColumnType.STRING),
              SchemaField.of("is_paid", ColumnType.BOOLEAN),
              SchemaField.of("created_at", ColumnType.ofTimestamp(TimeUnit.MICROSECONDS)),
              SchemaField.ofList("items", ITEM),
              SchemaField.ofMap(
                  "scores",
                  SchemaField.of("", ColumnType.STRING),
                  SchemaField.of("", ColumnType.ofFloat(32)))));
  private static final String RECORD =
      "{\"id\":12,\"note\":\"a\\n\\u00e9\\ud83d\\ude00\", \"is_paid\": false,"
          + "\"created_at\":\"2026-01-31T10:00:00.5+01:00\",\"x\":{\"a\":[null,true],\"b\":{}},"
          + "\"items\":[{\"sku\":\"abcd\",\"price\":999.90},{\"price\":-1,\"sku\":\"\"}],"
          + "\"scores\":{\"a\":1.5e-7,\"b\":0},\"y\":1}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'id':1}~~{'id':2,'note':{'a':1},'scores':{'a':NaN}}~ | multiLine=false",
        "\uFEFF[{'id':1},{'id':2,'created_at':1700000000}] | multiLine=false",
        "[~{'id':1},~{'id':2}~]~ | multiLine=true",
        "[{'id':1},~{'id':2}] | multiLine=true",
        "\uFEFF{~  'id': 1,~  'items': [~    {'sku': 'a'}~  ]~} | multiLine=true",
        "{'id':1,'created_at':'1/31/2026 3:05 PM'} | timestampFormat=M/d/yyyy h:mm[:ss] a"
      })
  void infersOptionsWithWhichTheFileIsValid(String text, String expectedOption) {
    FileReport report = auditJson(toJson(text), FULL, ORDERS);
    assertThat(report.findings()).isEmpty();
    assertThat(report.rowCount()).isEqualTo(toJson(text).lines().count());
    assertThat(report.readOptions()).asString().contains(expectedOption);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'id':1}~{'id':2,'note':'a | malformed_record @1 x1",
        "{'id':1,'note':'a~{'id':2}~{'id':3} | malformed_record @0 x1",
        "{'id':1}{'id':2} | malformed_record @0 x1",
        "[~{'id':1},~{'id':2} | malformed_record @2 x1",
        "{~'id':1~}~{~'id':2~} | malformed_record @3 x1",
        "[{'id':1},null] | malformed_record @0 x1",
        "<html>~</html> | malformed_record @0 x1",
        "{'id':1,'id':2} | duplicate_json_key id @0 x1",
        "{'id':1,'scores':{'a':1,'\\u0061':2}} | duplicate_json_key scores.key @0 x1",
        "{'id':1,'note':[{'a':1,'a':2}]} | duplicate_json_key note @0 x1",
        "{'id':1,'Note':'a'} | header_mismatch note @0 x1",
        "{'id':1,'items':[{'sku':'a','cost':1}]} | header_mismatch items.element.price",
        "{'id':1}~{}~{'id':null} | null_in_required id @1 x2",
        "[~{'id':1},~{'id':1,'items':[{}]}] | null_in_required items.element.sku @2 x1",
        "{'id':127}~{'id':128}~{'id':'1'}~{'id':1.0} | invalid_value id @1 x3",
        "{'id':1,'created_at':1700000000000} | invalid_value created_at @0 x1",
        "{'id':1,'note':'\\ud83d'} | invalid_value note @0 x1",
        "{'id':1,'items':{'sku':'a'}} | invalid_value items @0 x1",
        "{'id':1,'scores':{'a':1e39}} | invalid_value scores.value @0 x1"
      })
  void reportsTheCodeColumnFirstLineAndCount(String text, String expectedFinding) {
    assertThat(listFindings(auditJson(toJson(text), FULL, ORDERS)))
        .containsExactly(expectedFinding);
  }

  @Test
  void appliesStringConstraintsToEscapesAtStrict() {
    String text = toJson("{'s':'Z\\u00c3\\u00bcrich'}~{'t':['\\u0000']}");
    assertThat(auditJson(text, FULL, Expected.NOTHING).findings()).isEmpty();
    assertThat(listFindings(auditJson(text, AuditOptions.at(Level.STRICT), Expected.NOTHING)))
        .containsExactly("double_encoded_utf8 s @0 x1", "nul_character t @1 x1");
  }

  @Test
  void reportsDeepNestingWithoutOverflowingTheStack() {
    assertThat(listFindings(auditJson("{\"a\":" + "[".repeat(100_000), FULL, Expected.NOTHING)))
        .containsExactly("malformed_record @0 x1");
  }

  /** multiLine=true uses only Jackson, and multiLine=false tries the fast path first. */
  @Test
  void fastPathAgreesWithJacksonOnMutatedRecords() {
    Random random = new Random(42);
    String replacements = "{}[]:,\"\\ \t0129-+.eEabDnu\0";
    int validCount = 0;
    for (int i = 0; i < 6000; i++) {
      StringBuilder text = new StringBuilder(RECORD);
      for (int editIndex = random.nextInt(2); editIndex >= 0; editIndex--) {
        int index = random.nextInt(text.length());
        char character = replacements.charAt(random.nextInt(replacements.length()));
        text.replace(
            index, index + random.nextInt(2), random.nextInt(4) == 0 ? "" : "" + character);
      }
      Expected expected = i % 3 == 0 ? Expected.NOTHING : ORDERS;
      List<Finding> findings =
          auditJson(text.toString(), createMultiLineOptions(false), expected).findings();
      assertThat(findings)
          .as("%s", text)
          .isEqualTo(auditJson(text.toString(), createMultiLineOptions(true), expected).findings())
          .noneMatch(finding -> finding.code() == Code.INTERNAL_ERROR);
      validCount += findings.isEmpty() ? 1 : 0;
    }
    assertThat(validCount).isBetween(500, 5000);
  }

  private static AuditOptions createMultiLineOptions(boolean isMultiLine) {
    return FULL.withReaderOptions(
        ReaderOptions.parseOptions(Map.of("multiLine", String.valueOf(isMultiLine))));
  }

  private static String toJson(String text) {
    return text.replace('\'', '"').replace('~', '\n');
  }

  private static FileReport auditJson(String text, AuditOptions options, Expected expected) {
    return AuditTestUtils.runAudit("a.json", text.getBytes(UTF_8), options, expected);
  }
}
