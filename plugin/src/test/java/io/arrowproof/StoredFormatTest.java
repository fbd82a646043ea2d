package io.arrowproof;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.getSpark;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the files that a released version stored; see the README in {@code format-v1}. */
class StoredFormatTest {
  private static final String SUMMARY_QUERY =
      """
      SELECT summary['arrowproof.level'], summary['arrowproof.rows'], summary['arrowproof.bad-rows'],
        summary['arrowproof.quarantine.batch'] IS NOT NULL
      FROM v1.db.sales.snapshots
      """;

  @TempDir static Path directory;

  @BeforeAll
  static void mountCopy() throws IOException {
    PathUtils.copyDirectory(Path.of("src/test/resources/format-v1"), directory);
    Map.of(
            "",
            SparkCatalog.class.getName(),
            ".type",
            "hadoop",
            ".warehouse",
            "viewfs://format-v1/warehouse",
            ".hadoop.fs.viewfs.mounttable.format-v1.link./warehouse",
            directory.resolve("warehouse").toUri().toString())
        .forEach((suffix, value) -> getSpark().conf().set("spark.sql.catalog.v1" + suffix, value));
  }

  @Test
  void commitsPendingBatchAndWritesWithStoredProperties() {
    String batchId = "04891368-ee76-4351-96aa-07fce12a30c7";
    assertThat(
            queryRows("SELECT batch, status, row_count FROM arrowproof_reconcile('v1.db.sales')"))
        .containsExactly(batchId + ",delivered,2");
    assertThat(
            queryRows(
                "SELECT summary['arrowproof.quarantine.delivered-batch'] FROM"
                    + " v1.db.sales_rejected.snapshots"))
        .contains(batchId, "97f673c8-06db-4957-89c6-dc46a4c6a0c4");

    // Id 6 violates the stored check; the stored ignore list accepts the map value of id 7.
    executeSql(
        "INSERT INTO v1.db.sales VALUES (6, 'Oslo', -6, NULL), (7, 'Riga', 7, map('g', %s)),"
            + " (8, 'Rome', 8, NULL), (9, 'Graz', 9, NULL)",
        IcebergFixture.LATIN1);

    assertThat(queryRows("SELECT id FROM v1.db.sales")).containsExactly("1", "5", "7", "8", "9");
    assertThat(queryRows(SUMMARY_QUERY))
        .containsExactly("full,2,1,true", "full,3,2,true", "full,4,1,true");
    assertThat(
            queryRows(
                """
                SELECT original.id, hex(original.city), CAST(original.amount AS INT),
                  hex(map_values(original.tags)[0]), findings[0].code, source_table,
                  source_snapshot_id IN (SELECT snapshot_id FROM v1.db.sales.snapshots),
                  quarantined_at IS NOT NULL
                FROM v1.db.sales_rejected
                """))
        .containsExactly(
            "2,4BF66C6E,2,64,invalid_utf8,v1.db.sales,true,true",
            "3,4265726E,-3,null,check_failed,v1.db.sales,true,true",
            "4,C9636F6C65,4,66,invalid_utf8,v1.db.sales,true,true",
            "6,4F736C6F,-6,null,check_failed,v1.db.sales,true,true");
  }

  @Test
  @SuppressWarnings("deprecation") // Only Trigger.Once runs exactly one batch of this source.
  void resumesAggregateFromStoredStreamingState() throws Exception {
    getSpark()
        .readStream()
        .format("rate-micro-batch")
        .option("rowsPerBatch", 4)
        .load()
        .selectExpr(
            "IF(value % 2 = 0, 'a', CAST(X'E9' AS STRING)) AS name",
            "array(IF(value % 4 = 0, CAST(X'E9' AS STRING), 'b')) AS tags",
            "IF(value % 4 = 1, CAST(X'E9' AS STRING), 'c') AS `raw.payload`")
        .selectExpr("validate_arrow('full') AS report")
        .writeStream()
        .outputMode("complete")
        .format("memory")
        .queryName("resumed")
        .option("checkpointLocation", directory.resolve("checkpoint").toString())
        .trigger(Trigger.Once())
        .start()
        .awaitTermination();

    Row report = getSpark().table("resumed").first().getStruct(0);
    List<Row> findings = report.getList(2);
    assertThat(report.getLong(1)).isEqualTo(8);
    assertThat(findings)
        .map(finding -> finding.get(0) + " " + finding.get(1) + " " + finding.get(2))
        .containsExactlyInAnyOrder(
            "invalid_utf8 name 4", "invalid_utf8 `raw.payload` 2", "invalid_utf8 tags.element 2");
  }
}
