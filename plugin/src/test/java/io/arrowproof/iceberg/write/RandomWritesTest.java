package io.arrowproof.iceberg.write;

import static io.arrowproof.iceberg.IcebergFixture.createTable;
import static io.arrowproof.iceberg.IcebergFixture.executeSql;
import static io.arrowproof.iceberg.IcebergFixture.loadTable;
import static io.arrowproof.iceberg.IcebergFixture.queryRows;
import static org.assertj.core.api.Assertions.assertThat;

import io.arrowproof.iceberg.IcebergFixture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Applies each random write to a table with random checks, and to a copy without any. Plain SQL on
 * the copy determines which checks the write violates.
 */
class RandomWritesTest {
  private static final String COLUMNS = "id INT, code STRING, amount INT, parent INT";
  private static final int WRITE_COUNT = 8;

  /** {@code violationQuery} returns a row if the table {@code %1$s} violates the definition. */
  private record Check(String definition, String violationQuery) {}

  private static final List<Check> KEYS =
      List.of(
          new Check(
              "PRIMARY KEY (id)",
              "SELECT 1 FROM %1$s GROUP BY id HAVING count(*) > 1 OR id IS NULL"),
          new Check("UNIQUE (id)", "SELECT 1 FROM %1$s GROUP BY id HAVING count(id) > 1"),
          new Check(
              "UNIQUE (code, id)",
              "SELECT 1 FROM %1$s WHERE code IS NOT NULL GROUP BY code, id HAVING count(id) > 1"));

  private static final List<Check> OTHER_CHECKS =
      List.of(
          new Check("amount < 9", "SELECT 1 FROM %1$s WHERE amount >= 9"),
          new Check("ASSERT count(*) >= 3", "SELECT 1 FROM %1$s HAVING count(*) < 3"),
          new Check("ASSERT sum(amount) < 30", "SELECT 1 FROM %1$s HAVING sum(amount) >= 30"),
          new Check(
              "FOREIGN KEY (parent) REFERENCES random_parents (id)",
              "SELECT 1 FROM %1$s WHERE parent NOT IN (SELECT id FROM lake.db.random_parents)"));

  private final Random random = new Random();

  @BeforeAll
  static void createParentTable() {
    executeSql("CREATE TABLE lake.db.random_parents AS SELECT id FROM range(0, 9, 1, 1)");
  }

  @ParameterizedTest
  @CsvSource({
    "1, 2, copy-on-write",
    "2, 2, merge-on-read",
    "3, 3, copy-on-write",
    "4, 3, merge-on-read"
  })
  void gateMatchesSqlOracle(long seed, int formatVersion, String mode) {
    random.setSeed(seed + Long.getLong("arrowproof.test.seedOffset", 0));
    List<Check> checks = new ArrayList<>(OTHER_CHECKS);
    Collections.shuffle(checks, random);
    checks.set(0, KEYS.get(random.nextInt(KEYS.size())));
    List<String> properties = new ArrayList<>(List.of("format-version=" + formatVersion));
    Stream.of("delete", "update", "merge")
        .forEach(command -> properties.add("write." + command + ".mode=" + mode));
    List<String> oracleQueries = new ArrayList<>();
    for (int index = 0; index < checks.size(); index++) {
      properties.add("arrowproof.check.c" + index + "=" + checks.get(index).definition());
      oracleQueries.add(
          "SELECT 'c" + index + "' WHERE EXISTS (" + checks.get(index).violationQuery() + ")");
    }
    String table = createTable("lake", COLUMNS, properties.toArray(String[]::new));
    String referenceTable = createTable("lake", COLUMNS, "arrowproof.write.level=none");
    String initialWrite =
        "INSERT INTO %s VALUES (1, 'a', 1, 1), (4, 'a', 2, 2), (7, 'b', 3, NULL), (9, NULL, 4, 3)";
    executeSql(initialWrite, table);
    executeSql(initialWrite, referenceTable);

    for (int writeIndex = 0; writeIndex < WRITE_COUNT; writeIndex++) {
      String write = generateWrite();
      long previousSnapshotId = loadTable(referenceTable).currentSnapshot().snapshotId();
      executeSql(write, referenceTable);
      List<String> violatedChecks =
          queryRows(String.join(" UNION ALL ", oracleQueries), referenceTable);
      if (violatedChecks.isEmpty()) {
        executeSql(write, table);
      } else {
        Throwable error =
            IcebergFixture.assertRejected(table, () -> executeSql(write, table), "[check_failed]");
        List<String> reportedChecks =
            IntStream.range(0, checks.size())
                .mapToObj(index -> "c" + index)
                .filter(checkName -> error.getMessage().contains("check " + checkName + " "))
                .toList();
        assertThat(reportedChecks).as(write).isNotEmpty().isSubsetOf(violatedChecks);
        loadTable(referenceTable).manageSnapshots().rollbackTo(previousSnapshotId).commit();
        executeSql("REFRESH TABLE %s", referenceTable);
      }
    }

    assertThat(queryRows("SELECT * FROM %s", table))
        .isEqualTo(queryRows("SELECT * FROM %s", referenceTable));
  }

  /** Returns a statement with {@code %s} for the table. */
  private String generateWrite() {
    String filter = "id " + chooseElement("<", "=", ">") + " " + random.nextInt(10);
    return switch (random.nextInt(7)) {
      case 0, 1 -> "INSERT INTO %s VALUES " + generateRows(1 + random.nextInt(2));
      case 2 -> "INSERT OVERWRITE %s VALUES " + generateRows(2 + random.nextInt(3));
      case 3 -> "DELETE FROM %s WHERE " + filter;
      case 4 ->
          "UPDATE %s SET "
              + chooseElement(
                  "id = id + 3",
                  "id = 10 - id",
                  "code = 'a'",
                  "amount = amount * 2",
                  "parent = parent + 6")
              + " WHERE "
              + filter;
      default ->
          "MERGE INTO %s t USING (SELECT * FROM VALUES "
              + generateRows(1)
              + " AS v(id, code, amount, parent)) s"
              + " ON t."
              + chooseElement("id = s.id", "code = s.code")
              + " WHEN MATCHED THEN "
              + chooseElement("UPDATE SET *", "UPDATE SET amount = s.amount", "DELETE")
              + " WHEN NOT MATCHED THEN INSERT *";
    };
  }

  private String generateRows(int rowCount) {
    return Stream.generate(() ->
            "(%s, %s, %d, %d)"
                .formatted(
                    random.nextInt(8) == 0 ? "int(NULL)" : random.nextInt(10),
                    chooseElement("'a'", "'b'", "string(NULL)"),
                    random.nextInt(10),
                    random.nextInt(10)))
        .limit(rowCount)
        .collect(Collectors.joining(", "));
  }

  private String chooseElement(String... values) {
    return values[random.nextInt(values.length)];
  }
}
