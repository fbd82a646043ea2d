package io.arrowproof.sql.checks;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SqlToken;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.jspecify.annotations.Nullable;

/**
 * Parses a check's definition. Spark's lexer and parser handle quoting, comments and expressions,
 * under the active {@code SQLConf}. Errors are {@link IllegalArgumentException}s.
 */
final class CheckParser {
  private static final String ACCEPTED_FORMS =
      "The accepted forms are: condition | UNIQUE (columns) | PRIMARY KEY (columns)"
          + " | FOREIGN KEY (columns) REFERENCES table (columns) | ASSERT [EACH WRITE] condition,"
          + " followed by [ALLOW n ROWS | ALLOW p PERCENT] [FOR NEW ROWS]"
          + " [ON VIOLATION FAIL | WARN | QUARANTINE]";

  private final String text;
  private final List<SqlToken> tokens;

  /** The tokens from {@code position} up to {@code limit} are not yet consumed. */
  private int position;

  private int limit;

  CheckParser(String text) {
    this.text = text;
    this.tokens = SqlToken.tokenizeSql(text);
    this.limit = tokens.size();
  }

  /** Not the session's parser, which would substitute variables such as {@code ${env:HOME}}. */
  static Expression parseExpression(String sql) {
    return CatalystSqlParser$.MODULE$.parseExpression(sql);
  }

  CheckConstraint parseConstraint(String checkName, CheckSettings settings) {
    // No SQL expression ends in one of the clauses, so they are consumed from the end.
    OnFailure action = parseAction();
    boolean isForNewRows = acceptSuffix("FOR", "NEW", "ROWS");
    Allowance allowance = parseAllowance();
    CheckBody body = parseBody();
    if (action == OnFailure.QUARANTINE && !(body instanceof CheckBody.Condition)) {
      throw new IllegalArgumentException(
          "ON VIOLATION QUARANTINE applies only to a row condition; a key or an assertion can FAIL"
              + " or WARN. Use validate_rows to separate the violating rows before the write");
    }
    if (body instanceof CheckBody.Assertion assertion) {
      if (allowance != null) {
        throw new IllegalArgumentException("ALLOW counts rows, so it does not apply to ASSERT");
      }
      if (isForNewRows && !assertion.isPerWrite()) {
        throw new IllegalArgumentException(
            "FOR NEW ROWS does not apply to ASSERT, which covers the table; use ASSERT EACH WRITE");
      }
    }
    return new CheckConstraint(checkName, text, body, allowance, isForNewRows, action, settings);
  }

  private @Nullable OnFailure parseAction() {
    for (OnFailure action : OnFailure.values()) {
      if (acceptSuffix("ON", "VIOLATION", action.name())) {
        return action;
      }
    }
    return null;
  }

  private @Nullable Allowance parseAllowance() {
    boolean isPercent = SqlToken.matchesAt(tokens, limit - 1, "PERCENT");
    if (!SqlToken.matchesAt(tokens, limit - 3, "ALLOW")
        || !(isPercent || SqlToken.matchesAt(tokens, limit - 1, "ROWS"))
        // "allow > rows" compares two columns.
        || !tokens.get(limit - 2).text().matches("[0-9.]+")) {
      return null;
    }
    String number = tokens.get(limit - 2).text();
    Allowance allowance =
        number.equals(".") ? null : new Allowance(new BigDecimal(number), isPercent);
    if (allowance != null && !allowance.isInRange()) {
      throw createSyntaxError(limit - 2, isPercent ? "a percentage from 0 to 100" : "an integer");
    }
    limit -= allowance == null ? 0 : 3;
    return allowance;
  }

  private CheckBody parseBody() {
    CheckBody body;
    if (acceptKeywords("PRIMARY", "KEY")) {
      body = new CheckBody.UniqueKey(parseColumnList(), true);
    } else if (acceptKeywords("FOREIGN", "KEY")) {
      body = parseForeignKey();
    } else if (SqlToken.matchesAt(tokens, 0, "UNIQUE") && !startsWithColumnReference()) {
      position++;
      body = new CheckBody.UniqueKey(parseColumnList(), false);
    } else if (SqlToken.matchesAt(tokens, 0, "ASSERT") && !startsWithColumnReference()) {
      position++;
      boolean isPerWrite = acceptKeywords("EACH", "WRITE");
      body = new CheckBody.Assertion(parseCondition(), isPerWrite);
    } else {
      body = new CheckBody.Condition(parseCondition());
    }
    if (position < limit) {
      throw createSyntaxError(position, "a clause or the end of the definition");
    }
    return body;
  }

