package io.arrowproof.exchange;

import io.arrowproof.engine.Finding;
import io.arrowproof.exchange.compat.ExchangeType;
import io.arrowproof.exchange.compat.PythonOperator;
import io.arrowproof.sql.SparkInvalidDataException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.api.python.PythonException;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The execution of one operator in one task. It is the thread's current execution while the
 * operator's code runs, which lets the Arrow hooks attribute a batch to its UDF even when operators
 * are nested.
 */
final class OperatorExecution {
  private static final AtomicLong ID_COUNTER = new AtomicLong();
  private static final Map<Long, OperatorExecution> EXECUTIONS_BY_ID = new ConcurrentHashMap<>();

  /** Inheritable, because Spark 3.5 starts a writer thread for each Python worker. */
  private static final ThreadLocal<Cursor> CURSOR =
      new InheritableThreadLocal<>() {
        @Override
        protected Cursor initialValue() {
          return new Cursor(0);
        }

        @Override
        protected Cursor childValue(Cursor parent) {
          return new Cursor(parent.executionId);
        }
      };

  /** Updated for each row, so it stores an id: storing a reference costs a GC write barrier. */
  private static final class Cursor {
    long executionId;

    Cursor(long executionId) {
      this.executionId = executionId;
    }
  }

  private final long id = ID_COUNTER.incrementAndGet();
  private final ExchangeSettings settings = ExchangeSettings.readCurrentSettings();
  private final ExchangeValidator inputValidator;
  private final ExchangeValidator outputValidator;

  OperatorExecution(
      PythonOperator operator, ExchangeMetrics toPythonMetrics, ExchangeMetrics fromPythonMetrics) {
    String operatorName = operator.name();
    inputValidator =
        new ExchangeValidator(
            ExchangeType.TO_UDF, operatorName, operator.input(), settings, toPythonMetrics);
    outputValidator =
        new ExchangeValidator(
            ExchangeType.FROM_UDF, operatorName, operator.output(), settings, fromPythonMetrics);
  }

  /** Returns the innermost execution on this thread, or null. */
  static @Nullable OperatorExecution getCurrentExecution() {
    return EXECUTIONS_BY_ID.get(CURSOR.get().executionId);
  }

  /**
   * Returns the current execution's settings, or else the session's. A writer thread cannot read
   * the session's settings.
   */
  static ExchangeSettings getCurrentSettings() {
    OperatorExecution execution = getCurrentExecution();
    return execution == null ? ExchangeSettings.readCurrentSettings() : execution.settings;
  }

  ExchangeValidator getInputValidator() {
    return inputValidator;
  }

  ExchangeValidator getOutputValidator() {
    return outputValidator;
  }

  /** Starts the operator, and returns its results. */
  <T> Iterator<T> startOperator(TaskContext task, Supplier<Iterator<T>> resultSupplier) {
    EXECUTIONS_BY_ID.put(id, this);
    task.addTaskCompletionListener(
        (TaskCompletionListener) completedTask -> EXECUTIONS_BY_ID.remove(id));
    Cursor cursor = CURSOR.get();
    long outerExecutionId = cursor.executionId;
    cursor.executionId = id;
    try {
      return new ResultIterator<>(resultSupplier.get(), cursor);
    } catch (PythonException failure) {
      throw addInputFindings(failure);
    } finally {
      cursor.executionId = outerExecutionId;
    }
  }

  /**
   * Adds the input's findings to {@code failure}. pyarrow's error for invalid UTF-8 names neither
   * the column nor the row.
   */
  private RuntimeException addInputFindings(PythonException failure) {
    List<Finding> findings = inputValidator.getAllowedFindings();
    if (findings.isEmpty()) {
      return failure;
    }
    String message =
        inputValidator.formatMessage(findings)
            + " The batch was accepted, and the UDF then failed:\n"
            + failure.getMessage();
    var exception = new SparkInvalidDataException(findings, message);
    // Not the cause: PySpark would show the cause instead of this message.
    exception.addSuppressed(failure);
    return exception;
  }

  private final class ResultIterator<T> extends AbstractIterator<T> {
    private final Iterator<T> results;
    private Thread readerThread = Thread.currentThread();
    private Cursor cursor;

    ResultIterator(Iterator<T> results, Cursor cursor) {
      this.results = results;
      this.cursor = cursor;
    }

    @Override
    public boolean hasNext() {
      long outerExecutionId = enterOperator();
      try {
        return results.hasNext();
      } catch (PythonException failure) {
        throw addInputFindings(failure);
      } finally {
        cursor.executionId = outerExecutionId;
      }
    }

    @Override
    public T next() {
      long outerExecutionId = enterOperator();
      try {
        return results.next();
      } catch (PythonException failure) {
        throw addInputFindings(failure);
      } finally {
        cursor.executionId = outerExecutionId;
      }
    }

    private long enterOperator() {
      if (readerThread != Thread.currentThread()) {
        readerThread = Thread.currentThread();
        cursor = CURSOR.get();
      }
      long outerExecutionId = cursor.executionId;
      cursor.executionId = id;
      return outerExecutionId;
    }
  }
}
