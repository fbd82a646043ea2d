package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.values.NumericPredicates;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decodes and validates a chunk's repetition and definition levels in batches, and maps slots and
 * values to row indices. All chunks of a file share one instance.
 */
final class LevelDecoder {
  private final int[] repetitionLevels;
  private final int[] definitionLevels;
  private final int[] slotRows;
  private final int[] valueSlots;

  /** For each repetition level, the minimum definition level of a non-empty list. */
  private int[] elementLevels = {};

  private int maxRepetitionLevel;
  private int maxDefinitionLevel;
  private @Nullable RleBitPackingHybridDecoder repetitionDecoder;
  private @Nullable RleBitPackingHybridDecoder definitionDecoder;

  /** Positioned at the batch's definition levels while they are counted but not decoded. */
  private @Nullable RleBitPackingHybridDecoder deferredDefinitionDecoder;

  private boolean allPresent;
  private boolean hasRowMapping;
  private int slotCount;
  private int valueCount;
  private int lastDefinitionLevel;
  private long batchFirstRow;
  private long nextRowIndex;

  LevelDecoder(int batchSize) {
    this.repetitionLevels = new int[batchSize];
    this.definitionLevels = new int[batchSize];
    this.slotRows = new int[batchSize];
    this.valueSlots = new int[batchSize];
  }

  void startChunk(SchemaNode leaf, long firstRow) {
    maxRepetitionLevel = leaf.repetitionLevel;
    maxDefinitionLevel = leaf.definitionLevel;
    elementLevels = new int[maxRepetitionLevel + 1];
    for (SchemaNode node = leaf; node.parent != null; node = node.parent) {
      if (node.isRepeated()) {
        elementLevels[node.repetitionLevel] = node.definitionLevel;
      }
    }
    nextRowIndex = firstRow;
    // Below every list's definition level, so a chunk that starts inside a row is rejected.
    lastDefinitionLevel = 0;
  }

  void startPage(ByteCursor repetitionBytes, ByteCursor definitionBytes) {
    repetitionDecoder =
        maxRepetitionLevel == 0
            ? null
            : new RleBitPackingHybridDecoder(
                repetitionBytes, RleBitPackingHybridDecoder.getBitWidth(maxRepetitionLevel));
    definitionDecoder =
        maxDefinitionLevel == 0
            ? null
            : new RleBitPackingHybridDecoder(
                definitionBytes, RleBitPackingHybridDecoder.getBitWidth(maxDefinitionLevel));
  }

  /** Returns the index of the first row that has not started. */
  long getNextRowIndex() {
    return nextRowIndex;
  }

  /** Resumes at {@code rowIndex} after a corrupt page of a non-repeated column. */
  void resumeAtRow(long rowIndex) {
    nextRowIndex = rowIndex;
  }

  int getSlotCount() {
    return slotCount;
  }

  /** Returns the number of non-null values in the batch. */
  int getValueCount() {
    return valueCount;
  }

  /** Decodes the levels of the next {@code batchSlotCount} slots. */
  void readLevels(int batchSlotCount) {
    slotCount = batchSlotCount;
    hasRowMapping = false;
    deferredDefinitionDecoder = null;
    batchFirstRow = nextRowIndex;
    allPresent =
        definitionDecoder == null
            || definitionDecoder.skipRepeatedValue(maxDefinitionLevel, batchSlotCount);
    if (allPresent || definitionDecoder == null) {
      valueCount = batchSlotCount;
    } else if (maxDefinitionLevel == 1) {
      deferredDefinitionDecoder = definitionDecoder.copyDecoder();
      valueCount = definitionDecoder.countOnes(batchSlotCount);
    } else {
      readLevels(definitionDecoder, definitionLevels, maxDefinitionLevel, "definition");
      valueCount = batchSlotCount - countLevelsBelow(definitionLevels, maxDefinitionLevel);
    }
    if (repetitionDecoder == null) {
      nextRowIndex += batchSlotCount;
    } else {
      readLevels(repetitionDecoder, repetitionLevels, maxRepetitionLevel, "repetition");
      nextRowIndex += countLevelsBelow(repetitionLevels, 1);
      validateListContinuations();
    }
  }

