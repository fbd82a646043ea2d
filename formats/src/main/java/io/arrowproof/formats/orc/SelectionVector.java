package io.arrowproof.formats.orc;

import java.util.function.IntToLongFunction;

/** The indices of a batch's slots that have one flag value: non-null, or one union tag. */
final class SelectionVector {
  private final int[] slots;
  private final int selectedSlotCount;

  SelectionVector(long[] flags, int slotCount, long selectedFlag) {
    int[] selectedSlots = new int[slotCount];
    int selectedCount = 0;
    for (int slot = 0; slot < slotCount; slot++) {
      selectedSlots[selectedCount] = slot;
      selectedCount += flags[slot] == selectedFlag ? 1 : 0;
    }
    this.slots = selectedSlots;
    this.selectedSlotCount = selectedCount;
  }

  int getSelectedCount() {
    return selectedSlotCount;
  }

  /** Decodes the selected slots' values, and scatters their digests into {@code digests}. */
  void readSelectedValues(OrcColumnDecoder decoder, IntToLongFunction rowMapping, long[] digests) {
    long[] selectedDigests = new long[digests.length == 0 ? 0 : selectedSlotCount];
    decoder.readValues(
        selectedSlotCount, index -> rowMapping.applyAsLong(slots[index]), selectedDigests);
    for (int i = 0; i < selectedDigests.length; i++) {
      digests[slots[i]] = selectedDigests[i];
    }
  }
}
