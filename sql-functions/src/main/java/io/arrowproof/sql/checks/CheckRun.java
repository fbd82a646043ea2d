package io.arrowproof.sql.checks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** One call of {@code validate_checks} or {@code validate_rows}, with its tables resolved. */
final class CheckRun {
  private final SparkSession spark;
  private final CheckEnvironment environment;
  private final ResolvedInput input;

  /** The table whose checks apply; null if only the arguments have checks. */
  private final @Nullable ResolvedInput owner;

  /** Whether the input is validated with its own checks, and so is not a pending write. */
  private final boolean isOwnChecks;

  private final @Nullable ResolvedContract contract;
  private final SortedMap<String, CheckDefinition> definitions = new TreeMap<>();

  CheckRun(SparkSession spark, CheckEnvironment environment, CheckArguments arguments) {
    this.spark = spark;
    this.environment = environment;
    this.input = ResolvedInput.loadInput(spark, arguments.getTableName());
    String checksOf = arguments.getChecksOf();
    List<CheckDefinition> checks = arguments.getChecks();
    String contractLocation = arguments.getContract();
    this.contract =
        contractLocation == null ? null : new ResolvedContract(spark, contractLocation, input);
    this.isOwnChecks = checksOf == null && checks == null && contract == null;
    ResolvedInput namedOwner = checksOf == null ? null : ResolvedInput.loadInput(spark, checksOf);
    this.owner = isOwnChecks ? input : namedOwner;
    List<CheckDefinition> allChecks = new ArrayList<>(checks == null ? List.of() : checks);
    if (owner != null) {
      arguments.requireArgument(
          owner.findTable().isPresent(),
          "cannot take checks from %s, which is not an Iceberg table; pass checks or checks_of"
              .formatted(owner.getName()));
      allChecks.addAll(CheckProperties.getDefinitions(owner.getProperties()));
    }
    if (contract != null) {
      allChecks.addAll(contract.getChecks());
    }
    Set<String> otherNames =
        contract == null ? Set.of() : contract.getOtherRuleNames().collect(Collectors.toSet());
    for (CheckDefinition check : allChecks) {
      arguments.requireArgument(
          definitions.put(check.name(), check) == null && !otherNames.contains(check.name()),
          "has two checks named " + check.name());
    }
  }

  /** Evaluates the checks, records the results, and returns them sorted by name. */
  List<CheckResult> validateChecks() {
    List<CheckResult> results = new ArrayList<>();
    List<CheckConstraint> checks = new ArrayList<>();
    for (CheckDefinition definition : definitions.values()) {
      try {
        CheckConstraint check = parseCheck(definition);
        findSkipReason(check)
            .ifPresentOrElse(
                reason -> results.add(createResult(definition, CheckResult.Status.SKIPPED, reason)),
                () -> checks.add(check));
      } catch (InvalidCheckException e) {
        results.add(createResult(definition, CheckResult.Status.ERROR, e.getReason()));
      }
    }
    results.addAll(createValidator().validateChecks(input.rows(), checks));
    if (contract != null) {
      results.addAll(contract.evaluateOtherRules());
    }
    results.sort(Comparator.comparing(CheckResult::checkName));
    Map<String, String> properties =
        new HashMap<>(owner == null ? Map.of() : owner.getProperties());
    properties.putAll(input.getProperties());
    environment.recordResults(
        spark, input.getName(), input.findTable().orElse(null), properties, results);
    return results;
  }

  Dataset<Row> validateRows() {
    if (Stream.of(input.rows().columns())
        .anyMatch(CheckValidator.FAILED_CHECKS::equalsIgnoreCase)) {
      throw new IllegalArgumentException(
          "validate_rows cannot add the column failed_checks, because %s already has it"
              .formatted(input.getName()));
    }
    if (contract != null) {
      contract.requireApplicableRules();
    }
    try {
      return createValidator()
          .addFailedChecks(
              input.rows(), definitions.values().stream().map(this::parseCheck).toList());
    } catch (InvalidCheckException e) {
      throw new IllegalArgumentException(
          "validate_rows on " + input.getName() + ": " + e.getSummary(), e);
    }
  }

  private CheckConstraint parseCheck(CheckDefinition definition) {
    return definition.parseConstraint(input.getName().toString(), spark.sessionState().conf());
  }

  private Optional<String> findSkipReason(CheckConstraint check) {
    if (!isOwnChecks || !(check.body() instanceof CheckBody.Assertion assertion)) {
      return Optional.empty();
    }
    if (assertion.isPerWrite()) {
      return Optional.of(
          "ASSERT EACH WRITE applies to the rows of a write; use checks_of for them");
    }
    return input
        .findTable()
        .filter(environment::hasNoSnapshot)
        .map(table -> "the table has no snapshot");
  }

  private CheckValidator createValidator() {
    if (owner == null) {
      return new CheckValidator(CheckContext.forQuery(input.getName()));
    }
    OnFailure defaultAction = environment.getDefaultAction(spark, owner.getProperties());
    return new CheckValidator(
        CheckContext.forTable(owner.getName(), defaultAction)
            .withBaselines(environment.getBaselines(owner.findTable().orElseThrow()))
            .withSelfRows(
                isOwnChecks ? List.of(input.rows()) : List.of(owner.rows(), input.rows())));
  }

  private static CheckResult createResult(
      CheckDefinition definition, CheckResult.Status status, String message) {
    return CheckResult.ofUnevaluated(definition.name(), definition.text(), status, message);
  }

  /** Returns the table name and the check names, which query plans display. */
  @Override
  public String toString() {
    return "validate_checks " + input.getName() + " " + definitions.keySet();
  }
}
