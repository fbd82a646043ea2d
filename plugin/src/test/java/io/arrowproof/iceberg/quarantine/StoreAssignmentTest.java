package io.arrowproof.iceberg.quarantine;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values on which Spark's own conversion to the table's types would fail the write. */
class StoreAssignmentTest {
  private static final String QUARANTINE_QUERY =
      "SELECT findings[0].code, findings[0].column_path, original_json FROM %s";

  @Test
  void quarantinesNullAndOverflowInPartitionedTable() {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns(
            "lake", "city STRING NOT NULL, price DECIMAL(4,2), cost DECIMAL(4,2) NOT NULL");
    executeSql("ALTER TABLE %s ADD PARTITION FIELD bucket(4, city)", fixture.table());
    executeSql(
        "ALTER TABLE %s WRITE DISTRIBUTED BY PARTITION LOCALLY ORDERED BY cost", fixture.table());

    executeSql(
        "INSERT INTO %s SELECT city, amount, amount FROM VALUES ('Oslo', 1.5), (NULL, 2.5),"
            + " ('Rome', 100.0), ('Bern', NULL), ('Lyon', 99.99) AS v(city, amount)",
        fixture.table());

    assertThat(queryRows("TABLE %s", fixture.table()))
        .containsExactly("Lyon,99.99,99.99", "Oslo,1.50,1.50");
    assertThat(queryRows(QUARANTINE_QUERY, fixture.quarantineTable()))
        .containsExactly(
            "decimal_precision,price,{\"city\":\"Rome\",\"price\":100.00,\"cost\":100.00}",
            "null_in_required,city,{\"city\":null,\"price\":2.50,\"cost\":2.50}",
            "null_in_required,cost,{\"city\":\"Bern\",\"price\":null,\"cost\":null}");
  }

  @Test
  void quarantinesNestedNullAndOverflow() {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns(
            "lake", "s STRUCT<a: INT NOT NULL, b: INT> NOT NULL, l ARRAY<STRUCT<d: DECIMAL(2,0)>>");

    executeSql(
        "INSERT INTO %s SELECT if(id = 1, NULL, struct(nullif(id, 2), id)),"
            + " array(struct(if(id = 3, 1e3, 7e0)), NULL) FROM range(4)",
        fixture.table());

    assertThat(queryRows("SELECT to_json(struct(*)) FROM %s", fixture.table()))
        .containsExactly("{\"s\":{\"a\":0,\"b\":0},\"l\":[{\"d\":7},null]}");
    assertThat(queryRows(QUARANTINE_QUERY, fixture.quarantineTable()))
        .containsExactly(
            "decimal_precision,l.element.d,{\"s\":{\"a\":3,\"b\":3},\"l\":[{\"d\":1000},null]}",
            "null_in_required,s,{\"s\":null,\"l\":[{\"d\":7},null]}",
            "null_in_required,s.a,{\"s\":{\"a\":null,\"b\":2},\"l\":[{\"d\":7},null]}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrowproof.write.level=minimal", "arrowproof.ignore=null_in_required"})
  void sparkRejectsNullThatWriterWouldAccept(String property) {
    QuarantineFixture fixture =
        QuarantineFixture.createWithColumns("lake", "id INT NOT NULL", property);

    assertRejected(
        fixture.table(),
        () -> executeSql("INSERT INTO %s SELECT nullif(id, 1) FROM range(1, 2)", fixture.table()),
        "NOT_NULL_ASSERT_VIOLATION");
  }
}
