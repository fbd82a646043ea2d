package io.arrowproof.sql.compat;

import java.lang.reflect.Constructor;
import java.util.List;
import scala.Product;

/** Reads and copies Spark's case classes, whose constructors differ between releases. */
public final class CaseClasses {
  private CaseClasses() {}

  /** Returns the arguments of the primary constructor. */
  public static List<Object> getArguments(Product instance) {
    return ScalaInterop.toList(instance.productIterator().toList());
  }

  /** Returns a copy of {@code instance} in which the argument at {@code index} is {@code value}. */
  public static <T extends Product> T replaceArgument(T instance, int index, Object value) {
    Object[] arguments = getArguments(instance).toArray();
    arguments[index] = value;
    for (Constructor<?> constructor : instance.getClass().getConstructors()) {
      if (constructor.getParameterCount() == arguments.length) {
        try {
          @SuppressWarnings("unchecked")
          T copy = (T) constructor.newInstance(arguments);
          return copy;
        } catch (ReflectiveOperationException e) {
          throw new LinkageError("Cannot call " + constructor, e);
        }
      }
    }
    throw new LinkageError(
        instance.getClass() + " has no constructor with " + arguments.length + " parameters");
  }
}
