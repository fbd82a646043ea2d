package io.arrowproof.sql.functions;

import io.arrowproof.engine.Ignored;
import io.arrowproof.sql.compat.FunctionDescriptor;
import io.arrowproof.sql.compat.ScalaInterop;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Registers the aggregate and the row functions in a session. */
public final class SqlFunctions {
  private SqlFunctions() {}

  /**
   * Registers the functions and their rules.
   *
   * @param ignored supplies the active session's ignore list; called on the driver during analysis
   */
  public static void registerFunctions(
      SparkSessionExtensions extensions, Supplier<Ignored> ignored) {
    FunctionBuilders builders = new FunctionBuilders(ignored);
    Map<FunctionDescriptor, Function<List<Expression>, Expression>> functions =
        Map.of(
            FunctionDescriptors.VALIDATE_ARROW, builders::buildValidateArrow,
            FunctionDescriptors.IS_VALID_ARROW, builders::buildIsValidArrow,
            FunctionDescriptors.ARROW_FINDINGS, builders::buildArrowFindings,
            FunctionDescriptors.ARROW_FINDINGS_AT, builders::buildArrowFindingsAt,
            FunctionDescriptors.REPAIR_UTF8, builders::buildRepairUtf8);
    functions.forEach((descriptor, builder) -> descriptor.injectFunction(extensions, builder));

    Set<String> names =
        functions.keySet().stream().map(FunctionDescriptor::name).collect(Collectors.toSet());
    extensions.injectResolutionRule(session -> new ExpandColumns(names));
    extensions.injectPlanNormalizationRule(session -> new PrepareValidationFunctions());
    // The first rule receives the entire plan with adaptive execution, the second without.
    extensions.injectQueryStagePrepRule(session -> new RelaxScanNullability());
    extensions.injectColumnar(session ->
        new ColumnarRule() {
          @Override
          public Rule<SparkPlan> preColumnarTransitions() {
            return new RelaxScanNullability();
          }

          @Override
          public Rule<SparkPlan> postColumnarTransitions() {
            return ScalaInterop.toRule(
                plan -> InsertBatchValidation.rewritePlan(PushValidationToScan.rewritePlan(plan)));
          }
        });
  }
}
