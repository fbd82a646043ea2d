package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.values.ValueBatch;

/** Receives every slot of a leaf's column chunks, for validation that spans several leaves. */
interface SlotVisitor {
  /** The value index of a null slot, or of an out-of-range dictionary index. */
  int NO_VALUE = -1;

  /** Visits {@code slot} of the current batch. {@code values} is only valid during the call. */
  void visitSlot(LevelDecoder levels, int slot, ValueBatch values, int valueIndex);

  /** Called only if every slot of the chunk was visited. */
  void endChunk();
}
