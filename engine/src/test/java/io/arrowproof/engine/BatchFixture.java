package io.arrowproof.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Builds record batches from raw bytes, so that a test can inject exactly one violation. */
public final class BatchFixture implements AutoCloseable {
  public static final ArrowType INT = new ArrowType.Int(32, true);
  public static final ArrowType STRING = ArrowType.Utf8.INSTANCE;
  public static final byte[] NO_NULLS = {};

  public final BufferAllocator allocator = new RootAllocator();
  private final List<ArrowRecordBatch> openBatches = new ArrayList<>();

  /** One array; a view's data buffers follow its views. */
  public record Array(int length, int nullCount, List<byte[]> buffers, List<Array> children) {
    public Array withChildren(Array... newChildren) {
      return new Array(length, nullCount, buffers, List.of(newChildren));
    }
  }

  public static Array createArray(int length, int nullCount, byte[]... buffers) {
    return new Array(length, nullCount, List.of(buffers), List.of());
  }

  /** Creates a string array in which each char of {@code values} is one byte. */
  public static Array createStrings(String... values) {
    int[] offsets = new int[values.length + 1];
    for (int i = 0; i < values.length; i++) {
      offsets[i + 1] = offsets[i] + values[i].length();
    }
    return createArray(
        values.length, 0, NO_NULLS, encodeInts(offsets), toLatin1Bytes(String.join("", values)));
  }

  public static byte[] toLatin1Bytes(String bytes) {
    return bytes.getBytes(StandardCharsets.ISO_8859_1);
  }

  public static byte[] encodeInts(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asIntBuffer().put(values);
    return bytes.array();
  }

  public static byte[] encodeLongs(long... values) {
    ByteBuffer bytes = ByteBuffer.allocate(8 * values.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asLongBuffer().put(values);
    return bytes.array();
  }

  public static byte[] encodeBitmap(int bits) {
    return new byte[] {(byte) bits};
  }

  public static Field createField(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.nullable(type), List.of(children));
  }

  public static Field createRequiredField(String name, ArrowType type, Field... children) {
    return new Field(name, FieldType.notNullable(type), List.of(children));
  }

  public static Schema createSchema(Field field) {
    return new Schema(List.of(field));
  }

  public ArrowRecordBatch createBatch(Field field, Array column) {
    return createBatch(column.length(), field, column);
  }

  public ArrowRecordBatch createBatch(int rowCount, Field field, Array column) {
    List<ArrowFieldNode> nodes = new ArrayList<>();
    List<ArrowBuf> buffers = new ArrayList<>();
    flattenArray(column, nodes, buffers);
    boolean isView = field.getType().getTypeID().name().matches("(Utf8|Binary)View");
    ArrowRecordBatch batch =
        new ArrowRecordBatch(
            rowCount,
            nodes,
            buffers,
            NoCompressionCodec.DEFAULT_BODY_COMPRESSION,
            isView ? List.of(buffers.size() - 2L) : List.of(),
            true);
    buffers.forEach(ArrowBuf::close);
    openBatches.add(batch);
    return batch;
  }

  private void flattenArray(Array array, List<ArrowFieldNode> nodes, List<ArrowBuf> buffers) {
    nodes.add(new ArrowFieldNode(array.length(), array.nullCount()));
    for (byte[] bytes : array.buffers()) {
      ArrowBuf buffer = allocator.buffer(bytes.length);
      buffer.writeBytes(bytes);
      buffers.add(buffer);
    }
    array.children().forEach(child -> flattenArray(child, nodes, buffers));
  }

  /** Serializes schemas, dictionary batches and record batches, with no end-of-stream marker. */
  public static byte[] serializeStream(Object... messages) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (WriteChannel channel = new WriteChannel(Channels.newChannel(bytes))) {
      for (Object message : messages) {
        if (message instanceof Schema schema) {
          MessageSerializer.serialize(channel, schema);
        } else if (message instanceof ArrowDictionaryBatch dictionary) {
          MessageSerializer.serialize(channel, dictionary);
        } else {
          MessageSerializer.serialize(channel, (ArrowRecordBatch) message);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Throws if a buffer was leaked. */
  @Override
  public void close() {
    openBatches.forEach(ArrowRecordBatch::close);
    allocator.close();
  }
}
