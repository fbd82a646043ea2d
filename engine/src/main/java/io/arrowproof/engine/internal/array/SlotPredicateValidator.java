package io.arrowproof.engine.internal.array;

import java.util.List;

/** Applies a field's {@link SlotPredicate}s to each value of an array that is safe to read. */
final class SlotPredicateValidator {
  private SlotPredicateValidator() {}

  static void applyPredicates(ArrowArray array, List<ArrayViolation> violations) {
    for (SlotPredicate predicate : array.field().predicates()) {
      IndexRangeSet invalidSlots = new IndexRangeSet();
      for (long slot = 0; slot < array.length(); slot++) {
        if (!array.isNull(slot) && !testSlot(predicate, array, slot)) {
          invalidSlots.add(slot);
        }
      }
      // A predicate is at least as restrictive as the type's constraint with the same code.
      if (!invalidSlots.isEmpty()) {
        violations.removeIf(violation -> violation.code() == predicate.getCode());
        violations.add(
            ArrayViolation.ofSlots(
                    predicate.getCode(),
                    invalidSlots,
                    slot -> formatMessage(predicate, array, slot))
                .withReferenceRequired());
      }
    }
  }

  private static String formatMessage(SlotPredicate predicate, ArrowArray array, long slot) {
    testSlot(predicate, array, slot);
    return predicate.getMessage();
  }

  private static boolean testSlot(SlotPredicate predicate, ArrowArray array, long slot) {
    return switch (array.field().type().getKind()) {
      case INTEGER, UNSIGNED -> predicate.testValue(array.getIndex(slot));
      case DECIMAL -> predicate.testValue(reverseBytes(array.getValueBytes(slot).copyToHeap()));
      default -> predicate.testValue(array.getValueBytes(slot).copyToHeap());
    };
  }

  private static byte[] reverseBytes(byte[] bytes) {
    byte[] reversedBytes = new byte[bytes.length];
    for (int i = 0; i < bytes.length; i++) {
      reversedBytes[i] = bytes[bytes.length - 1 - i];
    }
    return reversedBytes;
  }
}
