package io.arrowproof.sql.checks;

import io.arrowproof.engine.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Predicate$;

/**
 * Evaluates row conditions in one task. A valid row costs one call of generated code; the checks
 * are evaluated separately only for a row that fails. Not thread-safe.
 */
public final class RowCheckEvaluator {
  private record CheckPredicate(
      CompiledCheck check, Predicate<InternalRow> predicate, Finding falseFinding) {}

  private final List<CompiledCheck> checks;
  private final Predicate<InternalRow> conjunction;
  private List<CheckPredicate> checkPredicates = List.of();

  RowCheckEvaluator(List<CompiledCheck> checks) {
    this.checks = checks;
    this.conjunction =
        checks.stream()
            .collect(Collectors.groupingBy(check -> check.constraint().settings()))
            .values()
            .stream()
            .map(RowCheckEvaluator::compilePredicate)
            .reduce(Predicate::and)
            .orElse(row -> true);
  }

  /** Returns a finding for each check that {@code row} violates, in the order of the checks. */
  public List<Finding> findViolations(InternalRow row) {
    try {
      if (conjunction.test(row)) {
        return List.of();
      }
    } catch (Exception e) {
      // Evaluating each check separately identifies the one that throws.
    }
    return evaluateEachCheck(row);
  }

  private List<Finding> evaluateEachCheck(InternalRow row) {
    if (checkPredicates.isEmpty()) {
      checkPredicates =
          checks.stream()
              .map(check ->
                  new CheckPredicate(
                      check,
                      compilePredicate(List.of(check)),
                      check.createFinding("evaluated to false")))
              .toList();
    }
    List<Finding> violations = new ArrayList<>();
    for (CheckPredicate checkPredicate : checkPredicates) {
      try {
        if (!checkPredicate.predicate().test(row)) {
          violations.add(checkPredicate.falseFinding());
        }
      } catch (Exception e) {
        // Spark's exception messages quote the cell, so only the class is reported.
        violations.add(
            checkPredicate.check().createFinding("threw " + e.getClass().getSimpleName()));
      }
    }
    return violations;
  }

  /** Compiles the conjunction of {@code checks}, which must have equal settings. */
  private static Predicate<InternalRow> compilePredicate(List<CompiledCheck> checks) {
    CheckSettings settings = checks.get(0).constraint().settings();
    BasePredicate predicate =
        settings.callWithSettings(() -> {
          BasePredicate generated = Predicate$.MODULE$.create(createConjunction(checks));
          generated.initialize(0);
          return generated;
        });
    // Some expressions, such as timestamp parsers, read SQLConf for each row.
    return settings.isActive()
        ? predicate::eval
        : row -> settings.callWithSettings(() -> predicate.eval(row));
  }

  /** Builds a balanced tree, so that its depth is logarithmic in the number of checks. */
  private static Expression createConjunction(List<CompiledCheck> checks) {
    if (checks.size() == 1) {
      return new Not(new EqualNullSafe(checks.get(0).condition(), Literal.FalseLiteral()));
    }
    int midpoint = checks.size() / 2;
    return new And(
        createConjunction(checks.subList(0, midpoint)),
        createConjunction(checks.subList(midpoint, checks.size())));
  }
}
