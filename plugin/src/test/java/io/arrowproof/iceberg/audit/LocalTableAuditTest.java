package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.audit.AuditFixtures.createTable;
import static io.arrowproof.iceberg.audit.AuditFixtures.insertUngated;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.cli.iceberg.LocalTableAudit;
import io.arrowproof.cli.local.LocalSettings;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.listing.AuditRow;
import io.arrowproof.formats.listing.AuditedFile;
import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalTableAuditTest {
  private static final String CATALOG_KEY = "spark.sql.catalog.lake";
  private static final LocalTableAudit FULL_AUDIT =
      new LocalTableAudit(Level.FULL, null, null, null, null);

  @Test
  void returnsTheRowsOfTheTableFunction() throws IOException {
    String tableName =
        createTable(
            "id INT, s ARRAY<STRING>",
            "PARTITIONED BY (bucket(2, id)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'arrowproof.ignore' = 'invalid_utf8')");
    insertUngated(
        tableName,
        "(1, array(%s)), (2, NULL), (3, NULL), (4, NULL)".formatted(IcebergFixture.LATIN1));
    long firstSnapshotId = IcebergFixture.loadTable(tableName).currentSnapshot().snapshotId();
    executeSql("ALTER TABLE %s CREATE TAG first", tableName);
    executeSql("DELETE FROM %s WHERE id = 2", tableName);
    new MetadataEditor(tableName).setFileField(1, "referenced_data_file", "/other.parquet");

    assertThat(assertSameRows(tableName, FULL_AUDIT, ""))
        .anyMatch(row -> row.contains("manifest_mismatch"))
        .noneMatch(row -> row.contains("invalid_utf8"));
    assertThat(
            assertSameRows(
                tableName,
                new LocalTableAudit(Level.FULL, "none", "first", null, null),
                ", ignore => 'none', branch => 'first'"))
        .anyMatch(row -> row.contains("invalid_utf8"));
    assertThat(
            assertSameRows(
                tableName,
                new LocalTableAudit(Level.STRICT, null, null, null, firstSnapshotId),
                ", since_snapshot => " + firstSnapshotId))
        .isNotEmpty();
    assertThatThrownBy(
            () -> auditLocally(tableName, new LocalTableAudit(Level.FULL, null, null, 7L, null)))
        .hasMessageContaining("has no snapshot 7");
  }

  @Test
  void delegatesChecksAndSparkTableNamesToSpark() throws IOException {
    String tableName = createTable("id INT", "");
    assertThat(auditLocally(tableName, FULL_AUDIT)).hasValue(List.of());
    assertThat(auditLocally(tableName + ".branch_main", FULL_AUDIT)).isEmpty();
    assertThat(auditLocally(tableName + ".files", FULL_AUDIT)).isEmpty();

    IcebergFixture.setProperties(tableName, "arrowproof.check.positive=id > 0");
    assertThat(auditLocally(tableName, FULL_AUDIT)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "SparkCatalog, type, rest, true",
    "SparkCatalog, catalog-impl, org.apache.iceberg.jdbc.JdbcCatalog, true",
    "SparkCatalog, type, hive, false",
    "SparkCatalog, warehouse, /data, false",
    "SparkCatalog, type, ${env:TYPE}, false",
    "SparkSessionCatalog, type, hadoop, false"
  })
  void loadsOnlyCatalogsThatDoNotDependOnSpark(
      String className, String key, String value, boolean expected) {
    LocalSettings settings =
        new LocalSettings(
            Map.of(
                CATALOG_KEY,
                "org.apache.iceberg.spark." + className,
                CATALOG_KEY + "." + key,
                value));

    assertThat(settings.isIcebergCatalog("lake")).isEqualTo(expected);
  }

  private static List<String> assertSameRows(
      String tableName, LocalTableAudit audit, String arguments) throws IOException {
    List<String> rows =
        auditLocally(tableName, audit).orElseThrow().stream()
            .flatMap(file -> AuditRow.createRows(file).stream())
            .map(row -> row.values().toString())
            .toList();
    List<String> expectedRows =
        executeSql(
                "SELECT * FROM validate_arrow('%s', table_name => '%s'%s)",
                audit.level(), tableName, arguments)
            .collectAsList()
            .stream()
            .map(row -> IntStream.range(0, row.size()).mapToObj(row::get).toList().toString())
            .toList();
    assertThat(rows).containsExactlyInAnyOrderElementsOf(expectedRows);
    return rows;
  }

  private static Optional<List<AuditedFile>> auditLocally(String tableName, LocalTableAudit audit)
      throws IOException {
    Map<String, String> settings = new HashMap<>();
    for (String suffix : List.of("", ".type", ".warehouse")) {
      settings.put(
          CATALOG_KEY + suffix, IcebergFixture.getSpark().conf().get(CATALOG_KEY + suffix));
    }
    return audit.auditTable(List.of(tableName.split("\\.", -1)), new LocalSettings(settings));
  }
}