  /** Whether the first keyword is the name of a column in a row condition, as in "unique > 0". */
  private boolean startsWithColumnReference() {
    if (SqlToken.matchesAt(tokens, 1, "(")) {
      return false;
    }
    try {
      Expression parsedExpression = parseExpression(text.substring(0, tokens.get(limit - 1).end()));
      // "ASSERT -sum(x) < 0" also parses as a subtraction, and "UNIQUE id" as an alias.
      return !parsedExpression.exists(ExpressionAllowlist::isAggregateCall)
          && !(parsedExpression instanceof Alias alias
              && alias.child() instanceof UnresolvedAttribute);
    } catch (Exception e) {
      return false;
    }
  }

  private CheckBody parseForeignKey() {
    List<ColumnPath> columns = parseColumnList();
    expectKeyword("REFERENCES");
    List<String> parentTable = parseIdentifier("a table name");
    int listPosition = position;
    List<ColumnPath> parentColumns = parseColumnList();
    if (parentColumns.size() != columns.size()) {
      throw createSyntaxError(listPosition, columns.size() + " referenced column(s)");
    }
    return new CheckBody.ForeignKey(columns, parentTable, parentColumns);
  }

  private List<ColumnPath> parseColumnList() {
    expectKeyword("(");
    List<ColumnPath> columns = new ArrayList<>();
    do {
      columns.add(ColumnPath.of(parseIdentifier("a column name")));
    } while (acceptKeywords(","));
    expectKeyword(")");
    return List.copyOf(columns);
  }

  private List<String> parseIdentifier(String description) {
    int firstTokenIndex = position;
    do {
      position++;
    } while (acceptKeywords("."));
    if (position > limit) {
      throw createSyntaxError(limit, description);
    }
    String identifier =
        text.substring(tokens.get(firstTokenIndex).start(), tokens.get(position - 1).end());
    try {
      return List.copyOf(
          ScalaInterop.toList(CatalystSqlParser$.MODULE$.parseMultipartIdentifier(identifier)));
    } catch (Exception e) {
      throw createSyntaxError(firstTokenIndex, description);
    }
  }

  private String parseCondition() {
    if (position >= limit) {
      throw createSyntaxError(limit, "a condition");
    }
    int startOffset = tokens.get(position).start();
    // Replacing the keywords with spaces preserves the line and column in Spark's errors.
    String sql =
        text.substring(0, startOffset).replaceAll("[^\n]", " ")
            + text.substring(startOffset, tokens.get(limit - 1).end());
    position = limit;
    Expression parsedExpression;
    try {
      parsedExpression = parseExpression(sql);
    } catch (Exception e) {
      throw new IllegalArgumentException(
          InvalidCheckException.getReason(e) + ". " + ACCEPTED_FORMS, e);
    }
    // Spark would parse the last token of "a > 0 WARN" as an alias.
    if (parsedExpression instanceof Alias alias && isClauseKeyword(alias.name())) {
      throw createSyntaxError(limit - 1, "a clause or the end of the definition");
    }
    return sql;
  }

  private static boolean isClauseKeyword(String word) {
    return word.matches("(?i)ALLOW|FOR|ON|FAIL|WARN|QUARANTINE");
  }

  private boolean acceptKeywords(String... keywords) {
    boolean matches =
        position + keywords.length <= limit && SqlToken.matchesAt(tokens, position, keywords);
    position += matches ? keywords.length : 0;
    return matches;
  }

  private boolean acceptSuffix(String... keywords) {
    boolean matches = SqlToken.matchesAt(tokens, limit - keywords.length, keywords);
    limit -= matches ? keywords.length : 0;
    return matches;
  }

  private void expectKeyword(String keyword) {
    if (!acceptKeywords(keyword)) {
      throw createSyntaxError(position, "'" + keyword + "'");
    }
  }

  private IllegalArgumentException createSyntaxError(int tokenIndex, String expected) {
    boolean isAtEnd = tokenIndex >= tokens.size();
    return new IllegalArgumentException(
        "syntax error at position %d: expected %s but found %s. %s"
            .formatted(
                isAtEnd ? text.length() : tokens.get(tokenIndex).start(),
                expected,
                isAtEnd ? "the end" : "'" + tokens.get(tokenIndex).text() + "'",
                ACCEPTED_FORMS));
  }
}
