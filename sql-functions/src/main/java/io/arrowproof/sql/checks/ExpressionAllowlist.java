package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SqlToken;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.ExpressionWithUnresolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.StringType;
import scala.Option;
import scala.runtime.BoxedUnit;

/**
 * Restricts the expressions of a check. Its text comes from the table's owner and runs in the
 * writer's JVM, so it may depend only on the data. Errors are {@link IllegalArgumentException}s.
 */
final class ExpressionAllowlist {
  /** Built-in functions that load classes, read files, or return a different value each time. */
  private static final Set<String> FORBIDDEN_FUNCTIONS =
      Set.of(
          "reflect",
          "try_reflect",
          "java_method",
          "from_xml",
          "schema_of_xml",
          "from_avro",
          "to_avro",
          "schema_of_avro",
          "from_protobuf",
          "to_protobuf",
          "aes_encrypt",
          "version");

  /** A string that Spark converts with the clock: a special value, or a time without a date. */
  private static final Pattern CLOCK_DEPENDENT_STRING =
      Pattern.compile(
          "[\\x00-\\x20]*(now|today|tomorrow|yesterday|T\\d|\\d{1,2}:)", Pattern.CASE_INSENSITIVE);

  private ExpressionAllowlist() {}

  /** Must precede analysis, which loads the classes and tables that the expression names. */
  static void validateParsedExpression(Expression parsed, FunctionRegistry sessionRegistry) {
    checkArgument(!parsed.exists(PlanExpression.class::isInstance), "a subquery is not allowed");
    checkArgument(
        !parsed.exists(ExpressionWithUnresolvedIdentifier.class::isInstance),
        "IDENTIFIER is not allowed");
    parsed.foreach(node -> {
      if (node instanceof UnresolvedFunction call) {
        validateFunction(getFunctionName(call), sessionRegistry);
      }
      return BoxedUnit.UNIT;
    });
  }

  static void validateResolvedExpression(Expression resolved) {
    checkArgument(resolved.deterministic(), "only deterministic expressions are allowed");
    checkArgument(
        !resolved.containsPattern(TreePattern.CURRENT_LIKE()),
        "the current time, user and session are not allowed");
    // Matched by name, because Spark 3.5 has no session variables.
    checkArgument(
        !resolved.exists(node -> node.nodeName().equals("VariableReference")),
        "a session variable is not allowed");
  }

  /** Rejects a literal such as {@code TIMESTAMP'now'}, which the parser has already evaluated. */
  static void rejectClockLiterals(String sql) {
    List<SqlToken> tokens = SqlToken.tokenizeSql(sql);
    for (int index = 1; index < tokens.size(); index++) {
      String token = tokens.get(index).text();
      if (tokens.get(index - 1).text().matches("(?i)DATE|TIMESTAMP(_[LN]TZ)?")
          && token.matches("(?is)R?['\"].*")
          && CheckParser.parseExpression(token) instanceof Literal literal) {
        rejectClockString(literal);
      }
    }
  }

  /**
   * Rejects a conversion such as {@code ts > 'today'}, once analysis has made the cast explicit.
   */
  static void rejectClockCasts(Expression resolved) {
    resolved.foreach(node -> {
      if (node instanceof Cast cast
          && cast.dataType().typeName().matches("date|timestamp.*")
          && cast.child().dataType() instanceof StringType
          && cast.child().foldable()) {
        rejectClockString(cast.child());
      }
      return BoxedUnit.UNIT;
    });
  }

  /** Whether an unresolved node calls a built-in aggregate function. */
  static boolean isAggregateCall(Expression node) {
    // The parser resolves first, last and any_value itself.
    return node instanceof AggregateExpression
        || (node instanceof UnresolvedFunction call
            && findBuiltIn(getFunctionName(call))
                .exists(function -> "agg_funcs".equals(function.getGroup())));
  }

  static String getFunctionName(UnresolvedFunction call) {
    return String.join(".", ScalaInterop.<String>toList(call.nameParts())).toLowerCase(Locale.ROOT);
  }

  private static void rejectClockString(Expression constant) {
    String value = String.valueOf(constant.eval(null));
    checkArgument(
        !CLOCK_DEPENDENT_STRING.matcher(value).lookingAt(),
        "the date or timestamp '" + value + "' depends on the current time, which is not allowed");
  }

  static void validateFunction(String name, FunctionRegistry sessionRegistry) {
    Option<ExpressionInfo> builtIn = findBuiltIn(name);
    checkArgument(
        builtIn.isDefined(), "only built-in functions are allowed, and " + name + " is not one");
    checkArgument(!FORBIDDEN_FUNCTIONS.contains(name), "the function " + name + " is not allowed");
    checkArgument(
        ScalaInterop.<FunctionIdentifier>toList(sessionRegistry.listFunction()).stream()
            .filter(function -> function.funcName().equals(name) && !isPersistent(function))
            .allMatch(function -> builtIn.equals(sessionRegistry.lookupFunction(function))),
        "a user function shadows the built-in " + name + " in this session");
  }

  /** Since Spark 4.2, built-in and temporary functions are qualified with the catalog "system". */
  private static boolean isPersistent(FunctionIdentifier function) {
    return function.database().isDefined() && !function.catalog().contains("system");
  }

  private static Option<ExpressionInfo> findBuiltIn(String name) {
    return FunctionRegistry$.MODULE$.builtin().lookupFunction(new FunctionIdentifier(name));
  }

  private static void checkArgument(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
