package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static io.arrowproof.iceberg.audit.AuditFixtures.listDataFiles;
import static io.arrowproof.iceberg.audit.AuditFixtures.listFindings;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case corrupts one metadata field of a valid table, and expects a finding for it. */
class MetadataFieldTest {
  // Indices in the manifest lists of the tables below.
  private static final int NEW_DATA_INDEX = 0;
  private static final int OLD_DATA_INDEX = 1;
  private static final int NEW_DELETES_INDEX = 2;
  private static final int OLD_DELETES_INDEX = 3;

  private static String v2Table;
  private static String v3Table;

  @BeforeAll
  static void createTables() {
    v2Table = createTableWithDeletes(2);
    v3Table = createTableWithDeletes(3);
    assertThat(listFindings("strict", v2Table)).isEmpty();
    assertThat(listFindings("strict", v3Table)).isEmpty();
  }

  /** Two appends, an equality delete, and then a position delete or a deletion vector. */
  private static String createTableWithDeletes(int formatVersion) {
    String tableName =
        createTable(
            "id INT, p INT, s STRING, d DOUBLE, n STRUCT<x: INT>",
            "PARTITIONED BY (p) TBLPROPERTIES ('format-version' = %d, 'write.delete.mode' = 'merge-on-read')"
                .formatted(formatVersion));
    insertUngated(
        tableName,
        "(1, NULL, 'a', 1D, struct(1)), (2, 2, 'b', 2D, struct(2)), (3, 2, 'b', 2D, struct(2))");
    insertUngated(
        tableName,
        "(4, 1, 'a', 1D, struct(1)), (5, 1, NULL, double('NaN'), NULL), (6, 1, 'c', 2D, struct(3))");
    Table table = IcebergFixture.loadTable(tableName);
    DataFile dataFile =
        listDataFiles(table).stream()
            .filter(file -> file.recordCount() == 2)
            .findAny()
            .orElseThrow();
    table
        .newRowDelta()
        .addDeletes(DeleteFixtures.writeEqualityDelete(table, dataFile, "id", 2))
        .commit();
    executeSql("DELETE FROM %s WHERE id = 6", tableName);
    return tableName;
  }

