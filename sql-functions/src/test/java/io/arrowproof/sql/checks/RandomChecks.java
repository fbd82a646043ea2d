package io.arrowproof.sql.checks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Generates rows, and checks on them, each with a plain SQL query for its violations. */
final class RandomChecks {
  /** Values that {@code =} and a comparison of bytes treat differently, by column. */
  private static final SortedMap<String, List<String>> VALUES =
      new TreeMap<>(
          Map.of(
              "n", List.of("0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "-1", "2147483647"),
              "d",
                  List.of(
                      "0.0D", "-0.0D", "double('NaN')", "double('inf') - double('inf')", "1.5D"),
              "s", List.of("''", "'a'", "'A'", "'a '", "'é'", "'b'"),
              "ci", List.of("'a'", "'A'", "'b'", "'B'", "'c'"),
              "m", List.of("1.00", "1.0", "2.50", "0.00"),
              "o",
                  List.of(
                      "named_struct('x', 0.0D)",
                      "named_struct('x', -0.0D)",
                      "named_struct('x', double(NULL))")));

  private static final List<String> CONDITIONS =
      List.of(
          "n BETWEEN 1 AND 7",
          "d < 1",
          "s IN ('a', 'b')",
          "ci = 'a'",
          "m > n",
          "o.x = d",
          "s IS NOT NULL");

  private static final List<String> AGGREGATE_CONDITIONS =
      List.of(
          "count(DISTINCT ci) = 3",
          "max(n) > 100",
          "avg(m) > 1.1",
          "count(*) FILTER (WHERE d > 1) < 20");

  /** {@code violationQuery} returns the ids of the violating rows; for an assertion, one row. */
  record Case(String definition, int allowedRowCount, String violationQuery) {}

  private final Random random;

  RandomChecks(long seed) {
    this.random = new Random(seed);
  }

  String generateQuery(int rowCount) {
    List<String> rows = new ArrayList<>();
    for (int id = 0; id < rowCount; id++) {
      rows.add(
          VALUES.values().stream()
              .map(values -> random.nextInt(8) == 0 ? "NULL" : chooseElement(values))
              .collect(Collectors.joining(", ", "(" + id + ", ", ")")));
    }
    return "SELECT id, ci COLLATE UTF8_LCASE AS ci, d, m, n, o, s FROM VALUES %s AS t(id, %s)"
        .formatted(String.join(", ", rows), String.join(", ", VALUES.keySet()));
  }

  List<Case> generateCases(boolean includesAssertions) {
    List<Case> cases = new ArrayList<>();
    for (int index = 0; index < 2; index++) {
      String condition = chooseElement(CONDITIONS) + " OR " + chooseElement(CONDITIONS);
      cases.add(createCase(condition, "NOT (" + condition + ")"));
      cases.add(generateUniqueKey("UNIQUE", " AND NOT (%s)"));
      cases.add(generateUniqueKey("PRIMARY KEY", " OR %s"));
      List<String> key = chooseColumns();
      cases.add(
          createCase(
              "FOREIGN KEY (%1$s) REFERENCES parent (%1$s)".formatted(String.join(", ", key)),
              "NOT (%s) AND (SELECT count(*) FROM parent b WHERE %s) = 0"
                  .formatted(formatAnyNull(key), formatEquality(key))));
      if (includesAssertions) {
        String assertion = chooseElement(AGGREGATE_CONDITIONS);
        cases.add(
            new Case("ASSERT " + assertion, 0, "SELECT 0 FROM input HAVING NOT " + assertion));
      }
    }
    return cases;
  }

  private Case generateUniqueKey(String keyword, String nullClause) {
    List<String> key = chooseColumns();
    return createCase(
        keyword + " (" + String.join(", ", key) + ")",
        "id IN (SELECT a.id FROM input a JOIN input b ON a.id <> b.id AND "
            + formatEquality(key)
            + ")"
            + nullClause.formatted(formatAnyNull(key)));
  }

  private Case createCase(String body, String violation) {
    int allowedRowCount = random.nextInt(3) * 10;
    String clause =
        random.nextBoolean() ? allowedRowCount + " ROWS" : allowedRowCount * 2.5 + " PERCENT";
    return new Case(
        body + " ALLOW " + clause, allowedRowCount, "SELECT id FROM input a WHERE " + violation);
  }

  private List<String> chooseColumns() {
    List<String> columns = new ArrayList<>(VALUES.keySet());
    Collections.shuffle(columns, random);
    return columns.subList(0, 1 + random.nextInt(3));
  }

  private String chooseElement(List<String> values) {
    return values.get(random.nextInt(values.size()));
  }

  private static String formatEquality(List<String> key) {
    return key.stream()
        .map(name -> "a." + name + " = b." + name)
        .collect(Collectors.joining(" AND "));
  }

  private static String formatAnyNull(List<String> key) {
    return key.stream().map(name -> name + " IS NULL").collect(Collectors.joining(" OR "));
  }
}
