package io.arrowproof.engine.internal.array;

/** The physical layouts of the Arrow columnar format. */
public enum Layout {
  NULL(0),
  BITS(1),
  FIXED(1),
  DICTIONARY(1),
  /** Offsets, then data. */
  BINARY(2),
  /** Views; any number of data buffers follow. */
  VIEW(1),
  LIST(1),
  MAP(1),
  /** Offsets, then sizes. */
  LIST_VIEW(2),
  FIXED_LIST(0),
  STRUCT(0),
  SPARSE_UNION(1),
  /** Type ids, then offsets. */
  DENSE_UNION(2),
  RUN_END(0);

  private final int bufferCount;

  Layout(int bufferCount) {
    this.bufferCount = bufferCount;
  }

  /** Returns the number of buffers after the validity bitmap. */
  int getBufferCount() {
    return bufferCount;
  }

  public boolean hasValidityBitmap() {
    return this != NULL && this != RUN_END && !isUnion();
  }

  boolean isUnion() {
    return this == SPARSE_UNION || this == DENSE_UNION;
  }
}
