package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.results.ResultsTable;
import io.arrowproof.sql.checks.CheckResult;
import io.arrowproof.sql.compat.TableName;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The table that a gated write commits to. The gate validates rows and applies the failure policy;
 * the sink validates files, stores quarantined rows and commits.
 */
public interface Sink {
  TableName getName();

  /** The properties when the write was planned. */
  Map<String, String> getProperties();

  /** The schema when the write was planned, after any schema merge of the write itself. */
  StructType getSchema();

  /** Starts one execution of {@code plan}, which {@code delegate} would commit without the gate. */
  Job<?> startJob(PlannedWrite plan, BatchWrite delegate);

  /**
   * The driver side of one write or micro-batch.
   *
   * @param <T> the output type of a successful task attempt
   */
  interface Job<T extends Serializable> {
    TaskFactory<T> createTaskFactory(DataWriterFactory delegateFactory);

    /** Reads the table's current properties, bypassing any cache. */
    Map<String, String> reloadProperties();

    /**
     * Runs {@code delegateCommit}, provided that the table's keys and assertions are satisfied.
     *
     * @param taskOutputs one for each partition
     */
    void commitJob(List<T> taskOutputs, WriteValidationResult result, Runnable delegateCommit);

    /** Deletes the files of the successful tasks, unless they may have been committed. */
    void abortJob(List<T> taskOutputs);

    Outcome getOutcome();
  }

  /**
   * The state of a job after its commit or abort.
   *
   * @param tableName the qualified name, without a branch
   * @param isRejected whether a key or an assertion is violated
   * @param snapshotId the committed version; null if there is none
   * @param checkResults of the keys and assertions that were evaluated
   */
  record Outcome(
      TableName tableName,
      boolean isRejected,
      @Nullable Long snapshotId,
      List<CheckResult> checkResults) {

    public ResultsTable.Event toEvent(String operation) {
      return new ResultsTable.Event(
          tableName,
          operation,
          isRejected ? ResultsTable.Outcome.REJECTED : ResultsTable.Outcome.COMMITTED,
          snapshotId);
    }
  }

  /** Is serialized to the executors. */
  interface TaskFactory<T extends Serializable> extends Serializable {
    Task<T> createTask();
  }

  /** The executor side of one task attempt. Rows are valid only during a call. */
  interface Task<T extends Serializable> {
    /** Receives each inserted or updated row that is written. */
    void observeNewRow(InternalRow row) throws IOException;

    void quarantineRow(InternalRow row, List<Finding> findings) throws IOException;

    /** Returns the first file of {@code delegateMessage} whose stored bytes are invalid. */
    @Nullable InvalidFile findInvalidFile(WriterCommitMessage delegateMessage) throws IOException;

    T finishTask(WriterCommitMessage delegateMessage) throws IOException;

    /** Deletes the files that this object wrote. */
    void abortTask() throws IOException;
  }
}
