package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.EnumParser;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.compat.FunctionDescriptor;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The arguments of the functions in {@link CheckFunctions}. NULL counts as omitted. */
final class CheckArguments {
  private enum Name {
    TABLE_NAME,
    CHECKS,
    CHECKS_OF,
    CONTRACT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final String functionName;
  private final String example;
  private final Map<Name, String> stringValues = new EnumMap<>(Name.class);
  private @Nullable List<CheckDefinition> checks;

  /** Throws an {@link IllegalArgumentException} if an argument is unknown, repeated or mistyped. */
  CheckArguments(FunctionDescriptor function, List<Expression> arguments) {
    this.functionName = function.name();
    this.example = StringUtils.substringBetween(function.examples(), "FROM ", ";");
    Set<Name> seenNames = new HashSet<>();
    for (Expression argument : arguments) {
      Name name = seenNames.isEmpty() ? Name.TABLE_NAME : Name.CHECKS;
      Expression value = argument;
      if (argument instanceof NamedArgumentExpression namedArgument) {
        name =
            EnumParser.parseConstant("argument name", namedArgument.key(), List.of(Name.values()));
        value = namedArgument.value();
      }
      requireArgument(seenNames.add(name), "was passed " + name + " twice");
      requireArgument(value.foldable(), "needs a constant for " + name);
      Object constant = value.eval(null);
      if (constant != null && name == Name.CHECKS) {
        checks = readChecks(constant, value.dataType());
      } else if (constant != null) {
        requireArgument(constant instanceof UTF8String, "needs a string for " + name);
        stringValues.put(name, constant.toString());
      }
    }
    requireArgument(stringValues.containsKey(Name.TABLE_NAME), "needs table_name");
  }

  String getTableName() {
    return Objects.requireNonNull(stringValues.get(Name.TABLE_NAME));
  }

  @Nullable String getChecksOf() {
    return stringValues.get(Name.CHECKS_OF);
  }

  @Nullable String getContract() {
    return stringValues.get(Name.CONTRACT);
  }

  @Nullable List<CheckDefinition> getChecks() {
    return checks;
  }

  private List<CheckDefinition> readChecks(Object constant, DataType type) {
    requireArgument(constant instanceof MapData, "needs a map from name to definition for checks");
    MapData map = (MapData) constant;
    Object[] checkNames = map.keyArray().toObjectArray(((MapType) type).keyType());
    Object[] definitions = map.valueArray().toObjectArray(((MapType) type).valueType());
    List<CheckDefinition> checkDefinitions = new ArrayList<>();
    for (int index = 0; index < checkNames.length; index++) {
      requireArgument(
          checkNames[index] instanceof UTF8String name
              && name.numBytes() > 0
              && definitions[index] instanceof UTF8String,
          "needs a non-empty string for each name in checks, and a string for each definition");
      checkDefinitions.add(
          new CheckDefinition(checkNames[index].toString(), definitions[index].toString(), null));
    }
    return checkDefinitions;
  }

  void requireArgument(boolean condition, String reason) {
    if (!condition) {
      throw new IllegalArgumentException(
          SqlText.escapeControlCharacters(
              "%s %s. Example: %s".formatted(functionName, reason, example)));
    }
  }
}
