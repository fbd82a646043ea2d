package io.arrowproof.engine.internal.kernel;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Method handles that load a vector from an address: through a ByteBuffer before JDK 19, and
 * through a MemorySegment since. Each takes a {@link #createWindow window} and an int index.
 */
final class VectorLoadHandles {
  private static final boolean USES_SEGMENTS = Runtime.version().feature() >= 19;
  private static final MethodHandle TO_WINDOW;

  static final MethodHandle LOAD_BYTES;
  static final MethodHandle LOAD_LONGS;

  static {
    try {
      Class<?> windowClass =
          USES_SEGMENTS ? Class.forName("java.lang.foreign.MemorySegment") : ByteBuffer.class;
      MethodHandle toWindow =
          USES_SEGMENTS
              ? MethodHandles.lookup()
                  .findStatic(windowClass, "ofBuffer", methodType(windowClass, Buffer.class))
              : MethodHandles.identity(windowClass);
      TO_WINDOW = toWindow.asType(methodType(Object.class, ByteBuffer.class));
      LOAD_BYTES = createLoadHandle(Species.BYTES, ByteVector.class, windowClass);
      LOAD_LONGS = createLoadHandle(Species.LONGS, LongVector.class, windowClass);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private VectorLoadHandles() {}

  /**
   * Returns a view of the memory at {@code address}. Each loop creates one locally, which the JIT
   * compiler reduces to the address. With a shared one, JDK 17 reloads its fields for every vector,
   * which halves the throughput.
   */
  static Object createWindow(long address) throws Throwable {
    return TO_WINDOW.invokeExact(Memory.wrapAddress(address));
  }

  private static MethodHandle createLoadHandle(
      VectorSpecies<?> species, Class<?> vectorClass, Class<?> windowClass)
      throws ReflectiveOperationException {
    Class<?> indexClass = USES_SEGMENTS ? long.class : int.class;
    MethodHandle loadHandle =
        MethodHandles.lookup()
            .findStatic(
                vectorClass,
                USES_SEGMENTS ? "fromMemorySegment" : "fromByteBuffer",
                methodType(
                    vectorClass, VectorSpecies.class, windowClass, indexClass, ByteOrder.class));
    return MethodHandles.insertArguments(loadHandle.bindTo(species), 2, ByteOrder.LITTLE_ENDIAN)
        .asType(methodType(vectorClass, Object.class, int.class));
  }
}
