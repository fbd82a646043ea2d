package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.BodyCompressionMethod;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.MetadataVersion;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.jspecify.annotations.Nullable;

/** A message's metadata, copied from its FlatBuffers tables. */
sealed interface IpcMessageHeader {
  record SchemaHeader(IpcSchema schema) implements IpcMessageHeader {}

  record DictionaryHeader(long id, boolean isDelta, BatchHeader values)
      implements IpcMessageHeader {}

  /**
   * {@code nodes} contains pairs of length and null count; {@code buffers} pairs of offset and
   * size.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record BatchHeader(
      long rowCount,
      long[] nodes,
      long[] buffers,
      long[] variadicCounts,
      @Nullable IpcCodec codec,
      boolean unionsHaveBitmaps)
      implements IpcMessageHeader {}

  static IpcMessageHeader of(Message message) {
    IpcMetadata.checkVersion(message.version());
    return switch (message.headerType()) {
      case MessageHeader.Schema ->
          new SchemaHeader(
              IpcSchemaParser.parseSchema((Schema) requirePresent(message.header(new Schema()))));
      case MessageHeader.RecordBatch ->
          parseBatch(message, (RecordBatch) requirePresent(message.header(new RecordBatch())));
      case MessageHeader.DictionaryBatch -> {
        DictionaryBatch batch =
            (DictionaryBatch) requirePresent(message.header(new DictionaryBatch()));
        yield new DictionaryHeader(
            batch.id(), batch.isDelta(), parseBatch(message, requirePresent(batch.data())));
      }
      case MessageHeader.Tensor, MessageHeader.SparseTensor ->
          throw new InvalidDataException(Code.UNSUPPORTED, "expected batches but found a tensor");
      default ->
          throw IpcMetadata.createCorruptionError(
              "a known message type", "type " + message.headerType());
    };
  }

  private static BatchHeader parseBatch(Message message, RecordBatch batch) {
    long[] nodes = new long[2 * batch.nodesLength()];
    FieldNode node = new FieldNode();
    for (int i = 0; i < nodes.length; i += 2) {
      nodes[i] = batch.nodes(node, i / 2).length();
      nodes[i + 1] = node.nullCount();
    }
    long[] buffers = new long[2 * batch.buffersLength()];
    Buffer buffer = new Buffer();
    for (int i = 0; i < buffers.length; i += 2) {
      buffers[i] = batch.buffers(buffer, i / 2).offset();
      buffers[i + 1] = buffer.length();
    }
    long[] variadicCounts =
        IntStream.range(0, batch.variadicBufferCountsLength())
            .mapToLong(batch::variadicBufferCounts)
            .toArray();
    boolean isV4 = message.version() == MetadataVersion.V4;
    return new BatchHeader(
        batch.length(), nodes, buffers, variadicCounts, parseCodec(message, batch), isV4);
  }

  private static @Nullable IpcCodec parseCodec(Message message, RecordBatch batch) {
    BodyCompression compression = batch.compression();
    if (compression != null) {
      if (compression.method() != BodyCompressionMethod.BUFFER) {
        throw new InvalidDataException(
            Code.UNSUPPORTED,
            "expected compression method BUFFER but found method " + compression.method());
      }
      return IpcCodec.of(compression.codec());
    }
    // Arrow 0.17, the first to write Feather v2, stored the codec in the only custom metadata
    // entry.
    if (message.version() == MetadataVersion.V4 && message.customMetadataLength() > 0) {
      KeyValue entry = message.customMetadata(0);
      if ("ARROW:experimental_compression"
          .equals(IpcMetadata.decodeString(entry.keyAsByteBuffer()))) {
        return "zstd".equalsIgnoreCase(IpcMetadata.decodeString(entry.valueAsByteBuffer()))
            ? IpcCodec.ZSTD
            : IpcCodec.LZ4_FRAME;
      }
    }
    return null;
  }

  private static <T> T requirePresent(@Nullable T table) {
    if (table == null) {
      throw IpcMetadata.createCorruptionError("a header in each message", "none");
    }
    return table;
  }
}
