package io.arrowproof.write;

import io.arrowproof.engine.Finding;
import io.arrowproof.sql.encoding.SourceEncodingValidator;
import io.arrowproof.write.WriteRowValidator.Disposition;
import io.arrowproof.write.compat.DeltaWriterShim;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * Validates each row before the connector's writer receives it, and then the written files.
 *
 * <p>It reports a rejection in its commit message instead of throwing. Spark would retry a failed
 * task, and would discard the messages of the tasks that finish while the job fails, so that their
 * files could not be deleted.
 */
final class ValidatingWriter<T extends Serializable> extends DeltaWriterShim {
  private final Sink.Task<T> sinkTask;
  private final WriteRowValidator.TaskValidator validator;
  private final WriterRowLayout.Reader rowReader;
  private final @Nullable SourceEncodingValidator encodingValidator;
  private boolean isRejected;

  ValidatingWriter(DataWriter<InternalRow> delegate, ValidatingWriterFactory<T> factory) {
    super(delegate);
    this.sinkTask = factory.sinkTaskFactory().createTask();
    this.validator = factory.rowValidator().createTaskValidator();
    this.rowReader = factory.rowLayout().createReader();
    this.encodingValidator = factory.encodingValidator();
  }

  @Override
  protected @Nullable InternalRow filterRow(InternalRow row) throws IOException {
    RowOrigin origin = rowReader.getOrigin(row);
    InternalRow originalRow = rowReader.getOriginalRow(row);
    List<Finding> findings = validator.validateRow(originalRow, origin);
    Disposition disposition =
        findings.isEmpty() ? Disposition.WRITE : validator.applyPolicy(findings, origin);
    isRejected |= disposition == Disposition.REJECT;
    if (isRejected) {
      return null;
    }
    if (encodingValidator != null && origin != RowOrigin.COPIED) {
      encodingValidator.observeRow(row);
    }
    if (disposition == Disposition.QUARANTINE) {
      sinkTask.quarantineRow(originalRow, findings);
      return null;
    }
    if (origin == RowOrigin.SKIPPED_UPDATE) {
      throw new IllegalStateException(
          "Arrowproof cannot quarantine the rows of this MERGE: two evaluations of an assignment"
              + " returned different values. Compute the value in the source query");
    }
    if (origin != RowOrigin.COPIED) {
      sinkTask.observeNewRow(row);
    }
    return rowReader.getConnectorRow(row);
  }

  @Override
  public void write(InternalRow row) throws IOException {
    InternalRow acceptedRow = filterRow(row);
    if (acceptedRow != null) {
      delegate.write(acceptedRow);
    }
  }

  @Override
  public void insert(InternalRow row) throws IOException {
    InternalRow acceptedRow = filterRow(row);
    if (acceptedRow != null) {
      getDeltaWriter().insert(acceptedRow);
    }
  }

  @Override
  public void update(InternalRow metadata, InternalRow rowId, InternalRow row) throws IOException {
    InternalRow acceptedRow = filterRow(row);
    if (acceptedRow != null) {
      getDeltaWriter().update(metadata, rowId, acceptedRow);
    }
  }

  @Override
  public void delete(InternalRow metadata, InternalRow rowId) throws IOException {
    getDeltaWriter().delete(metadata, rowId);
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    int stageId = TaskContext.get().stageId();
    InvalidFile invalidFile = null;
    if (!isRejected) {
      WriterCommitMessage delegateMessage = delegate.commit();
      invalidFile = sinkTask.findInvalidFile(delegateMessage);
      if (invalidFile == null) {
        T sinkOutput = sinkTask.finishTask(delegateMessage);
        return new ValidatedTaskCommit<>(
            stageId, validator.getResult(), delegateMessage, sinkOutput, null);
      }
    }
    abort();
    return new ValidatedTaskCommit<T>(stageId, validator.getResult(), null, null, invalidFile);
  }

  @Override
  public void abort() throws IOException {
    try {
      delegate.abort();
    } finally {
      sinkTask.abortTask();
    }
  }

  @Override
  public void close() throws IOException {
    delegate.close();
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return ArrayUtils.addAll(
        WriteMetrics.getTaskValues(validator.getResult()), delegate.currentMetricsValues());
  }
}
