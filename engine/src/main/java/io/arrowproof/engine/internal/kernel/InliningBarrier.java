package io.arrowproof.engine.internal.kernel;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Prevents a vector loop from being inlined into its caller. When it is inlined next to a call, its
 * registers are spilled on every iteration, which halves its throughput.
 */
final class InliningBarrier {
  /** Not final, because the JIT compiler inlines only through a constant handle. */
  @SuppressWarnings("FieldCanBeFinal")
  private static MethodHandle runHandle = findRunHandle();

  private InliningBarrier() {}

  static long invokeLoop(VectorLoop loop, long address, int size) {
    try {
      return (long) runHandle.invokeExact(loop, address, size);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable checkedException) {
      throw new IllegalStateException(checkedException);
    }
  }

  private static MethodHandle findRunHandle() {
    try {
      return MethodHandles.lookup()
          .findVirtual(
              VectorLoop.class, "run", MethodType.methodType(long.class, long.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
