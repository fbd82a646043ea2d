package io.arrowproof.sql.checks;

import io.arrowproof.engine.internal.text.SqlText;
import io.arrowproof.sql.checks.contract.Contract;
import io.arrowproof.sql.checks.contract.ContractRule;
import io.arrowproof.sql.compat.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A contract's rules for one input: the checks, the queries, and the results already known. */
final class ResolvedContract {
  private static final Logger LOG = LoggerFactory.getLogger(ResolvedContract.class);

  private final SparkSession spark;
  private final ResolvedInput input;
  private final List<CheckDefinition> checks = new ArrayList<>();
  private final List<ContractRule.Query> queries = new ArrayList<>();
  private final List<CheckResult> precomputedResults = new ArrayList<>();

  /** Throws an {@link IllegalArgumentException} if {@code location} is not a readable contract. */
  ResolvedContract(SparkSession spark, String location, ResolvedInput input) {
    this.spark = spark;
    this.input = input;
    for (ContractRule rule :
        Contract.readRules(spark, location, input.getName(), input.rows().schema())) {
      if (rule instanceof ContractRule.Query query) {
        queries.add(query);
      } else if (rule instanceof ContractRule.Decided decided) {
        precomputedResults.add(
            createResult(
                rule, CheckResult.Status.valueOf(decided.outcome().name()), decided.message()));
      } else {
        addCheck(rule);
      }
    }
  }

  private void addCheck(ContractRule rule) {
    CheckDefinition definition = new CheckDefinition(rule.name(), rule.definition(), null);
    try {
      CheckBody body =
          definition
              .parseConstraint(input.getName().toString(), spark.sessionState().conf())
              .body();
      if (body instanceof CheckBody.ForeignKey key
          && !ContractQuery.isCatalogTable(spark, key.parentTable())) {
        precomputedResults.add(
            createResult(
                rule,
                CheckResult.Status.SKIPPED,
                "the referenced table " + new TableName(key.parentTable()) + " does not exist"));
      } else {
        checks.add(definition);
      }
    } catch (InvalidCheckException e) {
      precomputedResults.add(createResult(rule, CheckResult.Status.ERROR, e.getReason()));
    }
  }

  List<CheckDefinition> getChecks() {
    return checks;
  }

  /** Returns the names of the rules that are not in {@link #getChecks}. */
  Stream<String> getOtherRuleNames() {
    return Stream.concat(
        queries.stream().map(ContractRule::name),
        precomputedResults.stream().map(CheckResult::checkName));
  }

  /** Returns the results of the rules that are not checks. Runs the queries. */
  List<CheckResult> evaluateOtherRules() {
    return Stream.concat(
            precomputedResults.stream(),
            queries.stream()
                .map(
                    query -> new ContractQuery(spark, query).evaluateQuery(input.unresolvedName())))
        .toList();
  }

  /**
   * Returns the results of the rules that are not checks, for a caller that applies only checks.
   *
   * @throws IllegalArgumentException if the schema violates the contract, or a rule is malformed
   */
  List<CheckResult> requireApplicableRules() {
    List<CheckResult> results = new ArrayList<>(precomputedResults);
    for (CheckResult result : results) {
      if (result.status() == CheckResult.Status.FAILED
          || result.status() == CheckResult.Status.ERROR) {
        throw new IllegalArgumentException(
            SqlText.escapeControlCharacters(
                "Cannot apply the contract to " + input.getName() + ": rule " + result));
      }
    }
    queries.forEach(query ->
        results.add(
            createResult(query, CheckResult.Status.SKIPPED, "only validate_checks runs a query")));
    results.stream()
        .filter(result -> result.status() == CheckResult.Status.SKIPPED)
        .forEach(result ->
            LOG.warn("Contract rule {}", SqlText.escapeControlCharacters(result.toString())));
    return results;
  }

  private static CheckResult createResult(
      ContractRule rule, CheckResult.Status status, @Nullable String message) {
    return new CheckResult(
        rule.name(),
        rule.definition(),
        status,
        null,
        null,
        Map.of(),
        message == null ? null : SqlText.escapeControlCharacters(message),
        Map.of());
  }
}
