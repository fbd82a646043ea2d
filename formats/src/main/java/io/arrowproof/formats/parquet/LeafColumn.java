package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.CorruptFileException;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.DuplicateKeyValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.parquet.ParquetSchema.Field;
import io.arrowproof.formats.schema.SchemaField;
import java.util.ArrayList;
import java.util.List;

/**
 * A primitive column, which has one column chunk per row group.
 *
 * @param pathInSchema the chunk's {@code path_in_schema}, which includes repeated groups
 * @param nullConstraints the null constraints, of this column or an ancestor, that its levels are
 *     validated against
 * @param keyDigesters one for each map whose key contains this column
 */
record LeafColumn(
    SchemaField column,
    ColumnPath path,
    List<String> pathInSchema,
    SchemaNode node,
    LeafType type,
    NullabilityValidator nullValidator,
    List<NullConstraint> nullConstraints,
    List<MapKeyDigester> keyDigesters) {

  /** A definition level that encodes a null in a field that forbids nulls. */
  record NullConstraint(int definitionLevel, NullabilityValidator validator) {}

  /** Returns the leaves in chunk order. The schema must already be set on {@code context}. */
  static List<LeafColumn> collectLeaves(FileAuditContext context, List<Field> fields) {
    List<LeafColumn> leaves = new ArrayList<>();
    for (Field field : fields) {
      appendLeaves(
          context, field, ColumnPath.of(field.column().name()), NestingContext.ROW, leaves);
    }
    return leaves;
  }

  private static void appendLeaves(
      FileAuditContext context,
      Field field,
      ColumnPath path,
      NestingContext nesting,
      List<LeafColumn> leaves) {
    SchemaNode node = field.node();
    if (node == null) {
      return;
    }
    int firstLeafIndex = leaves.size();
    NullabilityValidator nullValidator =
        new NullabilityValidator(context, field.column(), path, nesting);
    if (node.isLeaf() && field.children().isEmpty()) {
      List<String> nodeNames =
          node.getPathFromRoot().stream().map(ancestor -> ancestor.element.name).toList();
      LeafType type = LeafType.of(node.element);
      leaves.add(
          new LeafColumn(
              field.column(),
              path,
              nodeNames,
              node,
              type,
              nullValidator,
              new ArrayList<>(),
              new ArrayList<>()));
    }
    SchemaNode entriesNode = field.repeatedNode();
    for (int i = 0; i < field.children().size(); i++) {
      Field child = field.children().get(i);
      ColumnPath childPath = path.child(child.column().name());
      NestingContext childNesting = nesting.getChildContext(field.column().type().kind(), i);
      appendLeaves(context, child, childPath, childNesting, leaves);
      if (childNesting == NestingContext.MAP_KEY
          && !child.column().required()
          && CheckTable.isEnabled(Code.NULLABLE_MAP_KEY, context.getScope().level())) {
        context.addFinding(
            Code.NULLABLE_MAP_KEY,
            childPath,
            "the key field is optional, but the specification makes it required");
      }
      DuplicateKeyValidator duplicateKeyValidator =
          childNesting == NestingContext.MAP_KEY
              ? DuplicateKeyValidator.of(context, childPath)
              : null;
      if (duplicateKeyValidator != null && entriesNode != null) {
        MapKeyDigester digester =
            new MapKeyDigester(duplicateKeyValidator, entriesNode, leaves.size() - firstLeafIndex);
        leaves
            .subList(firstLeafIndex, leaves.size())
            .forEach(leaf -> leaf.keyDigesters().add(digester));
      }
    }
    // Every leaf of a group encodes the group's nulls, so validating the first is sufficient.
    if (!field.column().required()
        && nullValidator.forbidsNulls()
        && leaves.size() > firstLeafIndex) {
      leaves
          .get(firstLeafIndex)
          .nullConstraints()
          .add(new NullConstraint(node.definitionLevel - 1, nullValidator));
    }
  }

  /** Whether the column has no repeated ancestor, so that each row has exactly one slot. */
  boolean isFlat() {
    return node.repetitionLevel == 0;
  }

  boolean hasNullableAncestor() {
    return node.definitionLevel > (column.required() ? 0 : 1);
  }

  CorruptFileException createFooterError(String message) {
    return FormatErrors.createFooterError(message).withPath(path);
  }
}