  private void readLevels(
      RleBitPackingHybridDecoder decoder, int[] target, int maxLevel, String levelName) {
    decoder.readValues(target, slotCount);
    if (NumericPredicates.isAnyOutOfRange(target, slotCount, maxLevel)) {
      int level = Arrays.stream(target, 0, slotCount).max().orElseThrow();
      throw createPageError(levelName + " level " + level + " exceeds the maximum of " + maxLevel);
    }
  }

  private int countLevelsBelow(int[] levels, int limit) {
    int levelCount = 0;
    for (int i = 0; i < slotCount; i++) {
      levelCount += (levels[i] - limit) >>> (Integer.SIZE - 1);
    }
    return levelCount;
  }

  /** A slot can continue a list only if both it and the previous slot are elements of that list. */
  private void validateListContinuations() {
    int[] decodedLevels = getDefinitionLevels();
    int previousLevel = lastDefinitionLevel;
    int signBits = 0;
    for (int i = 0; i < slotCount; i++) {
      int requiredLevel = elementLevels[repetitionLevels[i]];
      signBits |= (decodedLevels[i] - requiredLevel) | (previousLevel - requiredLevel);
      previousLevel = decodedLevels[i];
    }
    if (signBits < 0) {
      throw createPageError(
          "a repetition level in the "
              + slotCount
              + " slots from row "
              + batchFirstRow
              + " continues a list that is null, empty or not started");
    }
    lastDefinitionLevel = previousLevel;
  }

  private int[] getDefinitionLevels() {
    if (allPresent) {
      Arrays.fill(definitionLevels, 0, slotCount, maxDefinitionLevel);
      allPresent = false;
    } else if (deferredDefinitionDecoder != null) {
      deferredDefinitionDecoder.readValues(definitionLevels, slotCount);
      deferredDefinitionDecoder = null;
    }
    return definitionLevels;
  }

  int getRepetitionLevel(int slot) {
    return maxRepetitionLevel == 0 ? 0 : repetitionLevels[slot];
  }

  int getDefinitionLevel(int slot) {
    return getDefinitionLevels()[slot];
  }

  int countSlotsAt(int definitionLevel) {
    int[] levels = getDefinitionLevels();
    return countLevelsBelow(levels, definitionLevel + 1)
        - countLevelsBelow(levels, definitionLevel);
  }

  boolean isPresent(int slot) {
    return getDefinitionLevel(slot) == maxDefinitionLevel;
  }

  /**
   * Folds the batch's levels, capped at those of the ancestor {@code group}, into {@code digest}.
   * The result must be equal for all leaves of the group.
   */
  long digestGroupLevels(long digest, SchemaNode group) {
    int[] decodedLevels = getDefinitionLevels();
    long foldedDigest = digest;
    for (int i = 0; i < slotCount; i++) {
      int repetitionLevel = getRepetitionLevel(i);
      if (repetitionLevel <= group.repetitionLevel) {
        long levelPair =
            (repetitionLevel << 16) + Math.min(decodedLevels[i], group.definitionLevel) + 1L;
        foldedDigest = foldedDigest * 0x5DEECE66DL + levelPair;
      }
    }
    return foldedDigest;
  }

  long getRowOfSlot(int slot) {
    buildRowMapping();
    return batchFirstRow + slotRows[slot];
  }

  long getRowOfValue(int valueIndex) {
    buildRowMapping();
    return getRowOfSlot(valueSlots[valueIndex]);
  }

  private void buildRowMapping() {
    if (hasRowMapping) {
      return;
    }
    hasRowMapping = true;
    int rowOffset = -1;
    int valueIndex = 0;
    for (int slot = 0; slot < slotCount; slot++) {
      rowOffset += getRepetitionLevel(slot) == 0 ? 1 : 0;
      slotRows[slot] = rowOffset;
      if (isPresent(slot)) {
        valueSlots[valueIndex++] = slot;
      }
    }
  }
}
