package io.arrowproof.write.ddl;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.CheckDefinition;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ConstraintCommand;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableConstraints;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.UnsetTableProperties;
import org.apache.spark.sql.internal.SQLConf;

/** Maps the standard constraint DDL on a gated table to the properties of checks. */
final class ConstraintDdl {
  private ConstraintDdl() {}

  /** Registers the rule that rewrites {@code ADD CONSTRAINT} and {@code DROP CONSTRAINT}. */
  static void registerRules(SparkSessionExtensions extensions, GatedTableFormat format) {
    TableConstraints.registerNotEnforcedListener(
        extensions, (spark, command) -> rejectIfGated(spark, command, format));
    extensions.injectPostHocResolutionRule(spark ->
        ScalaInterop.<LogicalPlan>toRule(plan ->
            TableConstraints.matchCommand(plan)
                .filter(command -> format.isGated(command.table().table()))
                .map(ConstraintDdl::rewriteCommand)
                .orElse(plan)));
  }

  /** Returns the declared properties of {@code command}, and one for each of its constraints. */
  static Map<String, String> getPropertiesWithConstraints(CreateTableCommand command) {
    Map<String, String> properties = command.getProperties();
    TableConstraints.getDefinitions(command.spec())
        .forEach((constraintName, definition) -> {
          if (properties.put(CheckProperties.DEFINITION_PREFIX + constraintName, definition)
              != null) {
            throw createError(
                "The constraint %s is also declared in TBLPROPERTIES".formatted(constraintName));
          }
        });
    return properties;
  }

  private static LogicalPlan rewriteCommand(ConstraintCommand command) {
    ResolvedTable table = command.table();
    List<String> checkNames =
        CheckProperties.getDefinitions(table.table().properties()).stream()
            .map(CheckDefinition::name)
            .toList();
    // A constraint's name is an identifier, so it follows spark.sql.caseSensitive.
    String checkName =
        checkNames.contains(command.constraintName()) || SQLConf.get().caseSensitiveAnalysis()
            ? command.constraintName()
            : checkNames.stream()
                .filter(command.constraintName()::equalsIgnoreCase)
                .findFirst()
                .orElse(command.constraintName());
    String key = CheckProperties.DEFINITION_PREFIX + checkName;
    String definition = command.definition();
    if (definition == null) {
      if (!checkNames.contains(checkName) && !command.ifExists()) {
        throw createError(
            "Table %s has no constraint %s: its checks are %s"
                .formatted(table.name(), checkName, checkNames));
      }
      return new UnsetTableProperties(table, ScalaInterop.toSeq(List.of(key)), true);
    }

    if (checkNames.contains(checkName)) {
      throw createError(
          "Table %s already has a constraint %s. Drop it first".formatted(table.name(), checkName));
    }
    return new SetTableProperties(table, ScalaInterop.toMap(Map.of(key, definition)));
  }

  private static void rejectIfGated(
      SparkSession spark, LogicalPlan unresolvedCommand, GatedTableFormat format) {
    String provider = null;
    for (Object argument : CaseClasses.getArguments(unresolvedCommand)) {
      if (argument instanceof TableSpecBase spec && spec.provider().isDefined()) {
        provider = spec.provider().get();
      }
    }
    LogicalPlan target =
        spark.sessionState().analyzer().execute(unresolvedCommand.children().head());
    if ((target instanceof ResolvedTable table && format.isGated(table.table()))
        || (target instanceof ResolvedIdentifier identifier
            && format.createsGatedTable(identifier.catalog(), provider))) {
      throw AnalysisErrors.throwError(
          "NOT ENFORCED is not supported: Arrowproof enforces every constraint of the table. To"
              + " only report violations, set a check with ON VIOLATION WARN");
    }
  }

  private static RuntimeException createError(String message) {
    return AnalysisErrors.throwError(SqlText.escapeControlCharacters(message));
  }
}
