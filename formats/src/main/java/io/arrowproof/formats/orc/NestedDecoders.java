package io.arrowproof.formats.orc;

import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.DuplicateKeyValidator;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Creates the decoders of structs, lists, maps and unions, which delegate to child decoders. */
final class NestedDecoders {
  private NestedDecoders() {}

  static OrcColumnDecoder createStructDecoder(List<OrcColumnDecoder> fieldDecoders) {
    return (valueCount, rowMapping, digests) -> {
      Arrays.fill(digests, 0);
      long[] fieldDigests = new long[digests.length];
      for (OrcColumnDecoder fieldDecoder : fieldDecoders) {
        fieldDecoder.readValues(valueCount, rowMapping, fieldDigests);
        Arrays.setAll(digests, i -> KeyHashes.combineHashes(digests[i], fieldDigests[i]));
      }
    };
  }

  static OrcColumnDecoder createUnionDecoder(
      ByteRleDecoder tagDecoder, List<OrcColumnDecoder> memberDecoders) {
    long[] tags = new long[OrcColumnDecoder.BATCH_SIZE];
    return (valueCount, rowMapping, digests) -> {
      tagDecoder.readBytes(tags, valueCount);
      int matchedCount = 0;
      for (int tag = 0; tag < memberDecoders.size(); tag++) {
        SelectionVector selection = new SelectionVector(tags, valueCount, tag);
        selection.readSelectedValues(memberDecoders.get(tag), rowMapping, digests);
        matchedCount += selection.getSelectedCount();
      }
      if (matchedCount < valueCount) {
        throw FormatErrors.createPageError(
            (valueCount - matchedCount)
                + " union tags are out of range for "
                + memberDecoders.size()
                + " members");
      }
      Arrays.setAll(digests, i -> KeyHashes.combineHashes(tags[i], digests[i]));
    };
  }

  /** {@code children} has one decoder for a list, and two for a map. */
  static OrcColumnDecoder createCollectionDecoder(
      IntegerRleDecoder lengthDecoder,
      List<OrcColumnDecoder> children,
      @Nullable DuplicateKeyValidator duplicateKeyValidator) {
    return new CollectionDecoder(lengthDecoder, children, duplicateKeyValidator);
  }

  private static final class CollectionDecoder implements OrcColumnDecoder {
    private final IntegerRleDecoder lengthDecoder;
    private final List<OrcColumnDecoder> children;
    private final @Nullable DuplicateKeyValidator duplicateKeyValidator;

    /** For each list of the batch, the cumulative entry count at its end. */
    private final long[] endOffsets = new long[BATCH_SIZE];

    CollectionDecoder(
        IntegerRleDecoder lengthDecoder,
        List<OrcColumnDecoder> children,
        @Nullable DuplicateKeyValidator duplicateKeyValidator) {
      this.lengthDecoder = lengthDecoder;
      this.children = children;
      this.duplicateKeyValidator = duplicateKeyValidator;
    }

    @Override
    public void readValues(int valueCount, IntToLongFunction rowMapping, long[] digests) {
      lengthDecoder.readLengths(endOffsets, valueCount);
      long entryCount = 0;
      for (int i = 0; i < valueCount; i++) {
        entryCount +=
            FileLimits.checkLimit(endOffsets[i], FileLimits.MAX_ENTRY_COUNT, "entries in a list");
        endOffsets[i] = entryCount;
      }
      Arrays.fill(digests, 0);
      for (long readEntryCount = 0; readEntryCount < entryCount; readEntryCount += BATCH_SIZE) {
        long firstEntryIndex = readEntryCount;
        int batchSize = (int) Math.min(BATCH_SIZE, entryCount - readEntryCount);
        IntToLongFunction entryRowMapping =
            index -> rowMapping.applyAsLong(findParentIndex(firstEntryIndex + index, valueCount));
        long[] keyDigests =
            new long[duplicateKeyValidator != null || digests.length > 0 ? batchSize : 0];
        long[] valueDigests = new long[digests.length > 0 ? batchSize : 0];
        children.get(0).readValues(batchSize, entryRowMapping, keyDigests);
        if (children.size() == 2) {
          children.get(1).readValues(batchSize, entryRowMapping, valueDigests);
        }
        int listIndex = findParentIndex(firstEntryIndex, valueCount);
        for (int i = 0; i < keyDigests.length; i++) {
          while (endOffsets[listIndex] <= firstEntryIndex + i) {
            listIndex++;
          }
          validateKey(firstEntryIndex + i, listIndex, rowMapping, keyDigests[i]);
          if (digests.length > 0) {
            digests[listIndex] =
                KeyHashes.combineHashes(
                    KeyHashes.combineHashes(digests[listIndex], keyDigests[i]), valueDigests[i]);
          }
        }
      }
    }

    private void validateKey(
        long entryIndex, int mapIndex, IntToLongFunction rowMapping, long digest) {
      if (duplicateKeyValidator != null) {
        if (entryIndex == (mapIndex == 0 ? 0 : endOffsets[mapIndex - 1])) {
          duplicateKeyValidator.startMap();
        }
        duplicateKeyValidator.addKey(rowMapping.applyAsLong(mapIndex), digest);
      }
    }

    /**
     * Returns the index of the list, among the first {@code valueCount}, that contains {@code
     * entryIndex}.
     */
    private int findParentIndex(long entryIndex, int valueCount) {
      int low = 0;
      for (int high = valueCount - 1; low < high; ) {
        int middle = (low + high) >>> 1;
        if (endOffsets[middle] > entryIndex) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }
  }
}
