package io.arrowproof.engine.internal.kernel;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Selects the kernels once. The vector kernels are loaded by name, so no other class links to them.
 */
final class KernelLoader {
  private static final Logger LOG = LoggerFactory.getLogger(Kernels.class);
  private static final String VECTOR_MODULE_NAME = "jdk.incubator.vector";

  private KernelLoader() {}

  static Kernels loadKernels() {
    if (ModuleLayer.boot().findModule(VECTOR_MODULE_NAME).isEmpty()) {
      return loadFallback(
          "start the JVM with --add-modules="
              + VECTOR_MODULE_NAME
              + " for the faster vector kernels");
    }
    try {
      Kernels kernels =
          Class.forName(KernelLoader.class.getPackageName() + ".VectorKernels")
              .asSubclass(Kernels.class)
              .getDeclaredConstructor()
              .newInstance();
      LOG.info("Arrowproof kernels: {}", kernels.getName());
      return kernels;
    } catch (ReflectiveOperationException | LinkageError e) {
      return loadFallback(
          "the vector kernels cannot be loaded: " + (e.getCause() == null ? e : e.getCause()));
    }
  }

  private static Kernels loadFallback(String reason) {
    Kernels kernels = new SwarKernels();
    LOG.warn("Arrowproof kernels: {}; {}", kernels.getName(), reason);
    return kernels;
  }
}
