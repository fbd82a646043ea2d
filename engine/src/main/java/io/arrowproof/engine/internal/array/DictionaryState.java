package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The length and the violations of a validated dictionary. Does not retain its buffers. */
public final class DictionaryState {
  private record Key(Code code, ColumnPath path) {}

  private final Map<Key, ArrayViolation> violations = new LinkedHashMap<>();
  private long length;

  long getLength() {
    return length;
  }

  List<ArrayViolation> getViolations() {
    return new ArrayList<>(violations.values());
  }

  /** Appends the initial dictionary batch or a delta. */
  void appendBatch(long valueCount, List<ArrayViolation> newViolations) {
    for (ArrayViolation violation : newViolations) {
      ArrayViolation existing =
          violations.computeIfAbsent(
              new Key(violation.code(), violation.path()), key -> detachFromBuffers(violation));
      IndexRangeSet existingSlots = existing.slots();
      IndexRangeSet newSlots = violation.slots();
      if (existingSlots != null && newSlots != null && length + valueCount >= 0) {
        existingSlots.addAll(newSlots, length);
      }
    }
    long newLength = length + Math.max(0, valueCount);
    length = newLength < 0 ? Long.MAX_VALUE : newLength;
  }

  private ArrayViolation detachFromBuffers(ArrayViolation violation) {
    IndexRangeSet slots = violation.slots();
    String message =
        slots == null || slots.isEmpty()
            ? violation.message() + ", in the dictionary"
            : violation.messageFormatter().apply(slots.getFirst())
                + ", in dictionary value "
                + (length + slots.getFirst());
    return new ArrayViolation(
        violation.code(),
        violation.path(),
        slots == null ? null : new IndexRangeSet(),
        slot -> message,
        message,
        violation.requiresReference(),
        violation.customHint());
  }
}
