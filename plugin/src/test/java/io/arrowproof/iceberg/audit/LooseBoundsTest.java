package io.arrowproof.iceberg.audit;

import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.audit.AuditFixtures.listFindings;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.junit.jupiter.api.Test;

class LooseBoundsTest {
  @Test
  void boundThatNoValueEqualsIsReportedUntilTheFileIsRewritten() {
    String name =
        IcebergFixture.createTable(
            "lake",
            "id INT, d DOUBLE, f FLOAT, day DATE, ts TIMESTAMP, amount DECIMAL(5, 2), flag BOOLEAN");
    executeSql(
        """
        INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES
          (1, 0D, 0.1F, DATE'2020-01-01', timestamp_micros(1), 1.5, true),
          (2, double('NaN'), float('NaN'), NULL, NULL, NULL, NULL)
        """,
        name);
    executeSql("ALTER TABLE %s ALTER COLUMN id TYPE BIGINT", name);
    executeSql("ALTER TABLE %s ALTER COLUMN f TYPE DOUBLE", name);
    assertThat(listFindings("full", name)).isEmpty();

    Table table = IcebergFixture.loadTable(name);
    DataFile file = table.newScan().includeColumnStats().planFiles().iterator().next().file();
    Map<Integer, ByteBuffer> lowerBounds = new HashMap<>(file.lowerBounds());
    Map<Integer, ByteBuffer> upperBounds = new HashMap<>(file.upperBounds());
    Map.<Integer, Object>of(2, -0.0, 4, 0, 5, 0L, 6, BigDecimal.valueOf(100, 2), 7, false)
        .forEach((id, value) ->
            lowerBounds.put(id, Conversions.toByteBuffer(table.schema().findType(id), value)));
    upperBounds.put(1, Conversions.toByteBuffer(table.schema().findType(1), 9L));
    Metrics metrics =
        new Metrics(
            2L,
            null,
            file.valueCounts(),
            file.nullValueCounts(),
            file.nanValueCounts(),
            lowerBounds,
            upperBounds);
    table.newDelete().deleteFile(file).commit();
    table
        .newAppend()
        .appendFile(DataFiles.builder(table.spec()).copy(file).withMetrics(metrics).build())
        .commit();
    executeSql("REFRESH TABLE %s", name);

    assertThat(queryRows("SELECT max(id) FROM %s", name)).containsExactly("9");
    assertThat(listFindings("full", name))
        .allMatch(row -> row.contains("statistics_mismatch") && row.contains("no value equals"))
        .map(row -> row.split(",")[2])
        .containsExactlyInAnyOrder("id", "day", "ts", "amount", "flag");

    executeSql(
        "CALL lake.system.rewrite_data_files(table => '%s', options => map('rewrite-all', 'true'))",
        name);
    assertThat(listFindings("full", name)).isEmpty();
    assertThat(queryRows("SELECT max(id) FROM %s", name)).containsExactly("2");
  }
}
