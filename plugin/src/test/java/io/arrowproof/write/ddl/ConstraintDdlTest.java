package io.arrowproof.write.ddl;

import static io.arrowproof.iceberg.IcebergFixture.assertRejected;
import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import io.arrowproof.sql.checks.CheckProperties;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConstraintDdlTest {
  private static List<String> listChecks(String table) {
    return CheckProperties.getDefinitions(loadTable(table).properties()).stream()
        .map(check -> check.name() + ": " + check.text())
        .toList();
  }

  @Test
  void addAndDropSetAndUnsetTheProperty() {
    String table = createTable("lake", "id INT, s STRING, CONSTRAINT positive CHECK (id > 0)");
    executeSql("INSERT INTO %s VALUES (1, 'a')", table);
    String alterPrefix = "ALTER TABLE " + table + " ";

    executeSql(alterPrefix + "ADD CONSTRAINT letter CHECK (s RLIKE '^\\\\w$')");

    assertThat(listChecks(table)).containsExactly("letter: s RLIKE '^\\\\w$'", "positive: id > 0");
    assertRejected(
        table, () -> executeSql("INSERT INTO %s VALUES (0, 'a')", table), "check positive");
    assertRejected(
        table,
        () -> executeSql(alterPrefix + "ADD CONSTRAINT big CHECK (id > 5)"),
        "violate it: 1");
    assertRejected(
        table, () -> executeSql(alterPrefix + "ADD CONSTRAINT LETTER CHECK (true)"), "already has");
    assertRejected(
        table, () -> executeSql(alterPrefix + "DROP CONSTRAINT missing"), "no constraint missing");
    executeSql(alterPrefix + "DROP CONSTRAINT IF EXISTS missing");
    executeSql(alterPrefix + "DROP CONSTRAINT Positive");
    assertThat(listChecks(table)).containsExactly("letter: s RLIKE '^\\\\w$'");
  }

  @Test
  void mapsKeysToChecks() {
    String parentTable = createTable("lake", "`shop id` BIGINT PRIMARY KEY");
    String table =
        createTable(
            "lake",
            "id INT, shop INT, CONSTRAINT fk FOREIGN KEY (shop) REFERENCES "
                + parentTable
                + " (`shop id`)");

    executeSql("ALTER TABLE %s ADD CONSTRAINT pair UNIQUE (id, shop)", table);

    assertThat(listChecks(parentTable))
        .singleElement()
        .asString()
        .endsWith("_pk: PRIMARY KEY (`shop id`)");
    assertThat(listChecks(table))
        .containsExactly(
            "fk: FOREIGN KEY (shop) REFERENCES " + parentTable + " (`shop id`)",
            "pair: UNIQUE (id, shop)");
    assertRejected(table, () -> executeSql("INSERT INTO %s VALUES (1, 1)", table), "check fk");
    assertRejected(
        table, () -> executeSql("ALTER TABLE %s DROP COLUMN id", table), "check pair references");
  }

  @Test
  void validatesDefinitionAndExistingRowsOfEachForm() {
    String table =
        createTable("lake", "id INT, s STRING", "arrowproof.check.volume=ASSERT count(s) > 0");
    executeSql("INSERT INTO %s VALUES (1, 'a'), (1, 'b')", table);

    Map.of(
            "UNIQUE (id)",
            "violate it: 2",
            "UNIQUE (id) ALLOW 1 ROWS",
            "violate it: 2",
            "ASSERT max(id) > 1",
            "evaluated to false",
            "UNIQUE (missing)",
            "`missing` cannot be resolved",
            "FOREIGN KEY (id) REFERENCES missing (id)",
            "TABLE_OR_VIEW_NOT_FOUND",
            "FOREIGN KEY (id) REFERENCES " + table + " (s)",
            "incompatible with type string",
            "id > 1 FOR NEW ROWS ON VIOLATION QUARANTINE",
            "arrowproof.quarantine.table")
        .forEach((definition, expectedMessage) ->
            assertRejected(
                table,
                () -> IcebergFixture.setProperties(table, "arrowproof.check.c=" + definition),
                expectedMessage));
    IcebergFixture.setProperties(
        table,
        "arrowproof.check.allowed=UNIQUE (id) ALLOW 2 ROWS",
        "arrowproof.check.new_rows=UNIQUE (id) FOR NEW ROWS",
        "arrowproof.check.warned=id > 1 ON VIOLATION WARN",
        "arrowproof.check.per_write=ASSERT EACH WRITE count(*) > 5");

    assertThat(listChecks(table)).hasSize(5);
    assertRejected(
        table,
        () -> executeSql("ALTER TABLE %s RENAME COLUMN s TO t", table),
        "check volume references");
  }

  @Test
  void rejectsNotEnforced() {
    String table = IcebergFixture.generateTableName("lake");

    assertRejected(
        table,
        () -> executeSql("CREATE TABLE %s (id INT, UNIQUE (id) NOT ENFORCED)", table),
        "NOT ENFORCED is not");
    executeSql("CREATE TABLE %s (id INT)", table);
    assertRejected(
        table,
        () -> executeSql("ALTER TABLE %s ADD PRIMARY KEY (id) NOT ENFORCED", table),
        "NOT ENFORCED is not");
  }
}
