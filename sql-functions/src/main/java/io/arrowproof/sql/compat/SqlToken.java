package io.arrowproof.sql.compat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.trees.Origin;

/**
 * A token of Spark's SQL lexer. Token type numbers differ between Spark releases, so tokens are
 * identified by text.
 *
 * @param start the index of the first char in the SQL text
 * @param end the index after the last char
 */
public record SqlToken(String text, int start, int end) {

  /** Splits {@code sql} into tokens, without whitespace and comments. */
  public static List<SqlToken> tokenizeSql(String sql) {
    // The lexer expects upper case. Mapping each code point preserves the indices.
    int[] codePoints = sql.codePoints().map(Character::toUpperCase).toArray();
    SqlBaseLexer lexer =
        new SqlBaseLexer(CharStreams.fromString(new String(codePoints, 0, codePoints.length)));
    lexer.removeErrorListeners();
    List<SqlToken> tokens = new ArrayList<>();
    int start = 0;
    for (Token token : lexer.getAllTokens()) {
      int end = sql.offsetByCodePoints(start, token.getStopIndex() - token.getStartIndex() + 1);
      if (token.getChannel() == Token.DEFAULT_CHANNEL) {
        tokens.add(new SqlToken(sql.substring(start, end), start, end));
      }
      start = end;
    }
    return tokens;
  }

  /** Whether {@code tokens} has the unquoted {@code keywords}, in any case, at {@code index}. */
  public static boolean matchesAt(List<SqlToken> tokens, int index, String... keywords) {
    return index >= 0
        && index + keywords.length <= tokens.size()
        && IntStream.range(0, keywords.length)
            .allMatch(offset -> tokens.get(index + offset).text.equalsIgnoreCase(keywords[offset]));
  }

  /** Returns the part of {@code sql} from which Spark's parser built {@code node}. */
  public static String getSourceText(Expression node, String sql) {
    Origin origin = node.origin();
    if (origin.startIndex().isEmpty() || origin.stopIndex().isEmpty()) {
      return node.sql();
    }
    return sql.substring(
        sql.offsetByCodePoints(0, (Integer) origin.startIndex().get()),
        sql.offsetByCodePoints(0, (Integer) origin.stopIndex().get() + 1));
  }
}
