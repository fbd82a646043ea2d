package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.KeyHashSet;
import java.util.List;

/** Finds maps with duplicate keys. O(key bytes); the map array must be safe to read. */
final class ArrowMapKeyValidator {
  private final ArrowArray map;
  private final ArrayValueHasher keyHasher;
  private final KeyHashSet keyHashes = new KeyHashSet();

  ArrowMapKeyValidator(ArrowArray map) {
    this.map = map;
    this.keyHasher = new ArrayValueHasher(map.getChild(0).getChild(0));
  }

  void validateKeys(List<ArrayViolation> violations) {
    IndexRangeSet invalidSlots = new IndexRangeSet();
    for (long slot = 0; slot < map.length(); slot++) {
      if (!map.isNull(slot) && hasDuplicate(map.getInteger(0, slot), map.getInteger(0, slot + 1))) {
        invalidSlots.add(slot);
      }
    }
    if (keyHasher.isStepLimitExceeded()) {
      violations.add(
          ArrayViolation.of(
              Code.LIMIT_EXCEEDED,
              "expected map keys that expand to at most "
                  + keyHasher.getStepLimit()
                  + " values but found more"));
    } else if (!invalidSlots.isEmpty()) {
      violations.add(
          ArrayViolation.of(Code.DUPLICATE_MAP_KEY, invalidSlots, KeyHashSet.DUPLICATE_KEY_MESSAGE)
              .withPath(ArrowField.KEY));
    }
  }

  private boolean hasDuplicate(long start, long end) {
    if (end - start < 2) {
      return false;
    }
    keyHashes.clear();
    for (long entryIndex = start; entryIndex < end; entryIndex++) {
      if (!keyHashes.add(keyHasher.hashSlot(entryIndex))) {
        return true;
      }
    }
    return false;
  }
}
