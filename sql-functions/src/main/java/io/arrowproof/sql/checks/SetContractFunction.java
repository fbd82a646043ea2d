package io.arrowproof.sql.checks;

import io.arrowproof.sql.compat.Datasets;
import io.arrowproof.sql.compat.FunctionDescriptor;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.UnsetTableProperties;
import org.apache.spark.sql.types.StructType;

/** Stores a contract's checks in a table's properties. Like a CALL, it runs during analysis. */
final class SetContractFunction {
  static final FunctionDescriptor DESCRIPTOR =
      new FunctionDescriptor(
          "arrowproof_set_contract",
          """
          arrowproof_set_contract(table_name => ..., contract => ...) - Sets the rules of an ODCS \
          data contract as checks of an Iceberg table, replacing those of an earlier contract. \
          Returns a row for each rule: check_name, definition, status, message.\
          """,
          """
          > SELECT * FROM arrowproof_set_contract('lake.db.orders', contract => '/contracts/orders.yaml');
          """);

  /** Distinguishes a contract's checks from the table's other checks. */
  private static final String NAME_PREFIX = "contract.";

  private static final String KEY_PREFIX = CheckProperties.DEFINITION_PREFIX + NAME_PREFIX;
  private static final StructType SCHEMA =
      StructType.fromDDL("check_name STRING, definition STRING, status STRING, message STRING");

  private SetContractFunction() {}

  static LogicalPlan setContract(SparkSession spark, CheckArguments arguments) {
    String location = arguments.getContract();
    arguments.requireArgument(
        location != null && arguments.getChecks() == null && arguments.getChecksOf() == null,
        "takes table_name and contract");
    ResolvedInput input = ResolvedInput.loadInput(spark, arguments.getTableName());
    arguments.requireArgument(
        input.findTable().isPresent(),
        "needs an Iceberg table, but " + input.getName() + " is not one");
    ResolvedContract contract =
        new ResolvedContract(spark, Objects.requireNonNull(location), input);
    List<Row> rows = new ArrayList<>();
    for (CheckResult result : contract.requireApplicableRules()) {
      rows.add(
          RowFactory.create(
              NAME_PREFIX + result.checkName(),
              result.definition(),
              result.status().toString(),
              result.message()));
    }
    Map<String, String> properties = new TreeMap<>();
    for (CheckDefinition check : contract.getChecks()) {
      properties.put(KEY_PREFIX + check.name(), check.text());
      rows.add(RowFactory.create(NAME_PREFIX + check.name(), check.text(), "set", null));
    }
    replaceProperties(spark, input, properties);
    rows.sort(Comparator.comparing(row -> row.getString(0)));
    return spark.createDataFrame(rows, SCHEMA).queryExecution().analyzed();
  }

  /**
   * Sets {@code properties} first, so the old checks remain if existing rows violate the new ones.
   */
  private static void replaceProperties(
      SparkSession spark, ResolvedInput input, Map<String, String> properties) {
    List<String> obsoleteKeys =
        input.getProperties().keySet().stream()
            .filter(key -> key.startsWith(KEY_PREFIX) && !properties.containsKey(key))
            .toList();
    // The unresolved table's constructor differs between Spark releases, so the parser creates it.
    LogicalPlan table =
        CatalystSqlParser$.MODULE$
            .parsePlan("ALTER TABLE " + input.getName() + " SET TBLPROPERTIES ('key' = '')")
            .children()
            .head();
    if (!properties.isEmpty()) {
      Datasets.ofPlan(spark, new SetTableProperties(table, ScalaInterop.toMap(properties)));
    }
    if (!obsoleteKeys.isEmpty()) {
      Datasets.ofPlan(
          spark, new UnsetTableProperties(table, ScalaInterop.toSeq(obsoleteKeys), true));
    }
  }
}
