package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Collects the invalid slots of one array by code, during a scalar pass. */
final class InvalidSlotCollector {
  private @Nullable Map<Code, IndexRangeSet> slotsByCode;

  /** Records {@code code} for {@code slot}; a null code means that the slot is valid. */
  void add(long slot, @Nullable Code code) {
    if (code == null) {
      return;
    }
    if (slotsByCode == null) {
      slotsByCode = new EnumMap<>(Code.class);
    }
    slotsByCode.computeIfAbsent(code, unused -> new IndexRangeSet()).add(slot);
  }

  /** Adds one violation per code to {@code violations}, and returns true if there was none. */
  boolean reportViolations(
      List<ArrayViolation> violations, BiFunction<Code, Long, String> messageFormatter) {
    if (slotsByCode == null) {
      return true;
    }
    slotsByCode.forEach((code, slots) ->
        violations.add(
            ArrayViolation.ofSlots(code, slots, slot -> messageFormatter.apply(code, slot))));
    return false;
  }
}
