package io.arrowproof.iceberg.quarantine;

import static io.arrowproof.iceberg.IcebergFixture.LATIN1;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A source table and its quarantine table. */
record QuarantineFixture(String table, String quarantineTable) {
  static QuarantineFixture createInCatalog(String catalog) {
    return createWithColumns(
        catalog, "id BIGINT, city STRING", "arrowproof.check.positive=id >= 0");
  }

  static QuarantineFixture createWithColumns(String catalog, String columns, String... properties) {
    String quarantineTable = IcebergFixture.generateTableName(catalog);
    Stream<String> quarantineProperties =
        Stream.of(
            "arrowproof.write.on-failure=quarantine",
            "arrowproof.quarantine.table=" + quarantineTable);
    String[] allProperties =
        Stream.concat(quarantineProperties, Stream.of(properties)).toArray(String[]::new);
    return new QuarantineFixture(
        IcebergFixture.createTable(catalog, columns, allProperties), quarantineTable);
  }

  /** Returns a query with ten ids per task. The rows of multiples of 3 are invalid. */
  static String buildQuery(String idExpression, int startId, int endId) {
    return "SELECT %s AS id, if(id %% 3 = 0, %s, 'Oslo') AS city FROM range(%d, %d, 1, %d)"
        .formatted(idExpression, LATIN1, startId, endId, (endId - startId) / 10);
  }

  void appendRows(String idExpression, int startId, int endId) {
    executeSql("INSERT INTO %s %s", table, buildQuery(idExpression, startId, endId));
  }

  List<String> listStagedFiles() {
    return IcebergFixture.listFiles(IcebergFixture.getTableDirectory(table).resolve("_arrowproof"));
  }

  /** Asserts that each id is in the expected table once, and that the summary counts match. */
  void assertEachRowStoredOnce(int startId, int endId) {
    assertThat(queryIds("id", table))
        .isEqualTo(LongStream.range(startId, endId).filter(id -> id % 3 != 0).boxed().toList());
    assertThat(queryIds("original.id", quarantineTable))
        .isEqualTo(LongStream.range(startId, endId).filter(id -> id % 3 == 0).boxed().toList());
    assertThat(queryRows("SELECT source_snapshot_id, count(*) FROM %s GROUP BY 1", quarantineTable))
        .isEqualTo(
            queryRows(
                "SELECT snapshot_id, summary['arrowproof.bad-rows'] FROM %s.snapshots", table));
  }

  private static List<Long> queryIds(String column, String table) {
    return queryRows("SELECT %s FROM %s", column, table).stream()
        .map(Long::valueOf)
        .sorted()
        .toList();
  }
}
