package io.arrowproof.sql.functions;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.SparkTypes;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.DataTypes;

/** Builds expressions from function arguments, and rejects invalid arguments at analysis. */
record FunctionBuilders(Supplier<Ignored> ignored) {
  private static final String EXPECTED_LEVEL = "a level, 'full' or 'strict'";
  private static final String EXPECTED_CHARSET =
      "a charset such as ISO-8859-1, windows-1252, ISO-8859-15, windows-1251, Shift_JIS, GBK,"
          + " Big5, EUC-KR, or any other that the JVM supports";

  Expression buildValidateArrow(List<Expression> arguments) {
    String usage = "validate_arrow(level[, column, ...])";
    requireArguments(usage, arguments, 1);
    Level level = parseLevel(usage, arguments.get(0));
    return ValidateArrow.of(
        arguments.size() == 1
            ? new UnresolvedAllColumns(level, ignored.get())
            : createFindingsExpression(level, arguments.subList(1, arguments.size())));
  }

  Expression buildIsValidArrow(List<Expression> columns) {
    requireArguments("is_valid_arrow(column, ... | *)", columns, 1);
    return new IsValidArrow(
        ScalaInterop.toSeq(columns), ValidationSpec.of(columns, Level.FULL, ignored.get()));
  }

  Expression buildArrowFindings(List<Expression> columns) {
    requireArguments("arrow_findings(column, ... | *)", columns, 1);
    return createFindingsExpression(Level.FULL, columns);
  }

  Expression buildArrowFindingsAt(List<Expression> arguments) {
    String usage = "arrow_findings_at(level, column, ... | *)";
    requireArguments(usage, arguments, 2);
    return createFindingsExpression(
        parseLevel(usage, arguments.get(0)), arguments.subList(1, arguments.size()));
  }

  Expression buildRepairUtf8(List<Expression> arguments) {
    String usage = "repair_utf8(value, charset)";
    requireArguments(usage, arguments, 2);
    int lastIndex = arguments.size() - 1;
    String charset =
        parseCharset(evaluateConstantString(usage, arguments.get(lastIndex), EXPECTED_CHARSET));
    if (lastIndex == 1) {
      return new RepairUtf8(
          arguments.get(0), ValidationSpec.getColumnPath(arguments.get(0)), charset);
    }
    List<Expression> fields = new ArrayList<>();
    for (Expression value : arguments.subList(0, lastIndex)) {
      ColumnPath path = ValidationSpec.getColumnPath(value);
      fields.add(Literal.create(String.join(".", path.getNames()), DataTypes.StringType));
      fields.add(new RepairUtf8(value, path, charset));
    }
    return new CreateNamedStruct(ScalaInterop.toSeq(fields));
  }

  private ArrowFindings createFindingsExpression(Level level, List<Expression> columns) {
    return new UnresolvedAllColumns(level, ignored.get()).bindColumns(columns);
  }

  private static void requireArguments(String usage, List<Expression> arguments, int minCount) {
    if (arguments.size() < minCount) {
      throw AnalysisErrors.throwError("Too few arguments: expected " + usage);
    }
    for (Expression argument : arguments) {
      if (argument instanceof NamedArgumentExpression namedArgument) {
        throw AnalysisErrors.throwError(
            "%s takes no argument named %s. To audit files or a table, write SELECT * FROM validate_arrow(level, path => ...)"
                .formatted(usage, namedArgument.key()));
      }
    }
  }

  private static Level parseLevel(String usage, Expression argument) {
    String text = evaluateConstantString(usage, argument, EXPECTED_LEVEL);
    Level level = AnalysisErrors.parseOrThrow(() -> Level.parse(text));
    if (!level.includes(Level.FULL)) {
      throw AnalysisErrors.throwError(
          ("%s takes level full or strict: Spark has already decoded these rows, so level %2$s could"
                  + " never fail. To check the stored files, use the table function: SELECT * FROM"
                  + " validate_arrow('%2$s', path => ...)")
              .formatted(usage, level));
    }
    return level;
  }

  private static String parseCharset(String text) {
    try {
      return Charset.forName(text.strip()).name();
    } catch (IllegalArgumentException e) {
      throw AnalysisErrors.throwError(
          "Cannot parse charset '" + text + "': expected " + EXPECTED_CHARSET);
    }
  }

  private static String evaluateConstantString(String usage, Expression argument, String expected) {
    Object value =
        argument.foldable() && SparkTypes.isString(argument.dataType())
            ? argument.eval(null)
            : null;
    if (value == null) {
      throw AnalysisErrors.throwError(
          "%s: expected a constant string with %s, but found %s"
              .formatted(usage, expected, ValidationSpec.getColumnPath(argument)));
    }
    return value.toString();
  }
}
