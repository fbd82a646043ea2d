package io.arrowproof.sql.checks.contract;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** An entry of a contract's {@code schema}, which describes one table. */
record ContractObject(ContractNode node) {
  String getName() {
    return node.getChild("name").getText();
  }

  String getPhysicalName() {
    return getPhysicalName(node);
  }

  /** Returns the stored name of an object or a property. */
  static String getPhysicalName(ContractNode element) {
    ContractNode physicalName = element.getChild("physicalName");
    return physicalName.isPresent() ? physicalName.getText() : element.getChild("name").getText();
  }

  /** Whether {@code name} is the object's name, or the last part of its physical name. */
  boolean hasName(String name) {
    return getName().equalsIgnoreCase(name)
        || getPhysicalName().equalsIgnoreCase(name)
        || StringUtils.substringAfterLast(getPhysicalName(), ".").equalsIgnoreCase(name);
  }

  /** Maps a path of property names or ids to physical names. An undeclared name maps to itself. */
  List<String> resolvePhysicalNames(List<String> segments, String lookupKey) {
    List<String> physicalNames = new ArrayList<>();
    ContractNode parent = node;
    for (String segment : segments) {
      parent =
          parent.getChild("properties").getElements().stream()
              .filter(property -> property.getChild(lookupKey).getText("").equals(segment))
              .findFirst()
              .orElse(new ContractNode(segment, null));
      physicalNames.add(parent.isPresent() ? getPhysicalName(parent) : segment);
    }
    return physicalNames;
  }

  /** Returns the scope of {@code property[.nested]}. A declared name can also contain a dot. */
  PropertyScope resolveScope(String reference, PropertyScope row) {
    PropertyScope column = row.enterField(resolvePhysicalNames(List.of(reference), "name").get(0));
    return column.type() != null
        ? column
        : row.enterPath(resolvePhysicalNames(List.of(reference.split("\\.", -1)), "name"));
  }
}
