package io.arrowproof.write;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * The commit message of a gated task. Spark retains one attempt's message for each partition, so
 * sums over the messages are exact under retries and speculation.
 *
 * @param delegateMessage null if the task rejected the write and deleted its files
 * @param sinkOutput null if {@code delegateMessage} is null
 */
@DefaultSerializer(JavaSerializer.class) // Spark's Kryo cannot serialize records.
record ValidatedTaskCommit<T extends Serializable>(
    int stageId,
    WriteValidationResult result,
    @Nullable WriterCommitMessage delegateMessage,
    @Nullable T sinkOutput,
    @Nullable InvalidFile invalidFile)
    implements WriterCommitMessage {

  boolean isRejected() {
    return delegateMessage == null;
  }
}
