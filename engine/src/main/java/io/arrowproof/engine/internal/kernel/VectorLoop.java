package io.arrowproof.engine.internal.kernel;

/** A loop over {@code size} bytes at {@code address}. Invoked through {@link InliningBarrier}. */
interface VectorLoop {
  long run(long address, int size) throws Throwable;
}
