package io.arrowproof.exchange.compat;

import java.util.List;

/**
 * The class that passes a batch to Arrow. It identifies an exchange when the allocator name does
 * not: a later Spark may rename an allocator, and since Spark 4.2 a UDF can receive a source's
 * vectors directly.
 */
public record ArrowCaller(String className) {
  private static final String SPARK_SQL_PACKAGE = "org.apache.spark.sql.";
  private static final String CONVERTERS_CLASS_NAME =
      SPARK_SQL_PACKAGE + "execution.arrow.ArrowConverters";
  private static final List<String> SKIPPED_CLASS_PREFIXES =
      List.of(ArrowCaller.class.getName(), "org.apache.arrow.", SPARK_SQL_PACKAGE + "util.");

  /**
   * Returns the nearest caller of Arrow, skipping {@code hookClass}. Deeper frames are not used,
   * because a runner also reads its input through other libraries.
   */
  public static ArrowCaller findCurrentCaller(Class<?> hookClass) {
    return new ArrowCaller(
        StackWalker.getInstance()
            .walk(frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .filter(className ->
                        SKIPPED_CLASS_PREFIXES.stream().noneMatch(className::startsWith))
                    .filter(className -> !className.startsWith(hookClass.getName()))
                    .findFirst())
            .orElse(""));
  }

  public boolean isPythonRunner() {
    return className.startsWith(SPARK_SQL_PACKAGE) && className.contains(".python.");
  }

  /** Whether the caller implements createDataFrame, toPandas or Spark Connect. */
  public boolean isArrowConverter() {
    return className.startsWith(CONVERTERS_CLASS_NAME);
  }

  /** Whether this thread is in the JVM method that implements PySpark's createDataFrame. */
  public static boolean isInCreateDataFrame() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames.anyMatch(frame ->
                frame.getClassName().equals(CONVERTERS_CLASS_NAME + "$")
                    && frame.getMethodName().equals("toDataFrame")));
  }
}
