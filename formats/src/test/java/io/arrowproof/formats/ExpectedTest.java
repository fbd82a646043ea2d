package io.arrowproof.formats;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.MINIMAL;
import static io.arrowproof.engine.checks.ColumnType.STRING;
import static io.arrowproof.engine.checks.ColumnType.ofDecimal;
import static io.arrowproof.engine.checks.ColumnType.ofInteger;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.parquet.ParquetTestFiles;
import io.arrowproof.formats.schema.Format;
import io.arrowproof.formats.schema.Literal;
import io.arrowproof.formats.schema.ManifestColumnMetrics;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.orc.CompressionKind;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExpectedTest {
  private static final long[] IDS = {1, 40_000};
  private static final long[] CENTS = {150, 123_456};
  private static final SchemaField ID =
      SchemaField.of("id", ofInteger(64)).withId(1).withAliases(List.of("id"));
  private static final SchemaField NAME =
      SchemaField.of("name", STRING).withId(2).withAliases(List.of("name", "Name"));
  private static final SchemaField PRICE =
      SchemaField.of("price", ofDecimal(9, 2)).withId(3).withAliases(List.of("price"));

  /** Writes the rows (1, "abc", 1.50) and (40000, null, 1234.56) twice, without field ids. */
  private static byte[] createFile(Format format) {
    return switch (format) {
      case PARQUET ->
          ParquetTestFiles.writeParquet(
              "required int64 id; optional binary Name (STRING); required int32 price (DECIMAL(9,2));",
              4,
              (group, row) -> {
                group.append("id", IDS[row % 2]).append("price", (int) CENTS[row % 2]);
                if (row % 2 == 0) {
                  group.add("Name", "abc");
                }
              });
      case ORC ->
          OrcAvroTestFiles.writeOrc(
              "struct<id:bigint,Name:string,price:decimal(9,2)>",
              CompressionKind.NONE,
              2,
              columns -> {
                for (int row = 0; row < 2; row++) {
                  ((LongColumnVector) columns[0]).vector[row] = IDS[row];
                  ((DecimalColumnVector) columns[2]).set(row, HiveDecimal.create(CENTS[row], 2));
                }
                ((BytesColumnVector) columns[1]).setVal(0, "abc".getBytes(UTF_8));
                columns[1].noNulls = false;
                columns[1].isNull[1] = true;
              });
      default ->
          OrcAvroTestFiles.writeAvro(
              """
              {'name':'id','type':'long'},{'name':'Name','type':['string','null']},
              {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}}
              """,
              "null",
              4,
              (out, row) -> {
                out.writeLong(IDS[row % 2]);
                out.writeIndex(row % 2);
                if (row % 2 == 0) {
                  out.writeString("abc");
                }
                out.writeBytes(BigInteger.valueOf(CENTS[row % 2]).toByteArray());
              });
    };
  }

  private static Expected createExpectedWithMetrics(int fieldId, ManifestColumnMetrics metrics) {
    return Expected.storedAs(List.of(ID, NAME, PRICE)).withMetrics(Map.of(fieldId, metrics));
  }

  private static Literal createStringLiteral(String value) {
    return Literal.of(value.getBytes(UTF_8));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void acceptsWideningReorderingCaseChangesAndSuppliedColumns(Format format) {
    List<SchemaField> table =
        List.of(
            SchemaField.of("PRICE", ofDecimal(7, 3)).withRequired(true),
            SchemaField.of("day", ColumnType.DATE).withRequired(true).withSuppliedExternally(true),
            SchemaField.of("note", STRING),
            SchemaField.of("id", ofInteger(32)));
    assertThat(listFindings(createFile(format), FULL, Expected.loadableInto(table))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void reportsRowsThatViolateTableTypes(Format format) {
    List<SchemaField> table =
        List.of(
            SchemaField.of("id", ofInteger(16)),
            SchemaField.of("name", ColumnType.ofVarchar(2)).withRequired(true),
            SchemaField.of("price", ofDecimal(6, 3)));
    assertThat(listFindings(createFile(format), FULL, Expected.loadableInto(table)))
        .containsExactlyInAnyOrder(
            "integer_out_of_range id @1 x2",
            "null_in_required Name @1 x2",
            "schema_mismatch Name @0 x2",
            "decimal_precision price @1 x2");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void reportsMissingAndConflictingColumnsAtMinimal(Format format) {
    List<SchemaField> table =
        List.of(
            SchemaField.of("id", ofInteger(32)),
            SchemaField.of("name", ofInteger(32)),
            SchemaField.of("day", ColumnType.DATE).withRequired(true));
    assertThat(listFindings(createFile(format), MINIMAL, Expected.storedAs(table)))
        .containsExactlyInAnyOrder(
            "schema_mismatch id", "schema_mismatch name", "schema_mismatch day");
    assertThat(
            listFindings(
                createFile(format),
                MINIMAL,
                Expected.loadableInto(List.of(SchemaField.of("x", STRING)))))
        .containsExactly("schema_mismatch");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void validatesFileAgainstManifest(Format format) {
    byte[] file = createFile(format);
    Literal minPrice = Literal.of(new BigDecimal("1.50"));
    Expected matching =
        createExpectedWithMetrics(
                3, ManifestColumnMetrics.of(0L, minPrice, Literal.of(new BigDecimal("1234.56"))))
            .withLength(file.length)
            .withRowCount(4);
    assertThat(listFindings(file, FULL, matching)).isEmpty();
    assertThat(listFindings(file, DEFAULT, matching)).isEmpty();
    assertThat(listFindings(Arrays.copyOf(file, file.length - 1), MINIMAL, matching))
        .containsExactly("file_truncated");
    assertThat(listFindings(file, MINIMAL, matching.withLength(file.length + 1)))
        .containsExactly("manifest_mismatch");
    assertThat(listFindings(file, MINIMAL, matching.withLength(9)))
        .containsExactly("manifest_mismatch");
    assertThat(listFindings(file, DEFAULT, matching.withRowCount(5)))
        .containsExactly("manifest_mismatch");
    assertThat(
            listFindings(
                file,
                FULL,
                createExpectedWithMetrics(
                    3,
                    ManifestColumnMetrics.of(0L, minPrice, Literal.of(new BigDecimal("1234.55"))))))
        .containsExactly("statistics_mismatch price @1 x2");
    assertThat(
            listFindings(
                file,
                DEFAULT,
                createExpectedWithMetrics(
                    2,
                    ManifestColumnMetrics.of(
                        2L, createStringLiteral("z"), createStringLiteral("a")))))
        .containsExactly("statistics_mismatch name");
    assertThat(
            listFindings(
                file,
                FULL,
                createExpectedWithMetrics(
                    2,
                    ManifestColumnMetrics.of(
                        0L, createStringLiteral("ab"), createStringLiteral("ac")))))
        .containsExactly("manifest_mismatch name");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void reportsRowsThatDifferFromPartitionValue(Format format) {
    byte[] file = createFile(format);
    assertThat(
            listFindings(
                file,
                FULL,
                createExpectedWithMetrics(
                    1, ManifestColumnMetrics.NONE.withPartitionValue(Literal.of(1)))))
        .containsExactly("manifest_mismatch id @1 x2");
    assertThat(
            listFindings(
                file,
                FULL,
                createExpectedWithMetrics(
                    2, ManifestColumnMetrics.NONE.withPartitionValue(createStringLiteral("abc")))))
        .containsExactly("manifest_mismatch name @1 x2");
    assertThat(
            listFindings(
                file,
                FULL,
                createExpectedWithMetrics(2, ManifestColumnMetrics.NONE.withPartitionValue(null))))
        .containsExactly("manifest_mismatch name @0 x2");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void detectsNullsInRequiredColumnFromFooterNullCount(Format format) {
    assertThat(
            listFindings(
                createFile(format), DEFAULT, Expected.storedAs(List.of(NAME.withRequired(true)))))
        .containsExactly("null_in_required name x2");
  }

  @Test
  void reportsMillisecondBoundsRecordedAsMicroseconds() {
    byte[] file =
        ParquetTestFiles.writeParquet(
            "required int64 at (TIMESTAMP(MILLIS,true));", 1, (group, row) -> group.add("at", 5L));
    Expected table =
        Expected.storedAs(
            List.of(SchemaField.of("at", ColumnType.ofTimestamp(MICROSECONDS)).withId(1)));
    Expected matching =
        table.withMetrics(
            Map.of(1, ManifestColumnMetrics.of(0L, Literal.of(5000), Literal.of(5000))));
    Expected mismatching =
        table.withMetrics(Map.of(1, ManifestColumnMetrics.of(0L, Literal.of(5), Literal.of(5))));
    assertThat(listFindings(file, FULL, matching)).containsExactly("schema_mismatch at");
    assertThat(listFindings(file, DEFAULT, mismatching)).contains("statistics_mismatch at");
    assertThat(listFindings(file, FULL, mismatching)).contains("statistics_mismatch at @0 x1");
  }

  @Test
  void reportsDifferentTimeUnitOnlyIfIcebergMisreadsIt() throws IOException {
    byte[] file =
        ParquetTestFiles.writeParquet(
            "required int64 ms (TIMESTAMP(MILLIS,true)); repeated int64 ns (TIMESTAMP(NANOS,true));",
            1,
            writer -> writer.withDictionaryEncoding(false),
            (group, row) -> group.append("ms", 5L).append("ns", 5L));
    SchemaField millisField = SchemaField.of("ms", ColumnType.ofTimestamp(MICROSECONDS));
    SchemaField nanosField = SchemaField.ofList("ns", millisField);
    Expected iceberg = Expected.storedAs(List.of(millisField.withId(1), nanosField.withId(2)));
    byte[] fileWithoutStatistics =
        ParquetTestFiles.editFooter(
            file, footer -> ParquetTestFiles.getFirstChunk(footer).meta_data.unsetStatistics());
    assertThat(listFindings(file, MINIMAL, iceberg))
        .containsExactly("schema_mismatch ms", "schema_mismatch ns.element");
    assertThat(listFindings(fileWithoutStatistics, FULL, iceberg))
        .containsExactly("schema_mismatch ns.element");
    assertThat(listFindings(file, FULL, Expected.storedAs(List.of(millisField)))).isEmpty();
  }

  @Test
  void reportsTypesUnreadableByIcebergOnlyForIcebergTables() {
    byte[] file =
        ParquetTestFiles.writeParquet(
            "optional int32 id (UINT_32); optional fixed_len_byte_array(2) name;"
                + " optional int32 at (DATE);",
            1,
            (group, row) -> group.append("id", 1));
    SchemaField timestampField = SchemaField.of("at", ColumnType.ofTimestampNtz(MICROSECONDS));
    assertThat(
            listFindings(
                file,
                MINIMAL,
                Expected.storedAs(
                    List.of(ID, NAME, timestampField.withId(3).withAliases(List.of("at"))))))
        .containsExactlyInAnyOrder(
            "schema_mismatch id", "schema_mismatch name", "schema_mismatch at");
    assertThat(
            listFindings(file, FULL, Expected.storedAs(List.of(ID.withId(null), timestampField))))
        .isEmpty();
  }

  @Test
  void fieldIdsFollowRenamedAndDroppedColumns() {
    Binary invalidUtf8 = Binary.fromConstantByteArray(AuditTestUtils.LATIN_1);
    byte[] file =
        ParquetTestFiles.writeParquet(
            "required binary old (STRING) = 2; required binary id (STRING) = 9;",
            1,
            (group, row) -> group.append("old", invalidUtf8).append("id", invalidUtf8));
    assertThat(listFindings(file, FULL, Expected.storedAs(List.of(ID, NAME))))
        .containsExactly("invalid_utf8 name @0 x1");
  }

  @Test
  void acceptsNullRequiredChildOnlyUnderNullParent() {
    byte[] file =
        ParquetTestFiles.writeParquet(
            "optional group g { optional int32 v; }",
            3,
            (group, row) -> {
              if (row == 1) {
                group.addGroup("g");
              }
            });
    SchemaField parent =
        SchemaField.ofStruct("g", List.of(SchemaField.of("v", ofInteger(32)).withRequired(true)));
    assertThat(listFindings(file, FULL, Expected.loadableInto(List.of(parent))))
        .containsExactly("null_in_required g.v @1 x1");
    assertThat(listFindings(file, FULL, Expected.loadableInto(List.of(parent.withRequired(true)))))
        .containsExactlyInAnyOrder("null_in_required g.v @1 x1", "null_in_required g @0 x2");
  }
}
