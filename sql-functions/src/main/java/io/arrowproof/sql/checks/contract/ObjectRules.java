package io.arrowproof.sql.checks.contract;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructType;

/** Translates one object of a contract, with its properties at every depth. */
final class ObjectRules {
  private static final int MAX_DEPTH = 50;

  /** The keys of objects and properties in ODCS 3.2. Any other may be a misspelled rule. */
  private static final Set<String> KNOWN_KEYS =
      Set.of(
          StringUtils.split(
              """
              id name physicalType description businessName deprecated synonyms authoritativeDefinitions tags
              customProperties logicalType physicalName dataGranularityDescription properties relationships
              quality context primaryKey primaryKeyPosition logicalTypeOptions required unique semanticType
              partitioned partitionKeyPosition classification encryptedName transformSourceObjects
              transformLogic transformDescription examples enum criticalDataElement items map
              """));

  private record KeyPart(int position, PropertyScope scope) {}

  private final RuleCollector rules;
  private final ContractObject object;
  private final PropertyScope row;
  private final RelationshipRules relationships;
  private final List<KeyPart> primaryKey = new ArrayList<>();

  ObjectRules(
      RuleCollector rules,
      ContractObject object,
      PropertyScope row,
      RelationshipRules relationships) {
    this.rules = rules;
    this.object = object;
    this.row = row;
    this.relationships = relationships;
  }

  void addRules() {
    addNestedRules(object.node(), row);
    if (!primaryKey.isEmpty()) {
      rules.addCheck(
          "primaryKey",
          "primaryKey",
          () ->
              primaryKey.stream()
                  .sorted(Comparator.comparingInt(KeyPart::position))
                  .map(part -> part.scope().getColumnSql())
                  .collect(Collectors.joining(", ", "PRIMARY KEY (", ")")));
    }
    for (ContractNode customProperty : object.node().getChild("customProperties").getElements()) {
      ContractNode value = customProperty.getChild("value");
      if (customProperty.getChild("property").getRawText().equals("additionalProperties")
          && !value.getBoolean()) {
        rules.addSchemaRule(
            "additionalProperties", "additionalProperties: false", this::findUndeclaredColumns);
      }
    }
  }

  private Optional<String> findUndeclaredColumns() {
    List<String> declaredNames =
        object.node().getChild("properties").getElements().stream()
            .map(ContractObject::getPhysicalName)
            .toList();
    List<String> undeclaredNames =
        Stream.of(row.requireType(StructType.class, "a row").fieldNames())
            .filter(name -> declaredNames.stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    return undeclaredNames.isEmpty()
        ? Optional.empty()
        : Optional.of("the contract does not declare the columns " + undeclaredNames);
  }

  private void addPropertyRules(ContractNode property, PropertyScope scope) {
    // A YAML alias can refer to its own ancestor.
    property.requireCondition(
        scope.names().size() <= MAX_DEPTH, "at most " + MAX_DEPTH + " levels of nesting");
    if (property.getChild("semanticType").getText("").equals("measure")) {
      rules.addSkippedRule(
          scope.createRuleName("semanticType"),
          "semanticType: measure",
          "a measure is not a stored column");
      return;
    }
    TypeRules.addRules(rules, property, scope);
    if (property.getChild("required").getBoolean()) {
      rules.addCheck(
          scope.createRuleName("required"),
          "required",
          () -> scope.toRowCondition(scope.createNotNullCondition()));
    }
    if (property.getChild("unique").getBoolean()) {
      rules.addCheck(
          scope.createRuleName("unique"), "unique", () -> "UNIQUE (" + scope.getColumnSql() + ")");
    }
    if (property.getChild("primaryKey").getBoolean()) {
      ContractNode position = property.getChild("primaryKeyPosition");
      int ordinal = position.isPresent() ? position.getNumber().intValue() : -1;
      primaryKey.add(new KeyPart(ordinal > 0 ? ordinal : Integer.MAX_VALUE, scope));
    }
    ContractNode values = property.getChild("enum");
    if (values.isPresent()) {
      rules.addCheck(
          scope.createRuleName("enum"),
          "enum",
          () ->
              scope.toRowCondition(
                  SqlLiterals.createInCondition(
                      scope,
                      values.getElements().stream()
                          .map(entry -> entry.getChild("value"))
                          .toList())));
    }
    new OptionRules(property.getChild("logicalTypeOptions"), scope).addRules(rules);
    addNestedRules(property, scope);
    addCollectionRules(property.getChild("items"), scope.enterElement());
    addCollectionRules(property.getChild("map").getChild("key"), scope.enterMapKey());
    addCollectionRules(property.getChild("map").getChild("value"), scope.enterMapValue());
  }

  private void addCollectionRules(ContractNode element, PropertyScope scope) {
    if (element.isPresent()) {
      addPropertyRules(element, scope);
    }
  }

  /** Adds the rules that objects and properties have in common. */
  private void addNestedRules(ContractNode element, PropertyScope scope) {
    element.getChildren().keySet().stream()
        .filter(key -> !KNOWN_KEYS.contains(key))
        .forEach(key ->
            rules.addSkippedRule(
                scope.createRuleName(key), key, "the key is not defined by ODCS 3.2"));
    new QualityRules(object, scope).addRules(rules, element);
    relationships.addRules(rules, element, scope);
    for (ContractNode property : element.getChild("properties").getElements()) {
      addPropertyRules(property, scope.enterField(ContractObject.getPhysicalName(property)));
    }
  }
}
