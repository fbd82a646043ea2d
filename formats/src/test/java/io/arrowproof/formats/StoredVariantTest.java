package io.arrowproof.formats;

import static io.arrowproof.engine.Level.DEFAULT;
import static io.arrowproof.engine.Level.FULL;
import static io.arrowproof.engine.Level.STRICT;
import static io.arrowproof.formats.AuditTestUtils.listFindings;
import static io.arrowproof.formats.OrcAvroTestFiles.editOrcFooter;
import static io.arrowproof.formats.OrcAvroTestFiles.writeAvro;
import static io.arrowproof.formats.OrcAvroTestFiles.writeOrc;
import static io.arrowproof.formats.parquet.ParquetTestFiles.writeParquet;
import static io.arrowproof.formats.parquet.RawParquetFiles.parseHex;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.schema.SchemaField;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.orc.CompressionKind;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredVariantTest {
  private static final String EMPTY_METADATA = "01 00 00";
  private static final String METADATA_A_B = "01 02 00 01 02 61 62";
  private static final String INT8 = "0c 07";
  private static final String OBJECT_A = "02 01 00 00 01 00";
  private static final String OBJECT_B = "02 01 01 00 01 00";

  /** The metadata and value of rows 0 to 4: valid, valid, Latin-1, field id out of range, null. */
  private static final String[][] ROWS = {
    {EMPTY_METADATA, INT8},
    {METADATA_A_B, OBJECT_B},
    {EMPTY_METADATA, "05 e9"},
    {EMPTY_METADATA, OBJECT_B},
    {EMPTY_METADATA, null}
  };

  private static final Expected VARIANT_TABLE =
      Expected.storedAs(List.of(SchemaField.of("v", ColumnType.VARIANT)));

  private static final String SHREDDED_SCHEMA =
      """
      optional group v (VARIANT(1)) { optional binary value; required binary metadata;
        optional group typed_value { required group a { optional binary value;
          optional group typed_value (LIST) { repeated group list {
            required group element { optional binary value; optional int32 typed_value; } } } } } }
      """;

  private static Binary toBinary(String hex) {
    return Binary.fromConstantByteArray(parseHex(hex));
  }

  /** Writes {@link #ROWS} in a group {@code v}, whose annotation is {@code annotation}. */
  private static byte[] writeUnshreddedFile(String annotation, Map<String, String> metadata) {
    return writeParquet(
        "optional group v " + annotation + " { optional binary value; required binary metadata; }",
        ROWS.length,
        options -> options.withExtraMetaData(metadata),
        (group, row) -> {
          Group variant = group.addGroup("v").append("metadata", toBinary(ROWS[row][0]));
          if (ROWS[row][1] != null) {
            variant.add("value", toBinary(ROWS[row][1]));
          }
        });
  }

  private static void assertFindingsOfRows(List<String> findings, int copyCount) {
    assertThat(findings)
        .containsExactlyInAnyOrder(
            "invalid_utf8 v @2 x" + copyCount, "invalid_variant v @3 x" + 2 * copyCount);
  }

  @Test
  void validatesParquetVariantDeclaredByAnnotationSparkSchemaOrTable() {
    String sparkSchema =
        "{'type':'struct','fields':[{'name':'v','type':'variant'}]}".replace('\'', '"');
    byte[] annotatedFile = writeUnshreddedFile("(VARIANT(1))", Map.of());
    byte[] structFile = writeUnshreddedFile("", Map.of());
    assertFindingsOfRows(listFindings(annotatedFile, FULL), 1);
    assertFindingsOfRows(
        listFindings(
            writeUnshreddedFile(
                "", Map.of("org.apache.spark.sql.parquet.row.metadata", sparkSchema)),
            FULL),
        1);
    assertFindingsOfRows(listFindings(structFile, FULL, VARIANT_TABLE), 1);
    assertThat(listFindings(structFile, FULL)).isEmpty();
    assertThat(listFindings(annotatedFile, DEFAULT)).isEmpty();
    assertThat(FileAudit.audit(annotatedFile, FULL).findings())
        .noneMatch(finding -> finding.hint().contains("repair_utf8"));
  }

  @Test
  void validatesOrcVariant() throws IOException {
    byte[] file =
        writeOrc(
            "struct<v:struct<metadata:binary,value:binary>>",
            CompressionKind.NONE,
            ROWS.length,
            columns -> {
              for (int fieldIndex = 0; fieldIndex < 2; fieldIndex++) {
                BytesColumnVector vector =
                    (BytesColumnVector) ((StructColumnVector) columns[0]).fields[fieldIndex];
                vector.noNulls = false;
                for (int row = 0; row < ROWS.length; row++) {
                  vector.isNull[row] = ROWS[row][fieldIndex] == null;
                  vector.setVal(row, parseHex(vector.isNull[row] ? "" : ROWS[row][fieldIndex]));
                }
              }
            });
    byte[] annotatedFile =
        editOrcFooter(
            file,
            (footer, postscript) ->
                footer
                    .getTypesBuilder(1)
                    .addAttributesBuilder()
                    .setKey("iceberg.struct-type")
                    .setValue("VARIANT"));
    assertFindingsOfRows(listFindings(annotatedFile, FULL), 2);
    assertFindingsOfRows(listFindings(file, FULL, VARIANT_TABLE), 2);
    assertThat(listFindings(file, FULL)).isEmpty();
  }

  private static String createAvroField(String fields) {
    return "{'name':'v','type':{'type':'record','name':'V','logicalType':'variant','fields':[{'name':'metadata','type':'bytes'},"
        + fields
        + "]}}";
  }

  @Test
  void validatesAvroVariant() {
    byte[] file =
        writeAvro(
            createAvroField("{'name':'value','type':['null','bytes']}"),
            "null",
            ROWS.length,
            (encoder, row) -> {
              encoder.writeBytes(parseHex(ROWS[row][0]));
              encoder.writeIndex(ROWS[row][1] == null ? 0 : 1);
              if (ROWS[row][1] != null) {
                encoder.writeBytes(parseHex(ROWS[row][1]));
              }
            });
    assertFindingsOfRows(listFindings(file, FULL), 1);
  }

  @Test
  void reportsShreddedAvroVariantAsUnchecked() {
    byte[] file =
        writeAvro(
            createAvroField("{'name':'typed_value','type':'int'}"),
            "null",
            0,
            (encoder, row) -> {});
    assertThat(listFindings(file, FULL)).containsExactly("unsupported v");
  }

  /**
   * Writes valid rows of every kind in several pages and row groups. Row 4000 is {"a": [1, 7]},
   * edited by {@code editor}.
   */
  static byte[] writeShreddedFile(int rowCount, boolean useDictionary, Consumer<Group> editor) {
    return writeParquet(
        SHREDDED_SCHEMA,
        rowCount,
        options ->
            options
                .withDictionaryEncoding(useDictionary)
                .withPageRowCountLimit(2500)
                .withRowGroupRowCountLimit(3000),
        (group, row) -> {
          if (row % 4 == 1) {
            return;
          }
          Group variant = group.addGroup("v");
          if (row % 4 == 2) {
            variant.append("metadata", toBinary(EMPTY_METADATA)).append("value", toBinary(INT8));
            return;
          }
          Group field = variant.addGroup("typed_value").addGroup("a");
          if (row % 4 == 3) {
            variant.append("value", toBinary(OBJECT_B));
            field.append("value", toBinary(OBJECT_A));
          } else {
            Group list = field.addGroup("typed_value");
            list.addGroup(0).addGroup(0).append("typed_value", 1);
            list.addGroup(0).addGroup(0).append("value", toBinary(INT8));
          }
          if (row == 4000) {
            editor.accept(variant);
          }
          if (variant.getFieldRepetitionCount("metadata") == 0) {
            variant.append("metadata", toBinary(METADATA_A_B));
          }
        });
  }

  private static Group getField(Group variant) {
    return variant.getGroup("typed_value", 0).getGroup("a", 0);
  }

  private static Group addElement(Group variant) {
    return getField(variant).getGroup("typed_value", 0).addGroup(0).addGroup(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void reportsEachShreddingViolationInItsRow(boolean useDictionary) {
    assertThat(listFindings(writeShreddedFile(4100, useDictionary, variant -> {}), STRICT))
        .isEmpty();
    Map<String, Consumer<Group>> violations =
        Map.of(
            "shredded field also in value", variant -> variant.append("value", toBinary(OBJECT_A)),
            "non-object beside shredded fields", variant -> variant.append("value", toBinary(INT8)),
            "value beside array", variant -> getField(variant).append("value", toBinary(INT8)),
            "missing element", StoredVariantTest::addElement,
            "element with both fields",
                variant ->
                    addElement(variant).append("value", toBinary(INT8)).append("typed_value", 1),
            "unknown primitive type",
                variant -> addElement(variant).append("value", toBinary("fc")),
            "name not in metadata", variant -> variant.append("metadata", toBinary(EMPTY_METADATA)),
            "metadata version", variant -> variant.append("metadata", toBinary("02 00 00")),
            "two leaves of one row",
                variant -> {
                  addElement(variant);
                  variant.append("value", toBinary(INT8));
                });
    violations.forEach((description, editor) ->
        assertThat(listFindings(writeShreddedFile(4100, useDictionary, editor), FULL))
            .as(description)
            .containsExactly("invalid_variant v @4000 x1"));
  }

  @Test
  void reportsObjectThatIsNotShredded() {
    byte[] file =
        writeParquet(
            SHREDDED_SCHEMA,
            1,
            (group, row) ->
                group
                    .addGroup("v")
                    .append("metadata", toBinary(METADATA_A_B))
                    .append("value", toBinary(OBJECT_A)));
    assertThat(listFindings(file, FULL)).containsExactly("invalid_variant v @0 x1");
  }

  @Test
  void pairsMetadataAndValueInsideList() {
    byte[] file =
        writeParquet(
            "repeated group v (VARIANT(1)) { required binary metadata; required binary value; }",
            4,
            (group, row) -> {
              for (int i = 0; i < row; i++) {
                group
                    .addGroup("v")
                    .append("metadata", toBinary(i == 0 || i == 2 ? EMPTY_METADATA : METADATA_A_B))
                    .append("value", toBinary(i == 0 ? INT8 : OBJECT_B));
              }
            });
    assertThat(listFindings(file, FULL)).containsExactly("invalid_variant v.element @3 x1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "required binary value;",
        "required binary metadata;",
        "required binary metadata; optional int32 typed_value (UINT_32);",
        "required binary metadata; optional group typed_value { required int32 a; }"
      })
  void reportsInvalidParquetLayout(String fields) {
    byte[] file = writeParquet("optional group v { " + fields + " }", 1, (group, row) -> {});
    assertThat(listFindings(file, FULL, VARIANT_TABLE)).containsExactly("invalid_variant v");
  }
}
