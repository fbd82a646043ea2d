package io.arrowproof.write.ddl;

import io.arrowproof.sql.compat.CaseClasses;
import io.arrowproof.sql.compat.ScalaInterop;
import io.arrowproof.sql.compat.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.types.StructType;

/** A resolved {@code CREATE TABLE} or {@code REPLACE TABLE}, with or without {@code AS SELECT}. */
record CreateTableCommand(LogicalPlan plan, ResolvedIdentifier name, TableSpec spec) {

  static Optional<CreateTableCommand> matchPlan(LogicalPlan plan) {
    if (!(plan instanceof V2CreateTablePlan create
        && create.name() instanceof ResolvedIdentifier name)) {
      return Optional.empty();
    }
    return CaseClasses.getArguments(plan).stream()
        .filter(TableSpec.class::isInstance)
        .map(spec -> new CreateTableCommand(plan, name, (TableSpec) spec))
        .findFirst();
  }

  boolean isGated(GatedTableFormat format) {
    return format.createsGatedTable(
        name.catalog(), spec.provider().isDefined() ? spec.provider().get() : null);
  }

  boolean isReplace() {
    return plan instanceof ReplaceTable || plan instanceof ReplaceTableAsSelect;
  }

  TableName getTableName() {
    return TableName.of(name.catalog(), name.identifier());
  }

  StructType getSchema() {
    return ((V2CreateTablePlan) plan).tableSchema();
  }

  Map<String, String> getProperties() {
    Map<String, String> properties = new HashMap<>();
    ScalaInterop.toList(spec.properties()).forEach(entry -> properties.put(entry._1(), entry._2()));
    return properties;
  }

  LogicalPlan withSpec(TableSpec newSpec) {
    return plan.makeCopy(
        CaseClasses.getArguments(plan).stream()
            .map(argument -> argument instanceof TableSpec ? newSpec : argument)
            .toArray());
  }
}
