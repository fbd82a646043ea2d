package io.arrowproof.sql.checks.contract;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The value that a property describes: the row, a column, a struct field or a collection element.
 *
 * @param names the physical names from the row to the value
 * @param sql an expression for the value; empty for the row
 * @param type null if the input has no such value
 * @param quantifier converts a condition on the value to a condition on the row
 * @param lambdaDepth the number of enclosing arrays and maps
 * @param parentSql the enclosing struct, or null if the value is not a struct field
 */
record PropertyScope(
    List<String> names,
    String sql,
    @Nullable DataType type,
    UnaryOperator<String> quantifier,
    int lambdaDepth,
    @Nullable String parentSql) {
  static PropertyScope ofRow(StructType schema) {
    return new PropertyScope(List.of(), "", schema, UnaryOperator.identity(), 0, null);
  }

  /** Returns the scope of a struct field. An exact match of {@code name} precedes other cases. */
  PropertyScope enterField(String name) {
    DataType fieldType =
        Stream.of(type instanceof StructType struct ? struct.fields() : new StructField[0])
            .filter(field -> field.name().equalsIgnoreCase(name))
            .max(Comparator.comparing(field -> field.name().equals(name)))
            .map(StructField::dataType)
            .orElse(null);
    String identifier = SqlText.toIdentifier(List.of(name));
    // Checks do not substitute variables, so they need no IDENTIFIER clause, and allow none.
    String quotedName = identifier.equals(name) ? name : SqlText.quoteName(name);
    return new PropertyScope(
        appendName(name),
        isRow() ? quotedName : sql + "." + quotedName,
        fieldType,
        quantifier,
        lambdaDepth,
        isRow() ? null : sql);
  }

  PropertyScope enterPath(List<String> fieldNames) {
    PropertyScope scope = this;
    for (String name : fieldNames) {
      scope = scope.enterField(name);
    }
    return scope;
  }

  PropertyScope enterElement() {
    return enterCollection(
        "element", sql, type instanceof ArrayType array ? array.elementType() : null);
  }

  PropertyScope enterMapKey() {
    return enterCollection(
        "key", "map_keys(" + sql + ")", type instanceof MapType map ? map.keyType() : null);
  }

  PropertyScope enterMapValue() {
    return enterCollection(
        "value", "map_values(" + sql + ")", type instanceof MapType map ? map.valueType() : null);
  }

  private PropertyScope enterCollection(
      String name, String arraySql, @Nullable DataType elementType) {
    String variable = "item" + (lambdaDepth + 1);
    return new PropertyScope(
        appendName(name),
        variable,
        elementType,
        condition ->
            quantifier.apply("forall(%s, %s -> %s)".formatted(arraySql, variable, condition)),
        lambdaDepth + 1,
        null);
  }

  private List<String> appendName(String name) {
    return Stream.concat(names.stream(), Stream.of(name)).toList();
  }

  boolean isRow() {
    return names.isEmpty();
  }

  /** Returns a rule name such as {@code address.zip.required}. */
  String createRuleName(String suffix) {
    return isRow() ? suffix : ColumnPath.of(names) + "." + suffix;
  }

  DataType getType() {
    if (type == null) {
      throw new UnsupportedRuleException("the input has no column " + ColumnPath.of(names));
    }
    return type;
  }

  <T extends DataType> T requireType(Class<T> expectedClass, String typeName) {
    if (!expectedClass.isInstance(getType())) {
      throw new UnsupportedRuleException(
          "the rule applies to "
              + typeName
              + ", but the column has type "
              + getType().simpleString());
    }
    return expectedClass.cast(getType());
  }

  /** Returns {@link #sql} for use in a key or an aggregate. */
  String getColumnSql() {
    getType();
    if (lambdaDepth > 0) {
      throw new UnsupportedRuleException(
          "the rule needs one value per row, but this is inside an array or map");
    }
    return sql;
  }

  /** Returns the row condition that {@code condition} is not false for any value. */
  String toRowCondition(String condition) {
    getType();
    return quantifier.apply(condition);
  }

  /** Returns the condition that the value is not null, unless its enclosing struct is. */
  String createNotNullCondition() {
    return (parentSql == null ? "" : parentSql + " IS NULL OR ") + sql + " IS NOT NULL";
  }
}
