package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.DecimalRange;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.engine.checks.RangeConstraint;
import io.arrowproof.engine.checks.TemporalRanges;
import io.arrowproof.engine.checks.ValueConstraint;
import io.arrowproof.engine.internal.kernel.Kernels;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * Validates decimals, temporal values and dictionary indices. O(rows). Fast path: a SIMD kernel
 * checks each 16 KiB block, ignoring the validity bitmap. A block that fails is rechecked per slot,
 * skipping nulls.
 */
final class FixedWidthValidator {
  private static final int BLOCK_BYTES = 16 * 1024;

  private interface BlockPredicate {
    boolean testBlock(long address, int slotCount);
  }

  private FixedWidthValidator() {}

  static boolean validateDictionaryIndices(ArrowArray array, List<ArrayViolation> violations) {
    long dictionaryLength = Objects.requireNonNull(array.dictionary()).getLength();
    IndexRangeSet invalidSlots =
        findInvalidSlots(
            array,
            (address, slotCount) ->
                dictionaryLength > 0
                    && Kernels.ACTIVE.areInUnsignedRange(
                        address, slotCount, array.getWidth(), dictionaryLength - 1),
            slot -> Long.compareUnsigned(array.getIndex(slot), dictionaryLength) < 0);
    reportViolation(
        Code.DICTIONARY_INDEX,
        invalidSlots,
        slot ->
            "expected an index from 0 to under "
                + dictionaryLength
                + " but found "
                + array.getIndex(slot),
        violations);
    return invalidSlots.isEmpty();
  }

  static void validateValues(
      ArrowArray array, ValueConstraint constraint, List<ArrayViolation> violations) {
    if (constraint instanceof DecimalRange range) {
      reportViolation(
          range.code(),
          findInvalidDecimals(array, range),
          slot -> range.formatMessage(),
          violations);
    } else if (constraint instanceof RangeConstraint range) {
      reportViolation(
          range.code(), findOutOfRange(array, range.range()), slot -> range.message(), violations);
    } else if (constraint instanceof ValueConstraint.MultipleOfDay) {
      IndexRangeSet invalidSlots =
          findInvalidSlots(
              array,
              FixedWidthValidator::areAllMultiplesOfDay,
              slot -> TemporalRanges.isMultipleOfDay(array.getInteger(0, slot)));
      reportViolation(
          Code.DATE64_NOT_WHOLE_DAYS,
          invalidSlots,
          slot -> TemporalRanges.DATE64_MESSAGE,
          violations);
    }
  }

  private static IndexRangeSet findOutOfRange(ArrowArray array, LongRange range) {
    int width = array.getWidth();
    long maxMagnitude = Math.min(range.max(), ~range.min());
    return findInvalidSlots(
        array,
        (address, slotCount) ->
            range.min() == 0
                ? Kernels.ACTIVE.areInUnsignedRange(address, slotCount, width, range.max())
                : Kernels.ACTIVE.areInSignedRange(address, slotCount, width, maxMagnitude),
        slot -> range.contains(array.getInteger(0, slot)));
  }

  private static IndexRangeSet findInvalidDecimals(ArrowArray array, DecimalRange range) {
    int width = array.getWidth();
    if (width <= Long.BYTES) {
      return findOutOfRange(array, range.toLongRange());
    }
    long valuesAddress = array.getBufferAddress(0);
    return findInvalidSlots(
        array,
        (address, slotCount) ->
            Kernels.ACTIVE.areWideInSignedRange(
                address, slotCount, width, range.getTopWordIndex(), range.getSafeTopWordLimit()),
        slot -> containsWide(range, valuesAddress + slot * width, width));
  }

  private static boolean containsWide(DecimalRange range, long valueAddress, int width) {
    long word0 = Memory.getLong(valueAddress);
    long word1 = Memory.getLong(valueAddress + 8);
    return width == 2 * Long.BYTES
        ? range.contains(word1, word0)
        : range.contains(
            Memory.getLong(valueAddress + 24), Memory.getLong(valueAddress + 16), word1, word0);
  }

  private static boolean areAllMultiplesOfDay(long address, int slotCount) {
    long remainderBits = 0;
    for (int byteOffset = 0; byteOffset < slotCount * Long.BYTES; byteOffset += Long.BYTES) {
      remainderBits |= TemporalRanges.computeDayRemainderBits(Memory.getLong(address + byteOffset));
    }
    return remainderBits == 0;
  }

  private static IndexRangeSet findInvalidSlots(
      ArrowArray array, BlockPredicate fastPath, LongPredicate isValid) {
    IndexRangeSet invalidSlots = new IndexRangeSet();
    int width = array.getWidth();
    int slotsPerBlock = BLOCK_BYTES / width;
    for (long blockStart = 0; blockStart < array.length(); blockStart += slotsPerBlock) {
      int slotCount = (int) Math.min(slotsPerBlock, array.length() - blockStart);
      if (!fastPath.testBlock(array.getBufferAddress(0) + blockStart * width, slotCount)) {
        for (long slot = blockStart; slot < blockStart + slotCount; slot++) {
          if (!array.isNull(slot) && !isValid.test(slot)) {
            invalidSlots.add(slot);
          }
        }
      }
    }
    return invalidSlots;
  }

  private static void reportViolation(
      Code code,
      IndexRangeSet invalidSlots,
      LongFunction<String> messageFormatter,
      List<ArrayViolation> violations) {
    if (!invalidSlots.isEmpty()) {
      violations.add(ArrayViolation.ofSlots(code, invalidSlots, messageFormatter));
    }
  }
}
