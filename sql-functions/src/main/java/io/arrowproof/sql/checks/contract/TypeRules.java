package io.arrowproof.sql.checks.contract;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Compares a property's {@code logicalType} and {@code physicalType} with the input's schema. */
final class TypeRules {
  /**
   * The Spark type names of each logical type. Before ODCS 3.1, {@code date} covered timestamps.
   */
  private static final Map<String, String> SPARK_TYPE_PATTERNS =
      Map.of(
          "string",
          "(string|varchar|char).*",
          "date",
          "date|timestamp.*",
          "timestamp",
          "timestamp.*",
          "time",
          "time(\\(.*)?",
          "number",
          "(tiny|small|big)?int|float|double|decimal.*",
          "integer",
          "(tiny|small|big)?int|decimal\\(\\d+,0\\)",
          "boolean",
          "boolean",
          "object",
          "(struct|map|variant).*",
          "map",
          "map.*",
          "array",
          "array.*");

  private TypeRules() {}

  static void addRules(RuleCollector rules, ContractNode property, PropertyScope scope) {
    String logicalType = property.getChild("logicalType").getText("");
    rules.addSchemaRule(
        scope.createRuleName("logicalType"),
        logicalType.isEmpty() ? "the column exists" : "logicalType: " + logicalType,
        () -> findLogicalMismatch(scope, logicalType));
    ContractNode physicalType = property.getChild("physicalType");
    if (physicalType.isPresent()) {
      rules.addSchemaRule(
          scope.createRuleName("physicalType"),
          "physicalType: " + physicalType.getRawText(),
          () -> findPhysicalMismatch(scope.getType(), physicalType.getText()));
    }
  }

  private static Optional<String> findLogicalMismatch(PropertyScope scope, String logicalType) {
    if (scope.type() == null) {
      return Optional.of("the input has no column " + ColumnPath.of(scope.names()));
    }
    String pattern =
        logicalType.isEmpty()
            ? ".*"
            : SPARK_TYPE_PATTERNS.get(logicalType.equals("vector") ? "array" : logicalType);
    if (pattern == null) {
      throw new IllegalArgumentException("unknown logicalType " + logicalType);
    }
    return describeMismatch(
        scope.type().catalogString().matches("(?s)" + pattern), logicalType, scope.type());
  }

  private static Optional<String> findPhysicalMismatch(DataType actualType, String physicalType) {
    // Spark defaults to precision 10 for a DECIMAL without parameters.
    if (physicalType.matches("(?i)decimal|numeric")) {
      return describeMismatch(actualType instanceof DecimalType, physicalType, actualType);
    }
    DataType expectedType;
    try {
      expectedType =
          CharVarcharUtils.replaceCharVarcharWithString(
              CatalystSqlParser$.MODULE$.parseDataType(physicalType));
    } catch (Exception e) {
      throw new UnsupportedRuleException("physicalType is not a Spark SQL type");
    }
    return describeMismatch(
        expectedType.catalogString().equalsIgnoreCase(actualType.catalogString()),
        physicalType,
        actualType);
  }

  static Optional<String> describeMismatch(
      boolean isMatch, String expectedType, DataType actualType) {
    return isMatch
        ? Optional.empty()
        : Optional.of(
            "expected the type " + expectedType + " but found " + actualType.simpleString());
  }
}
