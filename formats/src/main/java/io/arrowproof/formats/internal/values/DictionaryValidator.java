package io.arrowproof.formats.internal.values;

import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Validates dictionary-encoded rows. An invalid entry is reported only for rows that reference it.
 */
public final class DictionaryValidator {
  private record InvalidEntries(CountingPredicate predicate, BitSet entries) {}

  private final ValueBatch entries;
  private final ValueRepresentation representation;
  private final List<InvalidEntries> invalidEntrySets = new ArrayList<>();
  private final Supplier<BoundsPredicate> currentBounds;
  private final InvalidRowCounter outOfBoundsRowCounter;
  private final InvalidRowCounter invalidIndexRowCounter;
  private final NanCounter nanCounter;
  private long[] entryDigests = {};
  private @Nullable BoundsPredicate bounds;
  private boolean allWithinBounds;

  /**
   * Per entry: {@code epoch} if within the current bounds, {@code -epoch} if outside, else
   * untested.
   */
  private int[] boundsResults = {};

  private int epoch;

  DictionaryValidator(
      ValueBatch entries,
      ValueRepresentation representation,
      List<CountingPredicate> predicates,
      Supplier<BoundsPredicate> currentBounds,
      InvalidRowCounter outOfBoundsRowCounter,
      InvalidRowCounter invalidIndexRowCounter,
      NanCounter nanCounter) {
    this.nanCounter = nanCounter;
    this.representation = representation;
    this.invalidIndexRowCounter = invalidIndexRowCounter;
    this.entries = entries;
    this.currentBounds = currentBounds;
    this.outOfBoundsRowCounter = outOfBoundsRowCounter;
    int entryCount = entries.valueCount;
    for (CountingPredicate countingPredicate : predicates) {
      BitSet invalidEntries = new BitSet();
      BatchPredicate predicate = countingPredicate.predicate();
      for (int i = predicate.findFirstViolation(entries, 0, entryCount); i < entryCount; ) {
        invalidEntries.set(i);
        i = predicate.findFirstViolation(entries, i + 1, entryCount);
      }
      if (!invalidEntries.isEmpty()) {
        invalidEntrySets.add(new InvalidEntries(countingPredicate, invalidEntries));
      }
    }
  }

  /** Validates {@code indexCount} indices, and replaces each out-of-range index with -1. */
  public void validateIndices(int[] indices, int indexCount, IntToLongFunction rowLookup) {
    if (NumericPredicates.isAnyOutOfRange(indices, indexCount, entries.valueCount - 1)) {
      reportInvalidIndices(indices, indexCount, rowLookup);
    }
    for (InvalidEntries invalidEntries : invalidEntrySets) {
      for (int i = 0; i < indexCount; i++) {
        if (indices[i] >= 0 && invalidEntries.entries().get(indices[i])) {
          invalidEntries.predicate().addViolation(entries, indices[i], rowLookup.applyAsLong(i));
        }
      }
    }
    nanCounter.addIndices(entries, indices, indexCount);
    BoundsPredicate activeBounds = currentBounds.get();
    if (!activeBounds.equals(bounds)) {
      // For a large dictionary, testing all entries per page costs more than testing the rows.
      boolean shouldTestAllEntries = bounds == null || entries.valueCount <= indexCount;
      allWithinBounds =
          shouldTestAllEntries
              && activeBounds.findFirstViolation(entries, 0, entries.valueCount)
                  == entries.valueCount;
      bounds = activeBounds;
      epoch++;
    }
    if (!allWithinBounds) {
      validateBounds(activeBounds, indices, indexCount, rowLookup);
    }
  }

  /** Writes the digests of the map keys at validated {@code indices} to {@code digests}. */
  public void computeDigests(int[] indices, int indexCount, long[] digests) {
    if (entryDigests.length < entries.valueCount) {
      entryDigests = new long[entries.valueCount];
      Arrays.setAll(entryDigests, i -> entries.computeDigest(representation, i));
    }
    for (int i = 0; i < indexCount; i++) {
      digests[i] = indices[i] < 0 ? i : entryDigests[indices[i]];
    }
  }

  private void reportInvalidIndices(int[] indices, int indexCount, IntToLongFunction rowLookup) {

    for (int i = 0; i < indexCount; i++) {
      if (indices[i] < 0 || indices[i] >= entries.valueCount) {
        String message =
            invalidIndexRowCounter.isEmpty()
                ? "dictionary index %d is out of range for %d entries"
                    .formatted(indices[i], entries.valueCount)
                : "";
        invalidIndexRowCounter.addRow(rowLookup.applyAsLong(i), message);
        indices[i] = -1;
      }
    }
  }

  private void validateBounds(
      BoundsPredicate activeBounds, int[] indices, int indexCount, IntToLongFunction rowLookup) {
    if (boundsResults.length < entries.valueCount) {
      boundsResults = new int[entries.valueCount];
    }
    for (int i = 0; i < indexCount; i++) {
      int index = indices[i];
      if (index < 0 || boundsResults[index] == epoch) {
        continue;
      }
      if (boundsResults[index] == -epoch
          || activeBounds.findFirstViolation(entries, index, index + 1) == index) {
        boundsResults[index] = -epoch;
        new CountingPredicate(activeBounds, outOfBoundsRowCounter)
            .addViolation(entries, index, rowLookup.applyAsLong(i));
      } else {
        boundsResults[index] = epoch;
      }
    }
  }
}
