package io.arrowproof.sql.audit;

import io.arrowproof.engine.internal.text.EnumParser;
import io.arrowproof.formats.listing.FileExclusions;
import io.arrowproof.formats.schema.ReaderOptions;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.jspecify.annotations.Nullable;

/** The arguments of the table function, as text. A NULL argument is treated as omitted. */
final class AuditArguments {
  enum ArgumentName {
    LEVEL,
    PATH,
    TABLE_NAME,
    LIKE_TABLE,
    FORMAT,
    BRANCH,
    SNAPSHOT,
    SINCE_SNAPSHOT,
    IGNORE,
    OPTIONS,
    EXCLUDE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final List<ArgumentName> POSITIONAL_NAMES =
      List.of(ArgumentName.LEVEL, ArgumentName.PATH);
  private static final String USAGE =
      "as in validate_arrow('full', path => '/landing') or"
          + " validate_arrow('full', table_name => 'db.orders')";

  private final Map<ArgumentName, String> values = new EnumMap<>(ArgumentName.class);
  private final Map<ArgumentName, List<?>> arrayValues = new EnumMap<>(ArgumentName.class);
  private final Map<String, String> readerOptions = new LinkedHashMap<>();

  /**
   * Parses {@code arguments}, or throws an {@link IllegalArgumentException} that names the invalid
   * one.
   */
  AuditArguments(List<Expression> arguments) {
    for (int index = 0; index < arguments.size(); index++) {
      Expression argument = arguments.get(index);
      if (argument instanceof NamedArgumentExpression namedArgument) {
        addArgument(
            EnumParser.parseConstant(
                "argument name", namedArgument.key(), List.of(ArgumentName.values())),
            namedArgument.value());
      } else {
        checkArgument(
            index < POSITIONAL_NAMES.size(), "takes its other arguments by name, " + USAGE);
        addArgument(POSITIONAL_NAMES.get(index), argument);
      }
    }
    checkArgument(hasArgument(ArgumentName.LEVEL), "needs a level, " + USAGE);
    checkArgument(
        hasArgument(ArgumentName.PATH) != hasArgument(ArgumentName.TABLE_NAME),
        "needs either path or table_name, " + USAGE);
    checkOnlyUsedWith(
        ArgumentName.PATH,
        ArgumentName.LIKE_TABLE,
        ArgumentName.FORMAT,
        ArgumentName.OPTIONS,
        ArgumentName.EXCLUDE);
    checkOnlyUsedWith(
        ArgumentName.TABLE_NAME,
        ArgumentName.BRANCH,
        ArgumentName.SNAPSHOT,
        ArgumentName.SINCE_SNAPSHOT);
    checkArgument(
        !hasArgument(ArgumentName.BRANCH) || !hasArgument(ArgumentName.SNAPSHOT),
        "takes a branch or a snapshot, not both");
  }

  boolean hasArgument(ArgumentName name) {
    return values.containsKey(name);
  }

  /** Returns the value of an argument that is present. Only {@code ignore} may be blank. */
  String getText(ArgumentName name) {
    String text = values.getOrDefault(name, "");
    checkArgument(
        name == ArgumentName.IGNORE || !text.isBlank(), "needs a " + name + " that is not blank");
    return text;
  }

  /** Returns the {@code path} argument, which is a string or an array of strings. */
  List<Path> getPaths() {
    List<?> paths = arrayValues.getOrDefault(ArgumentName.PATH, List.of());
    checkArgument(
        !paths.isEmpty()
            && paths.stream().allMatch(path -> path != null && !path.toString().isBlank()),
        "needs a path that is not blank");
    return paths.stream().map(path -> new Path(path.toString())).toList();
  }

  FileExclusions getExclusions() {
    return new FileExclusions(
        arrayValues.getOrDefault(ArgumentName.EXCLUDE, List.of()).stream()
            .map(glob -> Objects.toString(glob, ""))
            .toList());
  }

  /** Returns the {@code options} argument, or null if it is omitted. */
  @Nullable ReaderOptions getReaderOptions() {
    return hasArgument(ArgumentName.OPTIONS) ? ReaderOptions.parseOptions(readerOptions) : null;
  }

  AuditableTable.Version getVersion() {
    return new AuditableTable.Version(
        hasArgument(ArgumentName.BRANCH) ? getText(ArgumentName.BRANCH) : null,
        getSnapshotId(ArgumentName.SNAPSHOT),
        getSnapshotId(ArgumentName.SINCE_SNAPSHOT));
  }

  private @Nullable Long getSnapshotId(ArgumentName name) {
    try {
      return hasArgument(name) ? Long.valueOf(getText(name).strip()) : null;
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "Cannot parse " + name + " '" + getText(name) + "': expected a snapshot id", e);
    }
  }

  private void addArgument(ArgumentName name, Expression argument) {
    checkArgument(!hasArgument(name), "received " + name + " twice");
    checkArgument(argument.foldable(), "needs a constant for " + name);
    Object value = argument.eval(null);
    if (value == null) {
      return;
    }
    values.put(name, value.toString());
    if (name == ArgumentName.OPTIONS) {
      addReaderOptions(value, argument.dataType());
    } else if (name == ArgumentName.PATH || name == ArgumentName.EXCLUDE) {
      arrayValues.put(
          name,
          value instanceof ArrayData array && argument.dataType() instanceof ArrayType type
              ? Arrays.asList(array.toObjectArray(type.elementType()))
              : List.of(value));
    } else {
      checkArgument(
          !(value instanceof ArrayData || value instanceof MapData),
          "takes an array only for path and exclude, and a map only for options");
    }
  }

  private void addReaderOptions(Object value, DataType type) {
    checkArgument(
        value instanceof MapData, "needs a map for options, such as map('header', 'true')");
    Object[] optionNames = ((MapData) value).keyArray().toObjectArray(((MapType) type).keyType());
    Object[] optionValues =
        ((MapData) value).valueArray().toObjectArray(((MapType) type).valueType());
    for (int index = 0; index < optionNames.length; index++) {
      checkArgument(optionValues[index] != null, "needs a value that is not NULL for each option");
      readerOptions.put(optionNames[index].toString(), optionValues[index].toString());
    }
    values.put(ArgumentName.OPTIONS, readerOptions.toString());
  }

  private void checkOnlyUsedWith(
      ArgumentName requiredArgument, ArgumentName... dependentArguments) {
    for (ArgumentName dependentArgument : dependentArguments) {
      checkArgument(
          !hasArgument(dependentArgument) || hasArgument(requiredArgument),
          "takes " + dependentArgument + " only with " + requiredArgument);
    }
  }

  private static void checkArgument(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException("The table function validate_arrow " + message);
    }
  }

  /** Shown in query plans. */
  @Override
  public String toString() {
    return values.toString();
  }
}
