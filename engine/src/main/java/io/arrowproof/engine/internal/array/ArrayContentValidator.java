package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.checks.CheckTable;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.ValueConstraint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates the contents of an array tree with a valid layout, at {@code default} or above. An
 * array's offsets and indices are verified before its values are read, and its children's
 * violations are mapped to its slots.
 */
record ArrayContentValidator(Level level) {

  List<ArrayViolation> validateContents(ArrowArray array) {
    return validateContents(array, Code.NULL_IN_REQUIRED);
  }

  /** {@code nullCode} is the code to report for a null if the field is not nullable. */
  private List<ArrayViolation> validateContents(ArrowArray array, Code nullCode) {
    List<ArrayViolation> violations = new ArrayList<>(0);
    boolean isFullLevel = level.includes(Level.FULL);
    if (isFullLevel) {
      ValidityBitmapValidator.validateBitmap(array, nullCode, violations);
    }
    boolean isStructureValid =
        switch (array.getLayout()) {
          case BINARY ->
              OffsetValidator.validateOffsets(
                  array, array.buffers().get(1).size(), level, violations);
          case LIST, MAP ->
              OffsetValidator.validateOffsets(array, array.getChild(0).length(), level, violations);
          case RUN_END -> RunEndValidator.validateRunEnds(array, level, violations);
          case LIST_VIEW -> isFullLevel && ListViewValidator.validateRanges(array, violations);
          case SPARSE_UNION, DENSE_UNION ->
              isFullLevel && UnionValidator.validateUnion(array, violations);
          case DICTIONARY ->
              isFullLevel && FixedWidthValidator.validateDictionaryIndices(array, violations);
          default -> true;
        };
    boolean canMapSlots = isStructureValid && (isFullLevel || array.buffers().isEmpty());
    for (int i = 0; i < array.children().size(); i++) {
      ArrowArray child = array.getChild(i);
      List<ArrayViolation> childViolations =
          validateContents(child, getChildNullCode(array, i, nullCode));
      if (!childViolations.isEmpty()) {
        if (CheckTable.isEnabled(Code.HIDDEN_NULL_IN_REQUIRED, level)) {
          ValidityBitmapValidator.addUnreferencedNulls(array, childViolations);
        }
        propagateViolations(
            childViolations,
            child.field().path(),
            canMapSlots ? createMapping(array, i) : null,
            violations);
      }
    }
    DictionaryState dictionary = array.dictionary();
    if (dictionary != null) {
      propagateViolations(
          dictionary.getViolations(),
          ColumnPath.ROOT,
          canMapSlots ? createMapping(array, 0) : null,
          violations);
    }
    if (isFullLevel && isStructureValid) {
      validateValues(array, violations);
    }
    return violations;
  }

  private void validateValues(ArrowArray array, List<ArrayViolation> violations) {
    if (array.getLayout() == Layout.VIEW) {
      new ViewValidator(array, level).validateViews(violations);
    } else if (array.getLayout() == Layout.MAP
        && CheckTable.isEnabled(Code.DUPLICATE_MAP_KEY, level)
        && isSafeToRead(violations)) {
      new ArrowMapKeyValidator(array).validateKeys(violations);
    }
    for (ValueConstraint constraint : array.field().type().getConstraints(level)) {
      applyConstraint(array, constraint, violations);
    }
    if (!array.field().predicates().isEmpty() && isSafeToRead(violations)) {
      SlotPredicateValidator.applyPredicates(array, violations);
    }
  }

  private void applyConstraint(
      ArrowArray array, ValueConstraint constraint, List<ArrayViolation> violations) {
    if (constraint == StringConstraint.VALID_UTF8) {
      // ViewValidator checks UTF-8 in the same pass as the views.
      if (array.getLayout() == Layout.BINARY) {
        StringArrayValidator.validateStrings(array, level, violations);
      }
    } else if (constraint instanceof StringConstraint stringConstraint) {
      if (isSafeToRead(violations)) {
        new StringContentValidator(array, stringConstraint).validateStrings(violations);
      }
    } else if (constraint instanceof ValueConstraint.VariantEncoding) {
      if (isSafeToRead(violations)) {
        new VariantArrayValidator(array, level).validateVariants(violations);
      }
    } else {
      FixedWidthValidator.validateValues(array, constraint, violations);
    }
  }

  private static boolean isSafeToRead(List<ArrayViolation> violations) {
    return violations.stream().allMatch(violation -> violation.code().kind() == Code.Kind.VALUE);
  }

  private static Code getChildNullCode(ArrowArray parent, int childIndex, Code parentNullCode) {
    if (parent.getLayout() == Layout.MAP) {
      return Code.NULL_MAP_ENTRY;
    }
    if (childIndex == 0 && parent.getLayout() == Layout.RUN_END) {
      return Code.RUN_ENDS_NULL;
    }
    return childIndex == 0 && parentNullCode == Code.NULL_MAP_ENTRY
        ? Code.NULL_MAP_KEY
        : Code.NULL_IN_REQUIRED;
  }

  private static void propagateViolations(
      List<ArrayViolation> childViolations,
      ColumnPath childPath,
      @Nullable ChildToParentMapping mapping,
      List<ArrayViolation> parentViolations) {
    for (ArrayViolation violation : childViolations) {
      ArrayViolation propagated = violation.mapToParent(childPath, mapping);
      if (propagated.isReportable()) {
        parentViolations.add(propagated);
      }
    }
  }

  static ChildToParentMapping createMapping(ArrowArray parent, int childIndex) {
    return switch (parent.getLayout()) {
      case STRUCT -> new ChildToParentMapping.StrideMapping(parent, 1);
      case FIXED_LIST -> new ChildToParentMapping.StrideMapping(parent, parent.getWidth());
      case RUN_END -> new ChildToParentMapping.RunEndMapping(parent.getChild(0), parent.length());
      case SPARSE_UNION, DENSE_UNION -> UnionValidator.createMapping(parent, childIndex);
      case DICTIONARY ->
          new ChildToParentMapping.RangeMapping(
              parent, parent::getIndex, slot -> parent.getIndex(slot) + 1);
      case LIST_VIEW ->
          new ChildToParentMapping.RangeMapping(
              parent,
              slot -> parent.getInteger(0, slot),
              slot -> parent.getInteger(0, slot) + parent.getInteger(1, slot));
      default ->
          new ChildToParentMapping.RangeMapping(
              parent, slot -> parent.getInteger(0, slot), slot -> parent.getInteger(0, slot + 1));
    };
  }
}