  static Stream<Arguments> listManifestListCases() {
    return Stream.of(
        createCase(
            "manifest_length is 100",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "manifest_length", 100L)),
        createCase(
            "partition_spec_id 9",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "partition_spec_id", 9)),
        createCase(
            "has content POSITION_DELETES",
            editor -> editor.setManifestField(NEW_DELETES_INDEX, "content", 0)),
        createCase(
            "added_files_count is 0",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "added_files_count", 0)),
        createCase(
            "added_rows_count is 9",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "added_rows_count", 9L)),
        createCase(
            "1 entries have status DELETED",
            editor -> editor.editEntry(OLD_DATA_INDEX, entry -> entry.put("status", 2))),
        createCase(
            "min_sequence_number 4",
            editor -> editor.setManifestField(OLD_DATA_INDEX, "min_sequence_number", 4L)),
        createCase(
            "greater than the snapshot's 4",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "sequence_number", 5L)),
        createCase(
            "which added it, has 3",
            editor -> editor.setManifestField(OLD_DELETES_INDEX, "sequence_number", 1L)),
        createCase(
            "has sequence_number 7",
            editor -> editor.editEntry(OLD_DATA_INDEX, entry -> entry.put("sequence_number", 7L))),
        createCase(
            "has sequence_number null",
            editor -> editor.editEntry(NEW_DATA_INDEX, entry -> entry.put("status", 0))),
        createCase(
            "contains_null is false",
            editor -> editor.setPartitionSummary(OLD_DATA_INDEX, "contains_null", false)),
        createCase(
            "lower_bound is greater",
            editor -> editor.setPartitionSummary(NEW_DATA_INDEX, "lower_bound", serializeInt(2))),
        createCase(
            "upper_bound is less",
            editor ->
                editor.setPartitionSummary(NEW_DELETES_INDEX, "upper_bound", serializeInt(0))),
        createCase(
            "upper_bound is null",
            editor -> editor.setPartitionSummary(NEW_DATA_INDEX, "upper_bound", null)),
        createCase(
            "not a serialized int",
            editor ->
                editor.setPartitionSummary(NEW_DATA_INDEX, "upper_bound", ByteBuffer.allocate(1))),
        createCase(
            "has 0 partition summaries",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "partitions", List.of())),
        createCase(
            "total-data-files 3, but the manifest list counts 0",
            editor -> editor.editManifestList(List::clear)),
        createCase(
            "total-delete-files 2",
            editor -> editor.editManifestList(manifests -> manifests.remove(OLD_DELETES_INDEX))),
        createCase("total-records 2", editor -> editor.setSummaryValue("total-records", "2")),
        createCase(
            "schema-id 9", editor -> editor.editSnapshot(snapshot -> snapshot.put("schema-id", 9))),
        createCase(
            "2 live manifest entries",
            editor ->
                editor.editManifestList(
                    manifests -> manifests.add(manifests.get(NEW_DATA_INDEX)))));
  }

  static Stream<Arguments> listEntryCases() {
    return Stream.of(
        createCase(
            "has content EQUALITY_DELETES",
            editor -> editor.setFileField(NEW_DATA_INDEX, "content", 2)),
        createCase(
            "file_format is PUFFIN",
            editor -> editor.setFileField(NEW_DATA_INDEX, "file_format", "PUFFIN")),
        createCase(
            "manifest_mismatch",
            editor -> editor.setFileField(NEW_DATA_INDEX, "file_size_in_bytes", 1L << 20)),
        createCase(
            "split", editor -> editor.setFileField(NEW_DATA_INDEX, "split_offsets", List.of(600L))),
        createCase(
            "negative offset",
            editor -> editor.setFileField(NEW_DATA_INDEX, "split_offsets", List.of(-1L))),
        createCase(
            "_mismatch,s,", editor -> editor.setMetric(NEW_DATA_INDEX, "value_counts", 3, 1L)),
        createCase(
            "_mismatch,d,", editor -> editor.setMetric(NEW_DATA_INDEX, "nan_value_counts", 4, 0L)),
        createCase(
            "_mismatch,d,",
            editor -> editor.setFileField(NEW_DATA_INDEX, "nan_value_counts", null)),
        createCase(
            "_mismatch,n.x,",
            editor -> editor.setMetric(NEW_DATA_INDEX, "null_value_counts", 6, 0L)),
        createCase(
            "field id 1 is not a serialized int",
            editor -> editor.setMetric(NEW_DATA_INDEX, "lower_bounds", 1, ByteBuffer.allocate(1))),
        createCase(
            "field id 3 is not UTF-8",
            editor ->
                editor.setMetric(
                    NEW_DATA_INDEX, "upper_bounds", 3, ByteBuffer.wrap(new byte[] {(byte) 0xE6}))),
        createCase(
            "equality_ids is []",
            editor -> editor.setFileField(OLD_DELETES_INDEX, "equality_ids", List.of())),
        createCase(
            "equality_ids is [99]",
            editor -> editor.setFileField(OLD_DELETES_INDEX, "equality_ids", List.of(99))),
        createCase(
            "field ids [3], but the file has no",
            editor -> editor.setFileField(OLD_DELETES_INDEX, "equality_ids", List.of(1, 3))),
        createCase(
            "partitions differ",
            editor -> editor.editFile(NEW_DELETES_INDEX, MetadataFieldTest::setOtherPartition)),
        createCase(
            "references only /other.parquet",
            editor ->
                editor.setFileField(NEW_DELETES_INDEX, "referenced_data_file", "/other.parquet")));
  }

  static Stream<Arguments> listVersion3Cases() {
    return Stream.of(
        createCase(
            "overlap row ids",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "first_row_id", 1L)),
        createCase(
            "overlap row ids", editor -> editor.setFileField(NEW_DATA_INDEX, "first_row_id", 0L)),
        createCase(
            "assigned row ids [0, 6)",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "first_row_id", 4L)),
        createCase(
            "first_row_id null",
            editor -> editor.setManifestField(NEW_DATA_INDEX, "first_row_id", null)),
        createCase(
            "referenced_data_file /other.parquet",
            editor ->
                editor.setFileField(NEW_DELETES_INDEX, "referenced_data_file", "/other.parquet")),
        createCase(
            "referenced_data_file null",
            editor -> editor.setFileField(NEW_DELETES_INDEX, "referenced_data_file", null)),
        createCase(
            "content_offset 5",
            editor -> editor.setFileField(NEW_DELETES_INDEX, "content_offset", 5L)),
        createCase(
            "content_size_in_bytes 9",
            editor -> editor.setFileField(NEW_DELETES_INDEX, "content_size_in_bytes", 9L)),
        createCase(
            "record_count 2", editor -> editor.setFileField(NEW_DELETES_INDEX, "record_count", 2L)),
        createCase(
            "partitions differ",
            editor -> editor.editFile(NEW_DELETES_INDEX, MetadataFieldTest::setOtherPartition)),
        createCase(
            "lower than the data file's",
            editor ->
                editor.editEntry(NEW_DELETES_INDEX, entry -> entry.put("sequence_number", 1L))),
        createCase(
            "has 2 deletion vectors",
            editor ->
                editor.editManifestList(
                    manifests -> manifests.add(manifests.get(NEW_DELETES_INDEX)))));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource({"listManifestListCases", "listEntryCases"})
  void reportsInvalidFieldInVersion2(String expectedText, Consumer<MetadataEditor> edit)
      throws IOException {
    assertReported(v2Table, "full", expectedText, edit);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("listVersion3Cases")
  void reportsInvalidFieldInVersion3(String expectedText, Consumer<MetadataEditor> edit)
      throws IOException {
    assertReported(v3Table, "full", expectedText, edit);
  }

  @Test
  void reportsMismatchedSnapshotIdAtStrict() throws IOException {
    assertReported(
        v2Table,
        "strict",
        "has snapshot_id 7",
        editor -> editor.editEntry(NEW_DATA_INDEX, entry -> entry.put("snapshot_id", 7L)));
  }

  @Test
  void acceptsFieldsThatAreOmittedOrThatReadersIgnore() throws IOException {
    try (MetadataEditor editor = new MetadataEditor(v2Table)) {
      editor.setManifestField(OLD_DATA_INDEX, "partitions", null);
      editor.setManifestField(NEW_DATA_INDEX, "min_sequence_number", 0L);
      editor.setPartitionSummary(NEW_DATA_INDEX, "contains_nan", null);
      editor.setPartitionSummary(NEW_DATA_INDEX, "upper_bound", serializeInt(9));
      editor.setFileField(NEW_DATA_INDEX, "split_offsets", List.of(600L, 4L));
      editor.setFileField(NEW_DATA_INDEX, "column_sizes", null);
      editor.setFileField(OLD_DATA_INDEX, "value_counts", null);
      editor.setFileField(OLD_DATA_INDEX, "split_offsets", List.of(0L, 7L));
      editor.editSnapshot(snapshot -> snapshot.putObject("summary").put("operation", "delete"));

      assertThat(listFindings("strict", v2Table)).isEmpty();
      assertThat(IcebergFixture.queryRows("SELECT id FROM %s", v2Table))
          .containsExactly("1", "3", "4", "5");
    }
  }

  private static void assertReported(
      String table, String level, String expectedText, Consumer<MetadataEditor> edit)
      throws IOException {
    try (MetadataEditor editor = new MetadataEditor(table)) {
      edit.accept(editor);

      assertThat(listFindings(level, table))
          .anySatisfy(finding -> assertThat(finding).startsWith("invalid,").contains(expectedText));
    }
  }

  private static Arguments createCase(String expectedText, Consumer<MetadataEditor> edit) {
    return Arguments.of(expectedText, edit);
  }

  private static void setOtherPartition(GenericRecord file) {
    ((GenericRecord) file.get("partition")).put(0, 2);
  }

  private static ByteBuffer serializeInt(int value) {
    return Conversions.toByteBuffer(Types.IntegerType.get(), value);
  }
}
