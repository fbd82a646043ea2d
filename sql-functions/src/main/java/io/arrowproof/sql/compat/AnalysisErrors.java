package io.arrowproof.sql.compat;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.QueryContext;
import org.apache.spark.sql.AnalysisException;
import scala.Option;

/** Creates Spark's {@link AnalysisException}, to reject a statement before it runs. */
public final class AnalysisErrors {
  private AnalysisErrors() {}

  /** Returns an exception whose message is exactly {@code message}. */
  public static AnalysisException of(String message) {
    return new AnalysisException(
        message,
        Option.empty(),
        Option.empty(),
        Option.empty(),
        // PySpark 4 requires an error class that Spark defines. The message template of this one
        // is only its parameter.
        Option.apply("USER_RAISED_EXCEPTION"),
        ScalaInterop.toMap(Map.of("errorMessage", message)),
        new QueryContext[0]);
  }

  /**
   * Throws an {@link AnalysisException}, which is a checked exception in Java, without declaring
   * it. Call it as {@code throw AnalysisErrors.throwError(...)}.
   */
  public static RuntimeException throwError(String message) {
    return AnalysisErrors.<RuntimeException>throwUnchecked(of(message));
  }

  /** Runs {@code parser}, and rethrows its IllegalArgumentException as an AnalysisException. */
  public static <T> T parseOrThrow(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (IllegalArgumentException e) {
      throw throwError(String.valueOf(e.getMessage()));
    }
  }

  @SuppressWarnings("unchecked")
  private static <E extends Exception> RuntimeException throwUnchecked(Exception error) throws E {
    throw (E) error;
  }
}
