package io.arrowproof.formats.internal.io;

import java.io.IOException;

/** Positional reads from the file being audited. */
@FunctionalInterface
public interface RandomAccessInput {
  /** Reads exactly {@code length} bytes at {@code position} into {@code target}, or throws. */
  void readFully(long position, byte[] target, int offset, int length) throws IOException;
}
