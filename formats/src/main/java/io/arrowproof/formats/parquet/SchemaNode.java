package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createFooterError;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.io.FileLimits;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** A node of the file schema, with its maximum definition and repetition levels. */
final class SchemaNode {
  final SchemaElement element;
  final @Nullable SchemaNode parent;
  final List<SchemaNode> children = new ArrayList<>();
  final int definitionLevel;
  final int repetitionLevel;
  final int depth;

  private SchemaNode(SchemaElement element, @Nullable SchemaNode parent) {
    this.element = element;
    this.parent = parent;
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.definitionLevel = parent == null ? 0 : parent.definitionLevel + (isRequired() ? 0 : 1);
    this.repetitionLevel = parent == null ? 0 : parent.repetitionLevel + (isRepeated() ? 1 : 0);
  }

  /** Builds the tree from the footer's schema elements, which are in depth-first order. */
  static SchemaNode buildTree(List<SchemaElement> schema) {
    FileLimits.checkLimit(schema.size(), FileLimits.MAX_COLUMN_COUNT, "fields in a schema");
    Iterator<SchemaElement> elements = schema.iterator();
    SchemaNode root = readNode(elements, null);
    if (elements.hasNext()) {
      throw createFooterError(
          "the schema has "
              + schema.size()
              + " elements, more than the num_children of its groups declare");
    }
    return root;
  }

  private static SchemaNode readNode(
      Iterator<SchemaElement> elements, @Nullable SchemaNode parent) {
    if (!elements.hasNext()) {
      throw createFooterError(
          "the schema has fewer elements than the num_children of its groups declare");
    }
    SchemaElement element = elements.next();
    if (parent != null && !element.isSetRepetition_type()) {
      throw createFooterError(
          "schema field " + ColumnPath.of(element.name) + " has no repetition_type");
    }
    SchemaNode node = new SchemaNode(element, parent);
    FileLimits.checkLimit(node.depth, FileLimits.MAX_DEPTH, "levels of nesting");
    for (int i = 0; i < element.num_children; i++) {
      node.children.add(readNode(elements, node));
    }
    return node;
  }

  boolean isLeaf() {
    return children.isEmpty() && element.isSetType();
  }

  boolean isRepeated() {
    return element.repetition_type == FieldRepetitionType.REPEATED;
  }

  boolean isRequired() {
    return element.repetition_type == FieldRepetitionType.REQUIRED;
  }

  /** Returns the nodes from the top-level field to this node. */
  List<SchemaNode> getPathFromRoot() {
    SchemaNode[] nodes = new SchemaNode[depth];
    for (SchemaNode node = this; node.parent != null; node = node.parent) {
      nodes[node.depth - 1] = node;
    }
    return List.of(nodes);
  }

  /** Returns the lowest common ancestor of this node and {@code otherNode}. */
  SchemaNode findCommonAncestor(SchemaNode otherNode) {
    SchemaNode left = this;
    SchemaNode right = otherNode;
    while (!left.equals(right) && left.parent != null && right.parent != null) {
      if (left.depth >= right.depth) {
        left = left.parent;
      } else {
        right = right.parent;
      }
    }
    return left.depth <= right.depth ? left : right;
  }
}
