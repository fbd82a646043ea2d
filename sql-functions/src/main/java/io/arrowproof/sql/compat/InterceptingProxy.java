package io.arrowproof.sql.compat;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a driver-side object in a dynamic proxy that implements all of its interfaces. Each Spark
 * release adds default methods, which a static wrapper would silently fail to forward. Add every
 * intercepted method to the start-up verification of its table format.
 */
public final class InterceptingProxy {
  /** The intercepted method of the delegate. */
  public interface Invocation {
    @Nullable Object invokeDelegate(@Nullable Object... arguments);
  }

  /** Replaces all overloads of one method name. */
  public interface Interceptor {
    @Nullable Object interceptCall(Invocation original, Object[] arguments);
  }

  private InterceptingProxy() {}

  /** Throws an {@link IllegalArgumentException} if {@code type} lacks an intercepted method. */
  @SuppressWarnings("ReferenceEquality") // A proxy is equal only to itself.
  public static <T> T createProxy(
      Class<T> type, T delegate, Map<String, Interceptor> interceptorsByMethodName) {
    try {
      verifyMethods(type, interceptorsByMethodName.keySet());
    } catch (NoSuchMethodException e) {
      throw new IllegalArgumentException("Cannot intercept missing method " + e.getMessage(), e);
    }
    return type.cast(
        Proxy.newProxyInstance(
            delegate.getClass().getClassLoader(),
            ClassUtils.getAllInterfaces(delegate.getClass()).toArray(Class<?>[]::new),
            (proxy, method, nullableArguments) -> {
              Object[] arguments = nullableArguments == null ? new Object[0] : nullableArguments;
              if (method.getName().equals("equals")) {
                return proxy == arguments[0];
              }
              Object result =
                  interceptorsByMethodName
                      .getOrDefault(method.getName(), Invocation::invokeDelegate)
                      .interceptCall(
                          newArguments -> invokeMethod(delegate, method, newArguments), arguments);
              // A fluent method must return the proxy, or later calls would bypass it.
              boolean isFluent = result == delegate && method.getReturnType().isInstance(proxy);
              return isFluent ? proxy : result;
            }));
  }

  /** Throws unless {@code type} has a public method with each of {@code methodNames}. */
  public static void verifyMethods(Class<?> type, Collection<String> methodNames)
      throws NoSuchMethodException {
    for (String methodName : methodNames) {
      if (Arrays.stream(type.getMethods()).map(Method::getName).noneMatch(methodName::equals)) {
        throw new NoSuchMethodException(type.getName() + "." + methodName);
      }
    }
  }

  private static @Nullable Object invokeMethod(
      Object delegate, Method method, @Nullable Object[] arguments) {
    try {
      return method.invoke(delegate, arguments);
    } catch (InvocationTargetException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot invoke " + method + " on the delegate", e);
    }
  }
}
