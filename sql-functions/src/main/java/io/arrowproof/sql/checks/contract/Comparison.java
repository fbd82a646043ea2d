package io.arrowproof.sql.checks.contract;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The {@code mustBe...} operators of a quality rule, which must all be satisfied. */
public final class Comparison {
  private static final Map<String, String> SYMBOLS =
      Map.of(
          "mustBe",
          "=",
          "mustNotBe",
          "<>",
          "mustBeGreaterThan",
          ">",
          "mustBeGreaterOrEqualTo",
          ">=",
          "mustBeLessThan",
          "<",
          "mustBeLessOrEqualTo",
          "<=",
          "mustBeBetween",
          "BETWEEN",
          "mustNotBeBetween",
          "NOT BETWEEN");

  /** {@code low} and {@code high} are equal unless the operator is a range, which is inclusive. */
  private record Term(String symbol, BigDecimal lowerBound, BigDecimal upperBound) {
    boolean isSatisfiedBy(BigDecimal value) {
      boolean isInRange = value.compareTo(lowerBound) >= 0 && value.compareTo(upperBound) <= 0;
      return switch (symbol) {
        case "=", "BETWEEN" -> isInRange;
        case "<>", "NOT BETWEEN" -> !isInRange;
        case ">" -> value.compareTo(lowerBound) > 0;
        case ">=" -> value.compareTo(lowerBound) >= 0;
        case "<" -> value.compareTo(lowerBound) < 0;
        default -> value.compareTo(lowerBound) <= 0;
      };
    }

    String toSql(String operand) {
      return operand
          + " "
          + symbol
          + " "
          + lowerBound
          + (symbol.endsWith("BETWEEN") ? " AND " + upperBound : "");
    }
  }

  private final List<Term> terms = new ArrayList<>();

  Comparison(ContractNode rule) {
    rule.getChildren()
        .forEach((key, operand) -> {
          String symbol = SYMBOLS.get(key);
          operand.requireCondition(symbol != null || !key.startsWith("must"), "a known operator");
          if (symbol != null) {
            List<ContractNode> bounds =
                symbol.endsWith("BETWEEN") ? operand.getElements() : List.of(operand, operand);
            operand.requireCondition(bounds.size() == 2, "a list of two numbers");
            terms.add(new Term(symbol, parseOperand(bounds.get(0)), parseOperand(bounds.get(1))));
          }
        });
    rule.requireCondition(!terms.isEmpty(), "an operator such as mustBe");
  }

  private static BigDecimal parseOperand(ContractNode operand) {
    if (operand.isBoolean()) {
      return operand.getBoolean() ? BigDecimal.ONE : BigDecimal.ZERO;
    }
    return operand.getNumber();
  }

  /** A boolean is passed as 1 or 0. */
  public boolean isSatisfiedBy(BigDecimal value) {
    return terms.stream().allMatch(term -> term.isSatisfiedBy(value));
  }

  /** Whether 0 is the only count, or the only percentage, that satisfies the operators. */
  boolean requiresZero(boolean isPercent) {
    return isSatisfiedBy(BigDecimal.ZERO)
        && terms.stream()
            .anyMatch(term ->
                switch (term.symbol()) {
                  case "=", "<=", "BETWEEN" -> term.upperBound().signum() == 0;
                  case "<" -> !isPercent && term.upperBound().compareTo(BigDecimal.ONE) <= 0;
                  default -> false;
                });
  }

  public String toSql(String operand) {
    return terms.stream().map(term -> term.toSql(operand)).collect(Collectors.joining(" AND "));
  }
}
