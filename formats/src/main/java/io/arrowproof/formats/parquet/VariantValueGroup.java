package io.arrowproof.formats.parquet;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.VariantValidator;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A group with the fields {@code value} and {@code typed_value}: a variant, a shredded object field
 * or a shredded array element. Validates one row group of it.
 */
final class VariantValueGroup {
  private static final int MAX_SLOT_COUNT = 1 << 28;
  private static final int BASIC_TYPE_MASK = 3;
  private static final int OBJECT_BASIC_TYPE = 2;

  /**
   * The schema of a group.
   *
   * @param fieldName the name of a shredded object field, in UTF-8; null for a variant or an array
   *     element, which must not be missing
   * @param shreddedNames the field names of {@code typed_value}, in UTF-8, if that is an object
   * @param valueLeafIndex the index of the leaf {@code value}; -1 if there is none
   * @param typedLeafIndex the index of any leaf of {@code typed_value}; -1 if there is none
   */
  record Layout(
      ColumnPath path,
      SchemaNode node,
      boolean isRoot,
      @Nullable ByteBuffer fieldName,
      int valueLeafIndex,
      int typedLeafIndex,
      int typedDefinitionLevel,
      @Nullable Set<ByteBuffer> shreddedNames) {}

  private final Layout layout;
  private final VariantColumnValidator validator;
  private final VariantMetadataColumn metadata;
  private final BitSet typedSlots = new BitSet();
  private boolean areTypedSlotsKnown;

  VariantValueGroup(
      Layout layout, VariantColumnValidator validator, VariantMetadataColumn metadata) {
    this.layout = layout;
    this.validator = validator;
    this.metadata = metadata;
    this.areTypedSlotsKnown = layout.typedLeafIndex() < 0;
  }

  /**
   * Returns the visitor of {@link Layout#typedLeafIndex}, which must be decoded before the value
   * leaf.
   */
  SlotVisitor createTypedVisitor() {
    return new GroupVisitor(false) {
      @Override
      void visitGroup(
          LevelDecoder levels,
          int slot,
          VariantMetadataColumn.@Nullable Entry entry,
          @Nullable ByteBuffer value) {
        boolean hasTypedValue = levels.getDefinitionLevel(slot) >= layout.typedDefinitionLevel();
        typedSlots.set(groupSlotIndex, hasTypedValue);
        if (layout.valueLeafIndex() < 0 && entry != null) {
          validateGroup(levels, slot, entry, null, hasTypedValue);
        }
      }

      @Override
      public void endChunk() {
        areTypedSlotsKnown = true;
      }
    };
  }

  SlotVisitor createValueVisitor() {
    return new GroupVisitor(true) {
      @Override
      void visitGroup(
          LevelDecoder levels,
          int slot,
          VariantMetadataColumn.@Nullable Entry entry,
          @Nullable ByteBuffer value) {
        // Otherwise a corrupt page or an invalid dictionary index was already reported.
        if (entry != null && areTypedSlotsKnown && (value != null) == levels.isPresent(slot)) {
          validateGroup(levels, slot, entry, value, typedSlots.get(groupSlotIndex));
        }
      }
    };
  }

  private void validateGroup(
      LevelDecoder levels,
      int slot,
      VariantMetadataColumn.Entry entry,
      @Nullable ByteBuffer value,
      boolean hasTypedValue) {
    String error = findShreddingError(levels.getDefinitionLevel(slot), entry, value, hasTypedValue);
    if (error != null) {
      validator.reportInvalidRow(levels.getRowOfSlot(slot), layout.path() + ": " + error);
    } else if (value != null) {
      VariantValidator encodingValidator = validator.getEncodingValidator();
      List<Finding> findings =
          hasTypedValue && layout.shreddedNames() != null
              ? encodingValidator.validateUnshreddedFields(
                  entry.bytes(), value, layout.shreddedNames())
              : encodingValidator.validateValue(entry.bytes(), value);
      if (!findings.isEmpty()) {
        validator.addFindings(levels.getRowOfSlot(slot), findings);
      }
    }
  }

  private @Nullable String findShreddingError(
      int definitionLevel,
      VariantMetadataColumn.Entry entry,
      @Nullable ByteBuffer value,
      boolean hasTypedValue) {
    SchemaNode node = layout.node();
    if (definitionLevel < node.definitionLevel) {
      boolean isNull =
          !node.isRequired() && !node.isRepeated() && definitionLevel == node.definitionLevel - 1;
      return isNull && !layout.isRoot() ? "the group of a shredded field or element is null" : null;
    }
    if (value == null && !hasTypedValue) {
      return layout.fieldName() == null ? "value and typed_value are both null" : null;
    }
    if (layout.fieldName() != null && !entry.shreddedNames().contains(layout.fieldName())) {
      return "the name of the shredded field is not in the metadata";
    }
    if (value == null) {
      return null;
    }
    if (layout.shreddedNames() == null) {
      return hasTypedValue ? "value and typed_value are both non-null" : null;
    }
    boolean isObject =
        value.hasRemaining()
            && (value.get(value.position()) & BASIC_TYPE_MASK) == OBJECT_BASIC_TYPE;
    return isObject && !hasTypedValue ? "value is an object, but typed_value is null" : null;
  }

  /** Visits the first slot of each occurrence of the group. */
  private abstract class GroupVisitor implements SlotVisitor {
    private final VariantMetadataColumn.Reader metadataReader = metadata.new Reader();
    private final boolean readsValues;
    int groupSlotIndex = -1;

    GroupVisitor(boolean readsValues) {
      this.readsValues = readsValues;
    }

    abstract void visitGroup(
        LevelDecoder levels,
        int slot,
        VariantMetadataColumn.@Nullable Entry entry,
        @Nullable ByteBuffer value);

    @Override
    public void visitSlot(LevelDecoder levels, int slot, ValueBatch values, int valueIndex) {
      VariantMetadataColumn.Entry entry = metadataReader.advanceToSlot(levels, slot);
      if (levels.getRepetitionLevel(slot) <= layout.node().repetitionLevel) {
        groupSlotIndex =
            FileLimits.checkLimit(
                groupSlotIndex + 1L, MAX_SLOT_COUNT, "values of a variant field in a row group");
        visitGroup(
            levels,
            slot,
            entry,
            valueIndex != NO_VALUE && readsValues ? values.getByteBuffer(valueIndex) : null);
      }
    }

    @Override
    public void endChunk() {}
  }
}
