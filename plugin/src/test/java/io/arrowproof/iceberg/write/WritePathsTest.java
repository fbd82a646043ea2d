package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.write.WritePath.CTAS;
import static io.arrowproof.iceberg.write.WritePath.INSERT;
import static io.arrowproof.iceberg.write.WritePath.MERGE_COPY_ON_WRITE;
import static io.arrowproof.iceberg.write.WritePath.MERGE_ON_READ;
import static io.arrowproof.iceberg.write.WritePath.STREAM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class WritePathsTest {
  private static final String FORMAT_V3_PROPERTY = "'format-version' = '3'";

  @ParameterizedTest
  @EnumSource
  void rejectsInvalidRowsAndPreservesFileLayout(WritePath path) {
    String gatedTable = assertRejectsInvalidAndWritesValidRows(path, "lake", "");
    String ungatedTable = path.createTable("lake", "");
    IcebergFixture.runUngated(() -> path.writeRows(ungatedTable, "'École'"));

    assertThat(queryFileLayout(gatedTable, path))
        .isNotEmpty()
        .isEqualTo(queryFileLayout(ungatedTable, path));
    assertThat(IcebergFixture.loadTable(ungatedTable).snapshot(path.getBranch()).summary())
        .doesNotContainKey("arrowproof.level");
  }

  static Stream<Arguments> provideCatalogsAndFormats() {
    Stream<Arguments> catalogs =
        Stream.of("jdbc", "rest", "spark_catalog")
            .flatMap(catalog ->
                Stream.of(INSERT, CTAS, MERGE_COPY_ON_WRITE)
                    .map(path -> arguments(path, catalog, "")));
    return Stream.concat(
        catalogs,
        Stream.of(
            arguments(STREAM, "rest", ""),
            arguments(MERGE_COPY_ON_WRITE, "lake", FORMAT_V3_PROPERTY),
            arguments(MERGE_ON_READ, "lake", FORMAT_V3_PROPERTY),
            arguments(MERGE_ON_READ, "lake", "'write.format.default' = 'orc'"),
            arguments(MERGE_ON_READ, "lake", "'write.format.default' = 'avro'")));
  }

  @ParameterizedTest
  @MethodSource("provideCatalogsAndFormats")
  void validatesOnEveryCatalogAndFormat(WritePath path, String catalog, String properties) {
    String table = assertRejectsInvalidAndWritesValidRows(path, catalog, properties);

    assertThat(queryRows("SELECT id FROM %s WHERE city = 'École'", table)).containsExactly("1");
  }

  private static String assertRejectsInvalidAndWritesValidRows(
      WritePath path, String catalog, String properties) {
    String checkProperty = "'arrowproof.check.known' = \"city <> 'Atlantis'\"";
    String table = path.createTable(catalog, properties);
    assertRejected(
        table,
        () -> path.writeRows(table, LATIN1),
        "[invalid_utf8] " + table,
        "column city: expected UTF-8",
        "repair_utf8(city, 'windows-1252')",
        "Bad rows: 1 of");
    if (path != CTAS && catalog.equals("lake") && properties.isEmpty()) {
      IcebergFixture.executeSql("ALTER TABLE %s SET TBLPROPERTIES (%s)", table, checkProperty);
      assertRejected(
          table, () -> path.writeRows(table, "'Atlantis'"), "[check_failed]", "check known");
    }

    path.writeRows(table, "'École'");
    Map<String, String> summary =
        IcebergFixture.loadTable(table).snapshot(path.getBranch()).summary();
    assertThat(summary)
        .containsEntry("arrowproof.level", "full")
        .containsEntry("arrowproof.rows", summary.get("added-records"))
        .containsEntry("arrowproof.bad-rows", "0");
    return table;
  }

  /** Returns the rows of each file in storage order. */
  private static List<String> queryFileLayout(String table, WritePath path) {
    return queryRows(
        "SELECT sort_array(collect_list(struct(_pos, id, city, day)))"
            + " FROM %s VERSION AS OF '%s' GROUP BY _file",
        table, path.getBranch());
  }
}
