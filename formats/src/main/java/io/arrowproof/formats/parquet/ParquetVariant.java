package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.values.VariantColumnValidator.METADATA_FIELD_NAME;
import static io.arrowproof.formats.internal.values.VariantColumnValidator.TYPED_VALUE_FIELD_NAME;
import static io.arrowproof.formats.internal.values.VariantColumnValidator.VALUE_FIELD_NAME;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import io.arrowproof.formats.parquet.ParquetSchema.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The layout of one variant column, shredded or not. It creates the visitors of its leaves. */
final class ParquetVariant {
  private static final int MAX_DECIMAL_PRECISION = 38;

  private final VariantColumnValidator validator;
  private final SchemaNode node;
  private final Map<SchemaNode, Integer> leafIndices;
  private final List<VariantValueGroup.Layout> groups = new ArrayList<>();
  private final Set<ByteBuffer> shreddedNames = new HashSet<>();
  private int metadataLeafIndex = -1;

  private ParquetVariant(
      VariantColumnValidator validator, SchemaNode node, Map<SchemaNode, Integer> leafIndices) {
    this.validator = validator;
    this.node = node;
    this.leafIndices = leafIndices;
  }

  /** Returns the variants at any depth. One with an invalid layout is reported and omitted. */
  static List<ParquetVariant> findVariants(
      FileAuditContext context, List<Field> fields, List<LeafColumn> leaves) {
    Map<SchemaNode, Integer> leafIndices = new HashMap<>();
    leaves.forEach(leaf -> leafIndices.put(leaf.node(), leafIndices.size()));
    List<ParquetVariant> variants = new ArrayList<>();
    collectVariants(context, ColumnPath.ROOT, fields, leafIndices, variants);
    return variants;
  }

  private static void collectVariants(
      FileAuditContext context,
      ColumnPath parentPath,
      List<Field> fields,
      Map<SchemaNode, Integer> leafIndices,
      List<ParquetVariant> variants) {
    for (Field field : fields) {
      ColumnPath path = parentPath.child(field.column().name());
      VariantColumnValidator validator = VariantColumnValidator.of(context, field.column(), path);
      if (validator == null || field.node() == null) {
        collectVariants(context, path, field.children(), leafIndices, variants);
        continue;
      }
      ParquetVariant variant = new ParquetVariant(validator, field.node(), leafIndices);
      if (variant.addGroup(field, path, null)) {
        variants.add(variant);
      }
    }
  }

  /**
   * Sets the decoding stage of the value leaves. A value leaf needs the metadata and one leaf of
   * its {@code typed_value}, which can be a deeper value leaf.
   */
  void assignStages(int[] stages) {
    stages[metadataLeafIndex] = -1;
    for (VariantValueGroup.Layout group : groups) {
      if (group.valueLeafIndex() >= 0) {
        stages[group.valueLeafIndex()] = FileLimits.MAX_DEPTH - group.node().depth + 1;
      }
    }
  }

  /** Adds the visitors of one row group to the lists of their leaves. */
  void addVisitors(List<List<SlotVisitor>> visitorsByLeaf) {
    VariantMetadataColumn metadata = new VariantMetadataColumn(validator, node, shreddedNames);
    visitorsByLeaf.get(metadataLeafIndex).add(metadata);
    for (VariantValueGroup.Layout layout : groups) {
      VariantValueGroup group = new VariantValueGroup(layout, validator, metadata);
      if (layout.typedLeafIndex() >= 0) {
        visitorsByLeaf.get(layout.typedLeafIndex()).add(group.createTypedVisitor());
      }
      if (layout.valueLeafIndex() >= 0) {
        visitorsByLeaf.get(layout.valueLeafIndex()).add(group.createValueVisitor());
      }
    }
  }

  /** Adds a group and its descendants. Reports an invalid layout and returns false. */
  private boolean addGroup(Field group, ColumnPath path, @Nullable ByteBuffer fieldName) {
    SchemaNode groupNode = Objects.requireNonNull(group.node());
    boolean isRoot = groupNode.equals(node);
    int valueLeafIndex = -1;
    Field typedValue = null;
    for (Field child : group.children()) {
      String childName = child.column().name();
      boolean isBinary = child.column().type().equals(ColumnType.BINARY);
      if (childName.equals(METADATA_FIELD_NAME) && isBinary && isRoot && metadataLeafIndex < 0) {
        metadataLeafIndex = findFirstLeafIndex(child);
      } else if (childName.equals(VALUE_FIELD_NAME) && isBinary && valueLeafIndex < 0) {
        valueLeafIndex = findFirstLeafIndex(child);
      } else if (childName.equals(TYPED_VALUE_FIELD_NAME) && typedValue == null) {
        typedValue = child;
      } else {
        return rejectLayout(
            path.child(childName),
            "a variant group cannot have this field of type " + child.column().type());
      }
    }
    if (metadataLeafIndex < 0) {
      return rejectLayout(path, "the binary field metadata is missing");
    }
    if (typedValue == null) {
      groups.add(
          new VariantValueGroup.Layout(
              path, groupNode, isRoot, fieldName, valueLeafIndex, -1, 0, null));
      return valueLeafIndex >= 0
          || rejectLayout(path, "the group has neither value nor typed_value");
    }
    Set<ByteBuffer> objectFieldNames =
        typedValue.column().type().equals(ColumnType.STRUCT) ? new HashSet<>() : null;
    int typedLevel = Objects.requireNonNull(typedValue.node()).definitionLevel;
    groups.add(
        new VariantValueGroup.Layout(
            path,
            groupNode,
            isRoot,
            fieldName,
            valueLeafIndex,
            findFirstLeafIndex(typedValue),
            typedLevel,
            objectFieldNames));
    return addTypedValue(typedValue, path.child(TYPED_VALUE_FIELD_NAME), objectFieldNames);
  }

  /** {@code objectFieldNames} receives an object's field names, and is null for other types. */
  private boolean addTypedValue(
      Field typedValue, ColumnPath path, @Nullable Set<ByteBuffer> objectFieldNames) {
    ColumnType type = typedValue.column().type();
    if (!isShreddable(type)) {
      return rejectLayout(path, "the type " + type + " has no variant equivalent");
    }
    for (Field child : typedValue.children()) {
      ByteBuffer fieldName = null;
      if (objectFieldNames != null) {
        fieldName = ByteBuffer.wrap(child.column().name().getBytes(UTF_8));
        objectFieldNames.add(fieldName);
        shreddedNames.add(fieldName);
      }
      if (!addGroup(child, path.child(child.column().name()), fieldName)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isShreddable(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN, INTEGER, STRING, UUID, DATE, STRUCT, LIST -> true;
      case FLOAT -> type.size() != Short.SIZE;
      case DECIMAL -> type.size() <= MAX_DECIMAL_PRECISION;
      case BINARY -> type.size() == 0;
      case TIME -> type.unit() == TimeUnit.MICROSECONDS;
      case TIMESTAMP, TIMESTAMP_NTZ -> type.unit() != TimeUnit.MILLISECONDS;
      default -> false;
    };
  }

  private int findFirstLeafIndex(Field field) {
    SchemaNode descendant = Objects.requireNonNull(field.node());
    while (!descendant.children.isEmpty()) {
      descendant = descendant.children.get(0);
    }
    return leafIndices.getOrDefault(descendant, -1);
  }

  private boolean rejectLayout(ColumnPath path, String message) {
    validator.reportInvalidLayout(path + ": " + message);
    return false;
  }
}
