package io.arrowproof.sql.checks.contract;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Collects a contract's rules, so that one that cannot be translated does not affect the others.
 */
final class RuleCollector {
  private static final int MAX_RULE_COUNT = 10_000;

  /** The rule is well-formed, but cannot be run. */
  static final class UnsupportedRuleException extends RuntimeException {
    UnsupportedRuleException(String reason) {
      super(reason);
    }
  }

  private final Map<String, ContractRule> rules = new LinkedHashMap<>();

  /** Adds the rule that {@code translator} creates for a unique form of {@code name}. */
  void addRule(String name, String description, Function<String, ContractRule> translator) {
    // YAML aliases can expand a small file to any number of rules.
    if (rules.size() >= MAX_RULE_COUNT) {
      throw new IllegalArgumentException("the object has more than " + MAX_RULE_COUNT + " rules");
    }
    String uniqueName = name;
    for (int suffix = 2; rules.containsKey(uniqueName); suffix++) {
      uniqueName = name + "_" + suffix;
    }
    ContractRule rule;
    try {
      rule = translator.apply(uniqueName);
    } catch (UnsupportedRuleException e) {
      rule =
          new ContractRule.Decided(
              uniqueName, description, ContractRule.Outcome.SKIPPED, e.getMessage());
    } catch (IllegalArgumentException e) {
      rule =
          new ContractRule.Decided(
              uniqueName, description, ContractRule.Outcome.ERROR, e.getMessage());
    }
    rules.put(uniqueName, rule);
  }

  void addCheck(String name, String description, Supplier<String> definition) {
    addRule(name, description, uniqueName -> new ContractRule.Check(uniqueName, definition.get()));
  }

  /** Adds a rule on the schema. {@code mismatch} describes the violation, if there is one. */
  void addSchemaRule(String name, String description, Supplier<Optional<String>> mismatch) {
    addRule(
        name,
        description,
        uniqueName -> {
          String message = mismatch.get().orElse(null);
          return new ContractRule.Decided(
              uniqueName,
              description,
              message == null ? ContractRule.Outcome.PASSED : ContractRule.Outcome.FAILED,
              message);
        });
  }

  void addSkippedRule(String name, String description, String reason) {
    addCheck(
        name,
        description,
        () -> {
          throw new UnsupportedRuleException(reason);
        });
  }

  List<ContractRule> getRules() {
    return List.copyOf(rules.values());
  }
}
