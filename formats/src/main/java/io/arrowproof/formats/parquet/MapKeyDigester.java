package io.arrowproof.formats.parquet;

import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.DuplicateKeyValidator;
import java.util.Arrays;

/**
 * Computes a digest of each map key from its levels and values, for duplicate detection. For a key
 * with several leaves, one partial digest per entry of the row group is retained up to the last
 * leaf.
 */
final class MapKeyDigester {
  private final DuplicateKeyValidator duplicateKeyValidator;
  private final SchemaNode entriesNode;
  private final int leafCount;
  private long[] partialDigests = {};
  private long rowGroupFirstRow = -1;
  private int completedLeafCount;
  private int entryIndex;
  private boolean isEntryOpen;
  private long digest;
  private long rowIndex;

  MapKeyDigester(
      DuplicateKeyValidator duplicateKeyValidator, SchemaNode entriesNode, int leafCount) {
    this.duplicateKeyValidator = duplicateKeyValidator;
    this.entriesNode = entriesNode;
    this.leafCount = leafCount;
  }

  /** Starts a leaf's chunk in the row group that begins at {@code firstRow}. */
  void startChunk(long firstRow) {
    if (firstRow != rowGroupFirstRow) {
      rowGroupFirstRow = firstRow;
      completedLeafCount = 0;
    }
    entryIndex = 0;
    isEntryOpen = false;
  }

  /** Adds a batch of slots. {@code digests} has one element per non-null value. */
  void addBatch(LevelDecoder levels, long[] digests) {
    int valueIndex = 0;
    for (int slot = 0; slot < levels.getSlotCount(); slot++) {
      int repetitionLevel = levels.getRepetitionLevel(slot);
      int definitionLevel = levels.getDefinitionLevel(slot);
      if (repetitionLevel <= entriesNode.repetitionLevel) {
        finishEntry();
        if (repetitionLevel < entriesNode.repetitionLevel) {
          duplicateKeyValidator.startMap();
        }
        isEntryOpen = definitionLevel >= entriesNode.definitionLevel;
        digest =
            completedLeafCount > 0 && entryIndex < partialDigests.length
                ? partialDigests[entryIndex]
                : 0;
        rowIndex = levels.getRowOfSlot(slot);
      }
      digest = KeyHashes.combineHashes(digest, definitionLevel);
      if (repetitionLevel > entriesNode.repetitionLevel) {
        digest = KeyHashes.combineHashes(digest, -repetitionLevel);
      }
      if (levels.isPresent(slot)) {
        digest = KeyHashes.combineHashes(digest, digests[valueIndex++]);
      }
    }
  }

  /** Ends a fully decoded chunk. */
  void endChunk() {
    finishEntry();
    completedLeafCount++;
  }

  private void finishEntry() {
    if (isEntryOpen && completedLeafCount == leafCount - 1) {
      duplicateKeyValidator.addKey(rowIndex, digest);
    } else if (isEntryOpen) {
      if (entryIndex >= partialDigests.length) {
        FileLimits.checkLimit(
            entryIndex + 1L, FileLimits.MAX_ENTRY_COUNT, "compound map keys in a row group");
        partialDigests = Arrays.copyOf(partialDigests, Math.max(1024, 2 * entryIndex));
      }
      partialDigests[entryIndex] = digest;
    }
    entryIndex += isEntryOpen && leafCount > 1 ? 1 : 0;
    isEntryOpen = false;
  }
}
