package io.arrowproof.write;

import io.arrowproof.sql.encoding.SourceEncodingValidator;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.jspecify.annotations.Nullable;

/** Creates the gated writer of each task, for data writes and merge-on-read writes. */
record ValidatingWriterFactory<T extends Serializable>(
    DataWriterFactory delegate,
    Sink.TaskFactory<T> sinkTaskFactory,
    WriteRowValidator rowValidator,
    WriterRowLayout rowLayout,
    @Nullable SourceEncodingValidator encodingValidator)
    implements DeltaWriterFactory {

  @Override
  public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
    return new ValidatingWriter<>(delegate.createWriter(partitionId, taskId), this);
  }
}
