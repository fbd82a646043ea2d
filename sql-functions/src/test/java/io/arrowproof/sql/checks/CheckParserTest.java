package io.arrowproof.sql.checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arrowproof.engine.ColumnPath;
import java.util.List;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CheckParserTest {
  private static CheckConstraint parseCheck(String text) {
    return new CheckDefinition("c", text, null).parseConstraint("t", new SQLConf());
  }

  @Test
  void parsesKeysWithAllClauses() {
    CheckConstraint check =
        parseCheck(
            "foreign key (a, `b.c`.d) References lake.db.`my t` (x, y) /* note */"
                + " allow 2.5 percent for new rows on violation warn -- note");

    assertThat(check.body())
        .isEqualTo(
            new CheckBody.ForeignKey(
                List.of(ColumnPath.of("a"), ColumnPath.of("b.c", "d")),
                List.of("lake", "db", "my t"),
                List.of(ColumnPath.of("x"), ColumnPath.of("y"))));
    assertThat(check.isForNewRows()).isTrue();
    assertThat(check.getAction(OnFailure.FAIL)).isEqualTo(OnFailure.WARN);
    assertThat(check.isAllowed(25, 1000)).isTrue();
    assertThat(check.isAllowed(26, 1000)).isFalse();
  }

  @Test
  void keyFailsOnTableThatQuarantines() {
    assertThat(parseCheck("UNIQUE (a)").getAction(OnFailure.QUARANTINE)).isEqualTo(OnFailure.FAIL);
    assertThat(parseCheck("a > 0").getAction(OnFailure.QUARANTINE)).isEqualTo(OnFailure.QUARANTINE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unique",
        "unique > 0",
        "assert - 1 > 0",
        "assert IN (1, 2)",
        "assert IS NOT NULL",
        "primary AND key",
        "allow > rows",
        "allow.rows",
        "s <> '😀 ON VIOLATION WARN'",
        "a > 0 -- ALLOW 5 ROWS"
      })
  void doesNotParseClauseKeywordsInsideRowCondition(String text) {
    CheckConstraint check = parseCheck(text);

    assertThat(check.body()).isEqualTo(new CheckBody.Condition(text.replaceAll(" --.*", "")));
    assertThat(check.allowance()).isNull();
    assertThat(check.onViolation()).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "ASSERT -sum(a) < 0, false",
    "ASSERT (count(*)) > 0, false",
    "assert NOT bool_or(a), false",
    "ASSERT EACH WRITE count(*) > 0, true"
  })
  void parsesAssertions(String text, boolean isPerWrite) {
    assertThat(parseCheck(text).body())
        .isInstanceOfSatisfying(
            CheckBody.Assertion.class, body -> assertThat(body.isPerWrite()).isEqualTo(isPerWrite));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                     | position 0: expected a condition
          UNIQUE id                              | position 7: expected '(' but found 'id'
          UNIQUE ()                              | position 8: expected a column name
          PRIMARY KEY (a, b                      | position 17: expected ')' but found the end
          UNIQUE (a) ON VIOLATION IGNORE         | position 11: expected a clause
          UNIQUE (a) FOR NEW ROWS ALLOW 1 ROWS   | position 11: expected a clause
          FOREIGN KEY (a, b) REFERENCES p (x)    | position 32: expected 2 referenced
          FOREIGN KEY (a) REFERENCES p           | position 28: expected '('
          a > 0 ALLOW 1.5 ROWS                   | position 12: expected an integer
          a > 0 ALLOW 101 PERCENT                | position 12: expected a percentage
          a > 0 ALLOW -1 ROWS                    | pos 12
          a > 0 WARN                             | position 6: expected a clause
          ASSERT count(*) > > 1                  | pos 18
          """)
  void syntaxErrorHasPositionAndAcceptedForms(String text, String expected) {
    assertThatThrownBy(() -> parseCheck(text))
        .isInstanceOf(InvalidCheckException.class)
        .hasMessageContainingAll(expected, "PRIMARY KEY (columns)");
  }

  @ParameterizedTest
  @CsvSource({
    "UNIQUE (a) ON VIOLATION QUARANTINE, validate_rows",
    "ASSERT count(*) > 0 ON VIOLATION QUARANTINE, validate_rows",
    "ASSERT count(*) > 0 ALLOW 1 ROWS, does not apply to ASSERT",
    "ASSERT count(*) > 0 FOR NEW ROWS, ASSERT EACH WRITE"
  })
  void rejectsClauseThatDoesNotApply(String text, String expected) {
    assertThatThrownBy(() -> parseCheck(text)).hasMessageContaining(expected);
  }

  @Test
  void rejectsStoredSettingOutsideTheAllowlist() {
    String settings = CheckSettings.captureSettings(new SQLConf()) + ",spark.sql.extensions=x";

    assertThatThrownBy(
            () -> new CheckDefinition("c", "a > 0", settings).parseConstraint("t", new SQLConf()))
        .hasMessageContaining("'spark.sql.extensions' is not a setting that a check stores");
  }
}
