package io.arrowproof.sql.checks.contract;

import java.io.StringReader;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A node of a contract's YAML. A scalar keeps its text, so that {@code NO} and {@code 007} stay
 * strings and decimals stay exact. Accessors throw {@link IllegalArgumentException} for a wrong
 * type.
 *
 * @param node null if the key is absent
 */
record ContractNode(String key, @Nullable Node node) {
  private static final Pattern VARIABLE_PATTERN = Pattern.compile("\\$\\{(\\w+)(?::-([^}]*))?}");
  private static final int MAX_NUMBER_DIGITS = 400;

  /** Builds only YAML nodes, so a tag cannot instantiate a class. */
  static ContractNode parseYaml(String text) {
    try {
      return new ContractNode(
          "the contract", new Yaml(new LoaderOptions()).compose(new StringReader(text)));
    } catch (YAMLException e) {
      // The exception's message quotes the file, which may not be a contract.
      String location =
          e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
              ? " at line " + (marked.getProblemMark().getLine() + 1)
              : "";
      throw new IllegalArgumentException(
          "invalid YAML" + location + ", or more than 50 aliases or nesting levels");
    }
  }

  boolean isPresent() {
    return node != null && !(node instanceof ScalarNode && node.getTag().equals(Tag.NULL));
  }

  boolean isSequence() {
    return node instanceof SequenceNode;
  }

  ContractNode getChild(String childKey) {
    return getChildren().getOrDefault(childKey, new ContractNode(childKey, null));
  }

  /** Returns the entries of a mapping, including those that a merge key adds. */
  Map<String, ContractNode> getChildren() {
    return collectChildren(0);
  }

  private Map<String, ContractNode> collectChildren(int mergeDepth) {
    Map<String, ContractNode> children = new LinkedHashMap<>();
    Map<String, ContractNode> mergedChildren = new LinkedHashMap<>();
    requireCondition(
        !isPresent() || (node instanceof MappingNode && mergeDepth <= 3),
        "a mapping, with at most 3 levels of merge keys");
    for (NodeTuple entry :
        node instanceof MappingNode mapping ? mapping.getValue() : List.<NodeTuple>of()) {
      String childKey = new ContractNode("a key of " + key, entry.getKeyNode()).getRawText();
      ContractNode child = new ContractNode(childKey, entry.getValueNode());
      if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
        child
            .getAsList()
            .forEach(source ->
                source.collectChildren(mergeDepth + 1).forEach(mergedChildren::putIfAbsent));
      } else {
        requireCondition(
            children.put(childKey, child) == null, "a mapping with only one key " + childKey);
      }
    }
    mergedChildren.forEach(children::putIfAbsent);
    return children;
  }

  /** Returns the elements of a sequence; none if the node is absent. */
  List<ContractNode> getElements() {
    requireCondition(!isPresent() || isSequence(), "a list");
    return node instanceof SequenceNode sequence
        ? sequence.getValue().stream().map(element -> new ContractNode(key, element)).toList()
        : List.of();
  }

  List<ContractNode> getAsList() {
    return isSequence() || !isPresent() ? getElements() : List.of(this);
  }

  String getRawText() {
    if (node instanceof ScalarNode scalar && isPresent()) {
      return scalar.getValue();
    }
    throw createError("a string, number or boolean");
  }

  String getText() {
    return expandVariables(getRawText());
  }

  String getText(String defaultText) {
    return isPresent() ? getText() : defaultText;
  }

  /** Whether the scalar is an unquoted {@code true} or {@code false}. */
  boolean isBoolean() {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && scalar.getValue().matches("(?i)true|false");
  }

  /** Returns false if the node is absent. */
  boolean getBoolean() {
    String text = getText("false");
    requireCondition(text.matches("(?i)true|false"), "true or false");
    return Boolean.parseBoolean(text);
  }

  Optional<BigDecimal> findNumber() {
    try {
      return Optional.of(getText())
          .filter(text -> text.length() <= MAX_NUMBER_DIGITS)
          .map(BigDecimal::new)
          .filter(number -> Math.abs((long) number.scale()) <= MAX_NUMBER_DIGITS);
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  BigDecimal getNumber() {
    return findNumber().orElseThrow(() -> createError("a number"));
  }

  /** Uses only a variable's default, because the value would appear in the results. */
  static String expandVariables(String text) {
    return VARIABLE_PATTERN
        .matcher(text)
        .replaceAll(variable -> {
          if (variable.group(2) == null) {
            throw new IllegalArgumentException(
                "the variable "
                    + variable.group(1)
                    + " has no default, and a contract cannot read the environment");
          }
          return Matcher.quoteReplacement(variable.group(2));
        });
  }

  void requireCondition(boolean condition, String expected) {
    if (!condition) {
      throw createError(expected);
    }
  }

  IllegalArgumentException createError(String expected) {
    String location = node == null ? "" : " at line " + (node.getStartMark().getLine() + 1);
    return new IllegalArgumentException("expected " + expected + " for " + key + location);
  }
}
