package io.arrowproof.sql.compat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;

/** Reads the constraint DDL of Spark 4.1. Links to none of its classes, which Spark 4.0 lacks. */
public final class TableConstraints {
  private static final Set<String> COMMAND_NAMES =
      Set.of("AddConstraint", "AddCheckConstraint", "DropConstraint");

  private TableConstraints() {}

  /**
   * Passes each command with a NOT ENFORCED clause to {@code listener}, before resolution makes the
   * clause indistinguishable from the default.
   */
  public static void registerNotEnforcedListener(
      SparkSessionExtensions extensions, BiConsumer<SparkSession, LogicalPlan> listener) {
    extensions.injectHintResolutionRule(spark ->
        ScalaInterop.<LogicalPlan>toRule(plan -> {
          if (plan instanceof Command
              && plan.expressions()
                  .exists(expression -> expression.exists(TableConstraints::isNotEnforced))) {
            listener.accept(spark, plan);
          }
          return plan;
        }));
  }

  private static boolean isNotEnforced(Expression node) {
    return node.nodeName().matches("(PrimaryKey|Unique|ForeignKey)Constraint")
        && ConstraintConverter.isNotEnforced(node);
  }

  /** Returns the command, if {@code plan} is a resolved one on a connector's table. */
  public static Optional<ConstraintCommand> matchCommand(LogicalPlan plan) {
    return COMMAND_NAMES.contains(plan.nodeName()) && plan.resolved()
        ? ConstraintConverter.convertCommand(plan)
        : Optional.empty();
  }

  /** Returns the definition of each constraint of a {@code CREATE TABLE}, by name. */
  public static Map<String, String> getDefinitions(TableSpec spec) {
    return findConstraintsIndex(spec) < 0 ? Map.of() : ConstraintConverter.convertConstraints(spec);
  }

  public static TableSpec removeConstraints(TableSpec spec) {
    int index = findConstraintsIndex(spec);
    return index < 0
        ? spec
        : CaseClasses.replaceArgument(spec, index, ScalaInterop.toSeq(List.of()));
  }

  private static int findConstraintsIndex(TableSpec spec) {
    return ScalaInterop.toList(spec.productElementNames().toList()).indexOf("constraints");
  }
}
