package io.arrowproof.sql.compat;

import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;

/** Classifies the exceptions of Spark jobs. */
public final class SparkErrors {
  /** Spark 3.5 has no error class for a cancelled job. */
  private static final Pattern CANCELLATION = Pattern.compile("Job \\d+ cancelled");

  private SparkErrors() {}

  /** Returns the root cause's class, and Spark's error condition if any. Never a cell's content. */
  @SuppressWarnings("deprecation") // getErrorClass is Spark 3.5's name for getCondition.
  public static String getName(Throwable error) {
    String condition = "";
    for (Throwable cause : ExceptionUtils.getThrowables(error)) {
      if (cause instanceof SparkThrowable sparkError && sparkError.getErrorClass() != null) {
        condition = " [" + sparkError.getErrorClass() + "]";
      }
    }
    return ExceptionUtils.getRootCause(error).getClass().getSimpleName() + condition;
  }

  /** Rethrows {@code error} if the job was cancelled or the calling thread was interrupted. */
  public static void rethrowIfCancelled(Exception error) {
    if (ExceptionUtils.indexOfType(error, InterruptedException.class) >= 0
        || CANCELLATION.matcher(String.valueOf(error.getMessage())).find()) {
      ExceptionUtils.rethrow(error);
    }
  }
}
