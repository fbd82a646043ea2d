package io.arrowproof.formats;

import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.parquet.ParquetTestFiles;
import io.arrowproof.formats.schema.SchemaField;
import io.arrowproof.formats.schema.SparkReadOption;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ColumnResolutionTest {
  private static final SchemaField DEBIT = createIntField("debit", 1);
  private static final SchemaField CREDIT = createIntField("credit", 2);

  private static SchemaField createIntField(String name, int id) {
    return SchemaField.of(name, ColumnType.ofInteger(32))
        .withId(id)
        .withHistoricalNames(List.of(name));
  }

  private static SchemaField addNameMapping(SchemaField field) {
    return field.withAliases(List.of(field.name()));
  }

  private static List<String> auditParquetSchema(String fields, Expected expected) {
    return listFindings(
        ParquetTestFiles.writeParquet(fields, 1, (group, row) -> {}), MINIMAL, expected);
  }

  private static Expected createStoredExpectation(SchemaField... columns) {
    return Expected.storedAs(List.of(columns));
  }

  @Test
  void bindsParquetByPositionWithoutIdsOrMapping() {
    String reordered = "optional int32 credit; optional int32 debit;";

    assertThat(
            auditParquetSchema(
                "optional int32 debit; optional int32 credit;",
                createStoredExpectation(DEBIT, CREDIT)))
        .isEmpty();
    assertThat(auditParquetSchema(reordered, createStoredExpectation(DEBIT, CREDIT)))
        .containsExactly("schema_mismatch debit", "schema_mismatch credit");
    assertThat(
            auditParquetSchema(
                reordered, createStoredExpectation(addNameMapping(DEBIT), addNameMapping(CREDIT))))
        .isEmpty();
    assertThat(auditParquetSchema(reordered, createStoredExpectation(DEBIT, CREDIT).asImport()))
        .isEmpty();
  }

  @Test
  void reportsStructFieldsThatPositionalBindingDoesNotRead() {
    SchemaField struct = SchemaField.ofStruct("s", List.of(CREDIT)).withId(1);

    assertThat(
            auditParquetSchema(
                "optional group s { optional int32 credit; }", createStoredExpectation(struct)))
        .containsExactly("schema_mismatch s.credit");
  }

  @Test
  void bindsAvroByExactNameWithoutIdsOrMapping() {
    byte[] file =
        OrcAvroTestFiles.writeAvro(
            "{'name':'credit','type':'int'},{'name':'DEBIT','type':'int'}",
            "null",
            0,
            (out, row) -> {});

    assertThat(listFindings(file, MINIMAL, createStoredExpectation(DEBIT, CREDIT)))
        .containsExactly("schema_mismatch debit");
  }

  @Test
  void reportsColumnThatNameMappingOmitsOrMatchesTwice() {
    String fields = "optional int32 debit; optional int32 credit;";

    assertThat(auditParquetSchema(fields, createStoredExpectation(addNameMapping(DEBIT), CREDIT)))
        .containsExactly("schema_mismatch credit");
    assertThat(
            auditParquetSchema(
                fields, createStoredExpectation(DEBIT.withAliases(List.of("debit", "credit")))))
        .containsExactly("schema_mismatch debit");
  }

  @Test
  void reportsColumnWithoutIdInFileThatHasIds() {
    assertThat(
            auditParquetSchema(
                "optional int32 debit = 1; optional int32 credit;",
                createStoredExpectation(addNameMapping(DEBIT), addNameMapping(CREDIT))))
        .containsExactly("schema_mismatch credit");
    Expected list = createStoredExpectation(SchemaField.ofList("a", CREDIT).withId(1));
    String template =
        "optional group a (LIST) = 1 { repeated group list { optional int32 element%s; } }";
    assertThat(auditParquetSchema(template.formatted(" = 2"), list)).isEmpty();
    assertThat(auditParquetSchema(template.formatted(""), list))
        .containsExactly("schema_mismatch a.element");
  }

  @Test
  void reportsIdsThatContradictNamesUnlessColumnsWereRenamed() {
    String swapped = "optional int32 credit = 1; optional int32 debit = 2;";
    List<String> bothNames = List.of("credit", "debit");
    Expected renamed =
        createStoredExpectation(
            DEBIT.withHistoricalNames(bothNames), CREDIT.withHistoricalNames(bothNames));

    assertThat(auditParquetSchema(swapped, createStoredExpectation(DEBIT, CREDIT)))
        .containsExactly("schema_mismatch debit", "schema_mismatch credit");
    assertThat(auditParquetSchema(swapped, renamed)).isEmpty();
    assertThat(auditParquetSchema(swapped, renamed.asImport())).hasSize(2);
  }

  @Test
  void acceptsReusedNameInStoredFileButNotInImport() {
    for (String fields :
        List.of(
            "optional int32 credit = 1;", "optional int32 debit = 1; optional int32 credit = 7;")) {
      assertThat(auditParquetSchema(fields, createStoredExpectation(DEBIT, CREDIT))).isEmpty();
      assertThat(auditParquetSchema(fields, createStoredExpectation(DEBIT, CREDIT).asImport()))
          .hasSize(1);
    }
  }

  @Test
  void importAcceptsNameThatIcebergSanitized() {
    assertThat(
            auditParquetSchema(
                "optional int32 _1st_x2Dday = 1;",
                createStoredExpectation(createIntField("1st-day", 1)).asImport()))
        .isEmpty();
  }

  @Test
  void reportsNamesThatDifferOnlyInCaseUnlessSparkIsCaseSensitive() {
    List<SchemaField> columns = List.of(DEBIT.withId(null));
    String duplicate = "optional int32 debit; optional int32 DEBIT;";
    String extraDuplicate =
        "optional int32 debit; optional group g { optional int32 x; optional int32 X; }";

    assertThat(auditParquetSchema(duplicate, Expected.loadableInto(columns)))
        .containsExactly("schema_mismatch debit");
    assertThat(auditParquetSchema(duplicate, Expected.storedAs(columns)))
        .containsExactly("schema_mismatch debit");
    assertThat(
            auditParquetSchema(
                duplicate,
                Expected.loadableInto(columns)
                    .withSparkOptions(Set.of(SparkReadOption.CASE_SENSITIVE))))
        .isEmpty();
    assertThat(auditParquetSchema(extraDuplicate, Expected.loadableInto(columns)))
        .containsExactly("schema_mismatch g.x");
    assertThat(auditParquetSchema(extraDuplicate, Expected.storedAs(columns))).isEmpty();
  }

  @Test
  void doesNotAcceptParquetTypesThatSparkCannotLoad() throws IOException {
    Expected table = Expected.loadableInto(List.of(DEBIT.withId(null)));

    assertThat(
            auditParquetSchema(
                "optional int32 debit; optional int64 at (TIMESTAMP(NANOS,true));", table))
        .containsExactly("schema_mismatch at");
    byte[] intervalFile =
        ParquetTestFiles.editFooter(
            ParquetTestFiles.writeParquet(
                "optional fixed_len_byte_array(12) debit (INTERVAL);", 1, (group, row) -> {}),
            footer -> footer.schema.get(1).unsetLogicalType());
    assertThat(listFindings(intervalFile, MINIMAL, table)).containsExactly("unsupported debit");
  }

  @Test
  void distinguishesDottedNameFromNestedField() {
    byte[] file =
        ParquetTestFiles.writeParquet(
            "optional int32 a.b; optional group a { optional int32 b; }",
            1,
            (group, row) -> group.addGroup("a"));
    SchemaField requiredField = SchemaField.of("b", ColumnType.ofInteger(32)).withRequired(true);
    Expected expected =
        Expected.loadableInto(
            List.of(
                requiredField.withName("a.b"), SchemaField.ofStruct("a", List.of(requiredField))));
    AuditOptions options = AuditOptions.at(FULL).withIgnored(Ignored.parse("null_in_required:a"));

    assertThat(listFindings(AuditTestUtils.runAudit("", file, options, expected)))
        .containsExactly("null_in_required `a.b` @0 x1");
  }
}
