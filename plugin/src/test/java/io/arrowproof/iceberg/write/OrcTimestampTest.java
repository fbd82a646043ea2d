package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static io.arrowproof.iceberg.IcebergFixture.runUngated;
import static io.arrowproof.iceberg.IcebergFixture.setProperties;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class OrcTimestampTest {
  private static final String ORC_FORMAT_PROPERTY = "write.format.default=orc";
  private static final String INSERT =
      "INSERT INTO %s SELECT timestamp_micros(col) FROM explode(array(%s))";

  @Test
  void onlyTimestampsThatOrcShiftsAreRejected() {
    String table = createTable("lake", "ts TIMESTAMP", ORC_FORMAT_PROPERTY);
    assertRejected(table, () -> executeSql(INSERT, table, "-1"), "[timestamp_range]");
    assertRejected(table, () -> executeSql(INSERT, table, "-999000"), "[timestamp_range]");

    executeSql(INSERT, table, "-1000001, -999001, 0");
    runUngated(() -> executeSql(INSERT, table, "-999000"));
    setProperties(table, "write.format.default=parquet");
    executeSql(INSERT, table, "-1");

    assertThat(queryRows("SELECT unix_micros(ts) FROM %s", table))
        .containsExactlyInAnyOrder("-1000001", "-999001", "0", "1000", "-1");
  }

  @Test
  void nestedTimestampIsRejected() {
    String table =
        createTable("lake", "m MAP<INT, ARRAY<STRUCT<ts: TIMESTAMP_NTZ>>>", ORC_FORMAT_PROPERTY);
    String value = "map(1, array(NULL, struct(TIMESTAMP_NTZ'1969-12-31 23:59:59.5')))";
    assertRejected(
        table, () -> executeSql("INSERT INTO %s SELECT %s", table, value), "[timestamp_range]");
  }
}
