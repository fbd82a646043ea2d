package io.arrowproof.sql.checks.contract;

import io.arrowproof.sql.checks.contract.RuleCollector.UnsupportedRuleException;
import io.arrowproof.sql.compat.TableName;
import java.util.List;
import java.util.stream.Collectors;

/** Translates the {@code relationships} of an object or a property to foreign keys. */
record RelationshipRules(
    List<ContractObject> objects, ContractObject object, PropertyScope row, TableName tableName) {
  private record Reference(ContractObject object, List<String> physicalNames) {}

  void addRules(RuleCollector rules, ContractNode owner, PropertyScope scope) {
    for (ContractNode relationship : owner.getChild("relationships").getElements()) {
      String name = relationship.getChild("id").getText(scope.createRuleName("foreignKey"));
      rules.addCheck(name, "relationship", () -> createForeignKey(relationship, scope));
    }
  }

  private String createForeignKey(ContractNode relationship, PropertyScope scope) {
    if (!relationship.getChild("type").getText("foreignKey").equals("foreignKey")) {
      throw new UnsupportedRuleException("the relationship is not a foreignKey");
    }
    List<String> columns =
        scope.isRow()
            ? parseReferences(relationship.getChild("from")).stream()
                .map(source -> row.enterPath(source.physicalNames()).getColumnSql())
                .toList()
            : List.of(scope.getColumnSql());
    List<Reference> targets = parseReferences(relationship.getChild("to"));
    relationship.requireCondition(
        !targets.isEmpty() && targets.size() == columns.size(),
        "as many references in to as in from");
    ContractObject parent = targets.get(0).object();
    relationship.requireCondition(
        targets.stream().allMatch(target -> target.object().getName().equals(parent.getName())),
        "references to one object");
    return "FOREIGN KEY (%s) REFERENCES %s (%s)"
        .formatted(
            String.join(", ", columns),
            resolveTableName(parent),
            targets.stream()
                .map(target -> row.enterPath(target.physicalNames()).sql())
                .collect(Collectors.joining(", ")));
  }

  /** An unqualified parent is in the namespace of the input, if that is a catalog's table. */
  private TableName resolveTableName(ContractObject parent) {
    return parent.getName().equals(object.getName())
        ? tableName
        : tableName.resolveSibling(List.of(parent.getPhysicalName().split("\\.", -1)));
  }

  private List<Reference> parseReferences(ContractNode references) {
    return references.getAsList().stream().map(this::parseReference).toList();
  }

  /**
   * Parses {@code object.property[.nested]} or {@code /schema/ID/properties/ID[/properties/ID]}.
   */
  private Reference parseReference(ContractNode reference) {
    String text = reference.getText();
    if (text.indexOf('#') > 0 || text.contains("://")) {
      throw new UnsupportedRuleException(
          "the reference is to another contract, which is not fetched");
    }
    boolean isById = text.matches("#?/?schema/.*");
    List<String> segments =
        List.of(
            isById
                ? text.replaceFirst("#?/?schema/", "").split("/properties/", -1)
                : text.split("\\.", -1));
    reference.requireCondition(segments.size() >= 2, "an object and a property");
    String lookupKey = isById ? "id" : "name";
    ContractObject target =
        objects.stream()
            .filter(candidate ->
                candidate.node().getChild(lookupKey).getText("").equals(segments.get(0)))
            .findFirst()
            .orElseThrow(() ->
                new UnsupportedRuleException("the contract has no object " + segments.get(0)));
    return new Reference(
        target, target.resolvePhysicalNames(segments.subList(1, segments.size()), lookupKey));
  }
}
