package io.arrowproof.sql.compat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.TableConstraint;
import org.apache.spark.sql.catalyst.plans.logical.AddCheckConstraint;
import org.apache.spark.sql.catalyst.plans.logical.AddConstraint;
import org.apache.spark.sql.catalyst.plans.logical.DropConstraint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.constraints.Check;
import org.apache.spark.sql.connector.catalog.constraints.Constraint;
import org.apache.spark.sql.connector.catalog.constraints.ForeignKey;
import org.apache.spark.sql.connector.catalog.constraints.PrimaryKey;
import org.apache.spark.sql.connector.catalog.constraints.Unique;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Converts Spark's constraints to the grammar of checks. Loads only on Spark 4.1 and later. */
final class ConstraintConverter {
  private ConstraintConverter() {}

  static Optional<ConstraintCommand> convertCommand(LogicalPlan plan) {
    if (plan instanceof DropConstraint drop && drop.table() instanceof ResolvedTable table) {
      return Optional.of(new ConstraintCommand(table, drop.name(), null, drop.ifExists()));
    }
    if (plan instanceof AddConstraint add && add.table() instanceof ResolvedTable table) {
      Constraint constraint = add.tableConstraint().toV2Constraint();
      return Optional.of(
          new ConstraintCommand(table, constraint.name(), toDefinition(constraint), false));
    }
    // Its child is a scan for the violating rows.
    if (plan instanceof AddCheckConstraint add
        && add.collectLeaves().head() instanceof DataSourceV2Relation relation
        && relation.catalog().exists(TableCatalog.class::isInstance)) {
      ResolvedTable table =
          ResolvedTable.create(
              (TableCatalog) relation.catalog().get(),
              relation.identifier().get(),
              relation.table());
      return Optional.of(
          new ConstraintCommand(
              table, add.checkConstraint().name(), add.checkConstraint().condition(), false));
    }
    return Optional.empty();
  }

  static boolean isNotEnforced(Expression constraint) {
    return ((TableConstraint) constraint).userProvidedCharacteristic().enforced().contains(false);
  }

  static Map<String, String> convertConstraints(TableSpec spec) {
    Map<String, String> definitions = new HashMap<>();
    for (Constraint constraint : ScalaInterop.<Constraint>toList(spec.constraints())) {
      if (definitions.put(constraint.name(), toDefinition(constraint)) != null) {
        throw new IllegalArgumentException("Two constraints are named " + constraint.name());
      }
    }
    return definitions;
  }

  private static String toDefinition(Constraint constraint) {
    if (constraint instanceof PrimaryKey key) {
      return "PRIMARY KEY " + formatColumns(key.columns());
    }
    if (constraint instanceof Unique key) {
      return "UNIQUE " + formatColumns(key.columns());
    }
    if (constraint instanceof ForeignKey key) {
      Identifier parent = key.referencedTable();
      return "FOREIGN KEY %s REFERENCES %s %s"
          .formatted(
              formatColumns(key.columns()),
              formatName(ArrayUtils.add(parent.namespace(), parent.name())),
              formatColumns(key.referencedColumns()));
    }
    return ((Check) constraint).predicateSql();
  }

  private static String formatColumns(NamedReference[] columns) {
    return Stream.of(columns)
        .map(column -> formatName(column.fieldNames()))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String formatName(String[] parts) {
    return Stream.of(parts).map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
  }
}
