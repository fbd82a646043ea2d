package io.arrowproof.formats.parquet;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.io.CorruptFileException;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * Converts a Parquet schema to fields, with the backward-compatibility rules for lists and maps.
 */
final class ParquetSchema {
  /** The field id in the LogicalType union. parquet-java before 1.16 has no constant for it. */
  private static final short VARIANT_FIELD_ID = 16;

  /**
   * A schema field and its Parquet nodes.
   *
   * @param node the field's leaf or group; null for the value of a map that has only keys
   * @param repeatedNode the repeated node of a list or map
   */
  record Field(
      SchemaField column,
      @Nullable SchemaNode node,
      @Nullable SchemaNode repeatedNode,
      List<Field> children) {}

  private final Set<ColumnPath> sparkVariantPaths;

  private ParquetSchema(Set<ColumnPath> sparkVariantPaths) {
    this.sparkVariantPaths = sparkVariantPaths;
  }

  /** The groups at {@code sparkVariantPaths} are variants even without the annotation. */
  static List<Field> parseFields(List<SchemaElement> elements, Set<ColumnPath> sparkVariantPaths) {
    return new ParquetSchema(sparkVariantPaths)
        .parseFields(SchemaNode.buildTree(elements), ColumnPath.ROOT);
  }

  static List<SchemaField> getColumns(List<Field> fields) {
    return fields.stream().map(Field::column).toList();
  }

  private List<Field> parseFields(SchemaNode group, ColumnPath parentPath) {
    List<Field> fields = new ArrayList<>();
    for (SchemaNode child : group.children) {
      fields.add(parseField(child, child.element.name, parentPath.child(child.element.name)));
    }
    return fields;
  }

  private Field parseField(SchemaNode node, String fieldName, ColumnPath path) {
    if (!node.isRepeated()) {
      return parseOccurrence(node, fieldName, path);
    }
    // A repeated field outside a LIST or MAP is a required list of required elements.
    Field element = parseOccurrence(node, "element", path.child("element"));
    return createField(node, fieldName, ColumnType.LIST, node, List.of(element));
  }

  /** Parses one occurrence of {@code node}, ignoring its repetition. */
  private Field parseOccurrence(SchemaNode node, String fieldName, ColumnPath path) {
    SchemaElement element = node.element;
    if (node.isLeaf()) {
      return createField(node, fieldName, parseLeafType(element, path), null, List.of());
    }
    boolean hasLogicalType = element.isSetLogicalType() && element.logicalType.isSet();
    SchemaNode repeatedNode =
        node.children.size() == 1 && node.children.get(0).isRepeated()
            ? node.children.get(0)
            : null;
    if (element.converted_type == ConvertedType.LIST
        || (hasLogicalType && element.logicalType.isSetLIST())) {
      if (repeatedNode == null) {
        throw FormatErrors.createFooterError(
                "a LIST group must have one repeated field, but has " + describeChildren(node))
            .withPath(path);
      }
      return createField(
          node,
          fieldName,
          ColumnType.LIST,
          repeatedNode,
          List.of(parseListElement(node, repeatedNode, path)));
    }
    boolean isMap =
        element.converted_type == ConvertedType.MAP
            || (hasLogicalType && element.logicalType.isSetMAP());
    if (isMap || element.converted_type == ConvertedType.MAP_KEY_VALUE) {
      if (repeatedNode != null
          && !repeatedNode.children.isEmpty()
          && repeatedNode.children.size() <= 2) {
        return createField(
            node, fieldName, ColumnType.MAP, repeatedNode, parseMapEntries(repeatedNode, path));
      }
      if (isMap) {
        throw FormatErrors.createFooterError(
                "a MAP group must have one repeated group of 1 or 2 fields, but has "
                    + describeChildren(node))
            .withPath(path);
      }
    }
    boolean isVariant = sparkVariantPaths.contains(path) || hasVariantAnnotation(node);
    ColumnType type = isVariant ? ColumnType.VARIANT : ColumnType.STRUCT;
    return createField(node, fieldName, type, null, parseFields(node, path));
  }

  private Field parseListElement(SchemaNode listNode, SchemaNode repeatedNode, ColumnPath path) {
    String fieldName = repeatedNode.element.name;
    boolean isTwoLevelList =
        repeatedNode.children.size() != 1
            || repeatedNode.children.get(0).isRepeated()
            || fieldName.equals("array")
            || fieldName.equals(listNode.element.name + "_tuple");
    return isTwoLevelList
        ? parseOccurrence(repeatedNode, "element", path.child("element"))
        : parseOccurrence(repeatedNode.children.get(0), "element", path.child("element"));
  }

  private List<Field> parseMapEntries(SchemaNode repeatedNode, ColumnPath path) {
    return List.of(
        parseField(repeatedNode.children.get(0), "key", path.child("key")),
        repeatedNode.children.size() == 2
            ? parseField(repeatedNode.children.get(1), "value", path.child("value"))
            : new Field(SchemaField.of("value", ColumnType.NULL), null, null, List.of()));
  }

  private static Field createField(
      SchemaNode node,
      String fieldName,
      ColumnType type,
      @Nullable SchemaNode repeatedNode,
      List<Field> children) {
    SchemaField column =
        SchemaField.of(fieldName, type, getColumns(children))
            .withId(node.element.isSetField_id() ? node.element.field_id : null)
            .withRequired(node.isRequired() || node.isRepeated());
    return new Field(column, node, repeatedNode, children);
  }

  private static ColumnType parseLeafType(SchemaElement element, ColumnPath path) {
    try {
      return LeafType.of(element).logicalType();
    } catch (CorruptFileException e) {
      throw e.withPath(path);
    }
  }

  private static String describeChildren(SchemaNode group) {
    long repeatedCount = group.children.stream().filter(SchemaNode::isRepeated).count();
    return group.children.size() + " fields (" + repeatedCount + " repeated)";
  }

  /** Spark 3.5's parquet-java parses the annotation as unknown, so the field names are tested. */
  private static boolean hasVariantAnnotation(SchemaNode group) {
    LogicalType annotation = group.element.logicalType;
    if (annotation == null) {
      return false;
    }
    return annotation.isSet()
        ? annotation.getSetField().getThriftFieldId() == VARIANT_FIELD_ID
        : LogicalType._Fields.findByThriftId(VARIANT_FIELD_ID) == null
            && group.children.stream()
                .anyMatch(
                    child -> child.element.name.equals(VariantColumnValidator.METADATA_FIELD_NAME));
  }
}
