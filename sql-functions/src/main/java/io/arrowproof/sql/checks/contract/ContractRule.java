package io.arrowproof.sql.checks.contract;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One rule of a contract, translated for one schema. */
public sealed interface ContractRule {
  /** Unique within the contract. */
  String name();

  /** The check's definition, or else a description of the rule. */
  String definition();

  /** A rule that is a check, which a table can store. */
  record Check(String name, String definition) implements ContractRule {}

  /**
   * A rule on the result of a query, which only {@code validate_checks} can run.
   *
   * @param definition the query; untrusted
   * @param objectNames the names by which the query refers to the validated rows
   */
  record Query(
      String name,
      String definition,
      List<String> objectNames,
      Comparison comparison,
      boolean isWarning)
      implements ContractRule {}

  /** A rule whose result is known without reading rows. */
  record Decided(String name, String definition, Outcome outcome, @Nullable String message)
      implements ContractRule {}

  /** Named like the statuses of {@code validate_checks}. */
  enum Outcome {
    PASSED,
    FAILED,
    SKIPPED,
    ERROR
  }
}
