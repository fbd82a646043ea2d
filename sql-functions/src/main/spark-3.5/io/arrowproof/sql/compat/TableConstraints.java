package io.arrowproof.sql.compat;

import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;

/** Spark 3.5 has no constraint DDL. */
public final class TableConstraints {
  private TableConstraints() {}

  public static void registerNotEnforcedListener(
      SparkSessionExtensions extensions, BiConsumer<SparkSession, LogicalPlan> listener) {}

  public static Optional<ConstraintCommand> matchCommand(LogicalPlan plan) {
    return Optional.empty();
  }

  public static Map<String, String> getDefinitions(TableSpec spec) {
    return Map.of();
  }

  public static TableSpec removeConstraints(TableSpec spec) {
    return spec;
  }
}
