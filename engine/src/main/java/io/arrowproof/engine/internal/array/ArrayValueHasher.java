package io.arrowproof.engine.internal.array;

import static io.arrowproof.engine.checks.KeyHashes.combineHashes;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.KeyHashes;

/**
 * Hashes the value at a slot of a valid array; equal values have equal hashes. A dictionary-encoded
 * value is hashed by its index.
 */
final class ArrayValueHasher {
  private static final int HALF_INFINITY = 0x7C00;
  private static final long STEPS_PER_BYTE = 64;
  private static final long BASE_STEP_LIMIT = 1 << 26;

  private final ArrowArray root;

  /**
   * Run-end encoding, null arrays and overlapping views can encode values far larger than their
   * buffers.
   */
  private long remainingStepCount;

  ArrayValueHasher(ArrowArray root) {
    this.root = root;
    this.remainingStepCount = getStepLimit();
  }

  long getStepLimit() {
    return BASE_STEP_LIMIT + STEPS_PER_BYTE * root.sumBufferSizes();
  }

  long hashSlot(long slot) {
    return hashValue(0, root, slot);
  }

  /** Whether the step limit is exceeded, in which case the hashes must not be used. */
  boolean isStepLimitExceeded() {
    return remainingStepCount < 0;
  }

  private long hashValue(long seed, ArrowArray array, long slot) {
    if (--remainingStepCount < 0 || array.isNull(slot)) {
      return combineHashes(seed, 0);
    }
    long hash = combineHashes(seed, 1);
    if (array.getLayout() == Layout.FIXED
        && array.field().type().getKind() == ColumnType.Kind.FLOAT) {
      return combineHashes(hash, KeyHashes.of(readFloatingPoint(array, slot)));
    }
    return switch (array.getLayout()) {
      case NULL -> hash;
      case BITS ->
          combineHashes(hash, ArrowArray.isBitSet(array.getBufferAddress(0), slot) ? 1 : 0);
      case FIXED, DICTIONARY, BINARY, VIEW -> hashBytes(hash, array.getValueBytes(slot));
      case LIST, MAP ->
          hashSlots(hash, array.getChild(0), array.getInteger(0, slot), array.getValueLength(slot));
      case LIST_VIEW ->
          hashSlots(hash, array.getChild(0), array.getInteger(0, slot), array.getInteger(1, slot));
      case FIXED_LIST ->
          hashSlots(hash, array.getChild(0), slot * array.getWidth(), array.getWidth());
      case RUN_END ->
          hashValue(
              hash,
              array.getChild(1),
              ArrayContentValidator.createMapping(array, 1).getChildStart(slot));
      case SPARSE_UNION, DENSE_UNION ->
          hashValue(
              combineHashes(hash, UnionValidator.getTypeId(array, slot)),
              UnionValidator.getSelectedChild(array, slot),
              UnionValidator.getChildSlot(array, slot));
      case STRUCT -> {
        for (int i = 0; i < array.children().size(); i++) {
          hash = hashValue(hash, array.getChild(i), slot);
        }
        yield hash;
      }
    };
  }

  private long hashSlots(long seed, ArrowArray child, long start, long slotCount) {
    long hash = combineHashes(seed, slotCount);
    for (long i = 0; i < slotCount && !isStepLimitExceeded(); i++) {
      hash = hashValue(hash, child, start + i);
    }
    return hash;
  }

  private long hashBytes(long seed, MemoryRange value) {
    remainingStepCount -= value.size() / Long.BYTES;
    return isStepLimitExceeded()
        ? seed
        : combineHashes(seed, KeyHashes.hashMemory(null, value.address(), value.size()));
  }

  private static double readFloatingPoint(ArrowArray array, long slot) {
    long bits = array.getInteger(0, slot);
    return switch (array.getWidth()) {
      case Double.BYTES -> Double.longBitsToDouble(bits);
      case Float.BYTES -> Float.intBitsToFloat((int) bits);
      // Only equality matters, so a half-precision float's magnitude bits can represent it.
      default -> (bits & 0x7FFF) > HALF_INFINITY ? Double.NaN : Long.signum(bits) * (bits & 0x7FFF);
    };
  }
}
