package io.arrowproof.exchange.compat;

import static net.bytebuddy.matcher.ElementMatchers.named;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.implementation.bytecode.member.FieldAccess;
import net.bytebuddy.pool.TypePool;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Instruments Arrow's {@code VectorLoader} and {@code VectorUnloader} to call a hook for each
 * batch. Every batch that enters or leaves Spark passes through one of them, and Spark has no
 * extension point there.
 */
public final class ArrowHooks {
  private static final String ARROW_PACKAGE = "org.apache.arrow.vector.";

  /** Stores the hooks in Arrow's class loader, which cannot load classes from --jars. */
  private static final String HOLDER_CLASS_NAME = ARROW_PACKAGE + "ArrowproofHooks";

  private static final String ON_LOAD = "onLoad";
  private static final String ON_UNLOAD = "onUnload";

  private ArrowHooks() {}

  /**
   * Instruments both classes, once per JVM, and verifies that they call the hooks.
   *
   * @param onLoad called before a batch is loaded; returns whether to load it
   * @param onUnload called after a batch is created
   */
  public static void installHooks(
      BiPredicate<VectorSchemaRoot, ArrowRecordBatch> onLoad,
      BiConsumer<VectorSchemaRoot, ArrowRecordBatch> onUnload)
      throws ReflectiveOperationException, UnmodifiableClassException {
    Class<?> holderClass;
    try {
      holderClass = loadArrowClass(HOLDER_CLASS_NAME);
    } catch (ClassNotFoundException notInstalled) {
      holderClass = getArrowLookup().defineClass(generateHolderClass());
      instrumentMethod("VectorLoader", "load", BeforeLoad.class, holderClass.getField(ON_LOAD));
      instrumentMethod(
          "VectorUnloader", "getRecordBatch", AfterUnload.class, holderClass.getField(ON_UNLOAD));
    }
    verifyHooks(holderClass);
    setHooks(holderClass, onLoad, onUnload);
  }

  /** Clears the hooks. The classes remain instrumented. */
  public static void uninstallHooks() throws ReflectiveOperationException {
    setHooks(loadArrowClass(HOLDER_CLASS_NAME), null, null);
  }

  private static void setHooks(
      Class<?> holderClass,
      @Nullable BiPredicate<VectorSchemaRoot, ArrowRecordBatch> onLoad,
      @Nullable BiConsumer<VectorSchemaRoot, ArrowRecordBatch> onUnload)
      throws ReflectiveOperationException {
    holderClass.getField(ON_LOAD).set(null, onLoad);
    holderClass.getField(ON_UNLOAD).set(null, onUnload);
  }

  private static byte[] generateHolderClass() {
    int modifiers = Modifier.PUBLIC | Modifier.STATIC | Modifier.VOLATILE;
    return new ByteBuddy()
        .subclass(Object.class)
        .name(HOLDER_CLASS_NAME)
        .defineField(ON_LOAD, BiPredicate.class, modifiers)
        .defineField(ON_UNLOAD, BiConsumer.class, modifiers)
        .make()
        .getBytes();
  }

  private static void instrumentMethod(
      String simpleName, String methodName, Class<?> advice, Field hook)
      throws ReflectiveOperationException, UnmodifiableClassException {
    String className = ARROW_PACKAGE + simpleName;
    // Parse the class file: reflection would load the uninstrumented class.
    ClassFileLocator locator =
        ClassFileLocator.ForClassLoader.of(ValueVector.class.getClassLoader());
    var readHook = FieldAccess.forField(new FieldDescription.ForLoadedField(hook)).read();
    byte[] instrumentedBytes =
        new ByteBuddy()
            .decorate(TypePool.Default.of(locator).describe(className).resolve(), locator)
            .visit(
                Advice.withCustomMapping()
                    .bind(Hook.class, readHook, hook.getType())
                    .to(advice)
                    .on(named(methodName)))
            .make()
            .getBytes();
    try {
      getArrowLookup().defineClass(instrumentedBytes);
    } catch (LinkageError alreadyLoaded) {
      ByteBuddyAgent.install()
          .redefineClasses(new ClassDefinition(loadArrowClass(className), instrumentedBytes));
    }
  }

  @SuppressWarnings("ReferenceEquality") // Other threads may load batches concurrently.
  private static void verifyHooks(Class<?> holderClass) throws ReflectiveOperationException {
    try (var probeRoot = new VectorSchemaRoot(new Schema(List.of()), List.of(), 0)) {
      var callCount = new AtomicInteger();
      BiConsumer<VectorSchemaRoot, ArrowRecordBatch> countingHook =
          (root, batch) -> callCount.addAndGet(root == probeRoot ? 1 : 0);
      setHooks(
          holderClass,
          (root, batch) -> {
            countingHook.accept(root, batch);
            return true;
          },
          countingHook);
      try (ArrowRecordBatch batch = new VectorUnloader(probeRoot).getRecordBatch()) {
        new VectorLoader(probeRoot).load(batch);
      }
      if (callCount.get() != 2) {
        throw new IllegalStateException(
            "Expected 2 hook calls from the instrumented Arrow classes but found " + callCount);
      }
    }
  }

  private static MethodHandles.Lookup getArrowLookup() throws IllegalAccessException {
    return MethodHandles.privateLookupIn(ValueVector.class, MethodHandles.lookup());
  }

  private static Class<?> loadArrowClass(String className) throws ClassNotFoundException {
    return Class.forName(className, false, ValueVector.class.getClassLoader());
  }

  /** Marks the advice parameter that is bound to the holder's field. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Hook {}

  /** Inlined into {@code VectorLoader.load}, so it must not reference Arrowproof classes. */
  static final class BeforeLoad {
    private BeforeLoad() {}

    @Advice.OnMethodEnter(skipOn = Advice.OnDefaultValue.class)
    static boolean onEnter(
        @Hook @Nullable BiPredicate<VectorSchemaRoot, ArrowRecordBatch> hook,
        @Advice.FieldValue("root") VectorSchemaRoot root,
        @Advice.Argument(0) ArrowRecordBatch batch) {
      var currentHook = hook; // Each use of hook reads the field again.
      return currentHook == null || currentHook.test(root, batch);
    }
  }

  /** Inlined into {@code VectorUnloader}, so it must not reference Arrowproof classes. */
  static final class AfterUnload {
    private AfterUnload() {}

    @Advice.OnMethodExit
    static void onExit(
        @Hook @Nullable BiConsumer<VectorSchemaRoot, ArrowRecordBatch> hook,
        @Advice.FieldValue("root") VectorSchemaRoot root,
        @Advice.Return ArrowRecordBatch batch) {
      var currentHook = hook; // Each use of hook reads the field again.
      if (currentHook != null) {
        currentHook.accept(root, batch);
      }
    }
  }
}
