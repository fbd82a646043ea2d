package io.arrowproof.formats.parquet;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that a leaf and the previous leaf encode the same list lengths and nulls for their
 * common ancestors, e.g. that a map has as many values as keys. Compares digests of the levels.
 */
final class SiblingLevelValidator {
  private final @Nullable SiblingLevelValidator previousValidator;
  private final @Nullable SchemaNode ancestorWithPrevious;
  private final @Nullable SchemaNode ancestorWithNext;
  private long digestForPrevious;
  private long digestForNext;
  private boolean isComplete;

  private SiblingLevelValidator(
      @Nullable SiblingLevelValidator previousValidator, @Nullable SchemaNode ancestorWithNext) {
    this.previousValidator = previousValidator;
    this.ancestorWithPrevious =
        previousValidator == null ? null : previousValidator.ancestorWithNext;
    this.ancestorWithNext = ancestorWithNext;
  }

  /** Returns one validator per leaf. */
  static List<SiblingLevelValidator> createValidators(List<LeafColumn> leaves) {
    List<SiblingLevelValidator> validators = new ArrayList<>();
    for (int i = 0; i < leaves.size(); i++) {
      SchemaNode ancestor =
          i + 1 < leaves.size()
              ? leaves.get(i).node().findCommonAncestor(leaves.get(i + 1).node())
              : null;
      boolean hasLevels = ancestor != null && ancestor.definitionLevel > 0;
      validators.add(
          new SiblingLevelValidator(
              i == 0 ? null : validators.get(i - 1), hasLevels ? ancestor : null));
    }
    return validators;
  }

  /** Resets the digests. Must be called for every row group, even if the chunk is unreadable. */
  void startChunk() {
    digestForPrevious = 0;
    digestForNext = 0;
    isComplete = false;
  }

  void addBatch(LevelDecoder levels) {
    if (ancestorWithPrevious != null) {
      digestForPrevious = levels.digestGroupLevels(digestForPrevious, ancestorWithPrevious);
    }
    if (ancestorWithNext != null) {
      digestForNext =
          ancestorWithNext.equals(ancestorWithPrevious)
              ? digestForPrevious
              : levels.digestGroupLevels(digestForNext, ancestorWithNext);
    }
  }

  /** Ends a fully decoded chunk. */
  void endChunk() {
    isComplete = true;
  }

  /** Whether this chunk and the previous leaf's were both decoded, and their levels differ. */
  boolean differsFromPrevious() {
    return isComplete
        && previousValidator != null
        && previousValidator.isComplete
        && previousValidator.digestForNext != digestForPrevious;
  }
}
