package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.internal.kernel.Memory;
import java.util.Arrays;
import java.util.List;

/** Validates a union's type ids, and a dense union's offsets. O(rows). */
final class UnionValidator {
  private static final int TYPE_ID_COUNT = 256;
  private static final long UNDECLARED = -1;

  private UnionValidator() {}

  static boolean validateUnion(ArrowArray array, List<ArrayViolation> violations) {
    long[] childLengths = new long[TYPE_ID_COUNT];
    Arrays.fill(childLengths, UNDECLARED);
    for (int childIndex = 0; childIndex < array.children().size(); childIndex++) {
      childLengths[array.field().type().getUnionTypeId(childIndex)] =
          array.getChild(childIndex).length();
    }
    InvalidSlotCollector invalidSlots = new InvalidSlotCollector();
    if (array.getLayout() == Layout.DENSE_UNION) {
      checkDenseUnion(array, childLengths, invalidSlots);
    } else {
      checkSparseUnion(array.getBufferAddress(0), array.length(), childLengths, invalidSlots);
    }
    return invalidSlots.reportViolations(
        violations, (code, slot) -> formatMessage(array, childLengths, code, slot));
  }

  private static void checkSparseUnion(
      long typeIdsAddress, long length, long[] childLengths, InvalidSlotCollector invalidSlots) {
    for (long slot = 0; slot < length; slot++) {
      if (childLengths[Memory.getByte(typeIdsAddress + slot) & 0xFF] == UNDECLARED) {
        invalidSlots.add(slot, Code.UNION_TYPE_ID);
      }
    }
  }

  private static void checkDenseUnion(
      ArrowArray array, long[] childLengths, InvalidSlotCollector invalidSlots) {
    long typeIdsAddress = array.getBufferAddress(0);
    long offsetsAddress = array.getBufferAddress(1);
    int[] lastOffsets = new int[TYPE_ID_COUNT];
    for (long slot = 0; slot < array.length(); slot++) {
      int typeId = Memory.getByte(typeIdsAddress + slot) & 0xFF;
      int offset = Memory.getInt(offsetsAddress + slot * Integer.BYTES);
      if (offset >= lastOffsets[typeId] && offset < childLengths[typeId]) {
        lastOffsets[typeId] = offset;
      } else if (childLengths[typeId] == UNDECLARED) {
        invalidSlots.add(slot, Code.UNION_TYPE_ID);
      } else if (offset < 0 || offset >= childLengths[typeId]) {
        invalidSlots.add(slot, Code.UNION_OFFSET);
      } else {
        invalidSlots.add(slot, Code.UNION_OFFSET_ORDER);
        lastOffsets[typeId] = offset;
      }
    }
  }

  private static String formatMessage(ArrowArray array, long[] childLengths, Code code, long slot) {
    byte typeId = getTypeId(array, slot);
    if (code == Code.UNION_TYPE_ID) {
      return "expected a type id that the union declares but found " + typeId;
    }
    String expected =
        code == Code.UNION_OFFSET
            ? "an offset from 0 to under " + childLengths[typeId]
            : "non-decreasing offsets for type id " + typeId;
    return "expected " + expected + " but found " + getChildSlot(array, slot);
  }

  static ChildToParentMapping createMapping(ArrowArray union, int childIndex) {
    int typeId = union.field().type().getUnionTypeId(childIndex);
    return new ChildToParentMapping.RangeMapping(
        union,
        slot -> getChildSlot(union, slot),
        slot -> getTypeId(union, slot) == typeId ? getChildSlot(union, slot) + 1 : 0);
  }

  /** Returns the child that {@code slot} of a valid union selects. */
  static ArrowArray getSelectedChild(ArrowArray union, long slot) {
    List<Integer> typeIds = union.field().type().getUnionTypeIds();
    int typeId = getTypeId(union, slot);
    return union.getChild(typeIds.isEmpty() ? typeId : typeIds.indexOf(typeId));
  }

  static long getChildSlot(ArrowArray union, long slot) {
    return union.getLayout() == Layout.DENSE_UNION ? union.getInteger(1, slot) : slot;
  }

  static byte getTypeId(ArrowArray union, long slot) {
    return Memory.getByte(union.getBufferAddress(0) + slot);
  }
}
