package io.arrowproof.write.ddl;

import io.arrowproof.sql.checks.CheckContext;
import io.arrowproof.sql.checks.CheckProperties;
import io.arrowproof.sql.checks.CheckValidator;
import io.arrowproof.sql.compat.AnalysisErrors;
import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableConstraints;
import io.arrowproof.write.WritePolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.internal.SQLConf;

/** Validates Arrowproof's properties when a gated table is created, replaced or altered. */
public final class ValidateTableDdlStrategy extends SparkStrategy {
  /** The index of {@code properties} among the arguments of a {@link TableSpec}. */
  private static final int PROPERTIES_INDEX = 0;

  private final SparkSession spark;
  private final GatedTableFormat format;

  private ValidateTableDdlStrategy(SparkSession spark, GatedTableFormat format) {
    this.spark = spark;
    this.format = format;
  }

  /** Registers this strategy, the constraint DDL, and the rule for ungated tables. */
  public static void registerRules(SparkSessionExtensions extensions, GatedTableFormat format) {
    extensions.injectPlannerStrategy(spark -> new ValidateTableDdlStrategy(spark, format));
    UngatedPropertiesRule.registerRule(extensions, format);
    ConstraintDdl.registerRules(extensions, format);
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    return ScalaInterop.toSeq(planCommand(plan).stream().toList());
  }

  private Optional<SparkPlan> planCommand(LogicalPlan plan) {
    if (plan instanceof AlterTableCommand alter
        && alter.table() instanceof ResolvedTable table
        && format.isGated(table.table())) {
      List<TableChange> changes = ScalaInterop.toList(alter.changes());
      return changes.stream().anyMatch(ValidatingAlterTable::needsValidation)
          ? Optional.of(
              new ValidatingAlterTableExec(new ValidatingAlterTable(spark, format, table, changes)))
          : Optional.empty();
    }
    return CreateTableCommand.matchPlan(plan)
        .filter(command -> command.isGated(format))
        .flatMap(command -> AnalysisErrors.parseOrThrow(() -> validateCreateTable(command)))
        .map(this::planLater);
  }

  /** Returns a copy of the command if its constraints or checks need additional properties. */
  private Optional<LogicalPlan> validateCreateTable(CreateTableCommand command) {
    String tableName = command.getTableName().toString();
    SQLConf conf = spark.sessionState().conf();
    Map<String, String> declaredProperties = ConstraintDdl.getPropertiesWithConstraints(command);
    PropertyUpdate update =
        new PropertyUpdate(getRetainedProperties(command), declaredProperties, List.of(), conf);
    WritePolicy policy = WritePolicy.of(tableName, update.getUpdatedProperties(), conf);
    new CheckValidator(CheckContext.forTable(command.getTableName(), policy.onFailure()))
        .resolveColumns(
            spark,
            command.getSchema(),
            CheckProperties.parseChecks(tableName, update.getUpdatedProperties(), conf));

    Map<String, String> properties = new HashMap<>(declaredProperties);
    for (TableChange change : update.getSettingsChanges()) {
      TableChange.SetProperty property = (TableChange.SetProperty) change;
      properties.put(property.property(), property.value());
    }
    return properties.equals(command.getProperties())
        ? Optional.empty()
        : Optional.of(
            command.withSpec(
                CaseClasses.replaceArgument(
                    TableConstraints.removeConstraints(command.spec()),
                    PROPERTIES_INDEX,
                    ScalaInterop.toMap(properties))));
  }

  /** {@code REPLACE TABLE} retains the properties of the existing table. */
  private Map<String, String> getRetainedProperties(CreateTableCommand command) {
    if (command.isReplace() && command.name().catalog() instanceof TableCatalog catalog) {
      try {
        Table table = catalog.loadTable(command.name().identifier());
        return format.isGated(table) ? table.properties() : Map.of();
      } catch (NoSuchTableException e) {
        // CREATE OR REPLACE of a new table.
      }
    }
    return Map.of();
  }
}
