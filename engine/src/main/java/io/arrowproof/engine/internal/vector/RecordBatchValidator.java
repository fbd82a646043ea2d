package io.arrowproof.engine.internal.vector;

import io.arrowproof.engine.BatchValidator;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.internal.array.ArrayValidator;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.Layout;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.array.RecordBatchLoader;
import io.arrowproof.engine.internal.ipc.IpcCodec;
import io.arrowproof.engine.internal.ipc.OffHeapBudget;
import io.arrowproof.engine.internal.ipc.ReusableOffHeapBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Validates the record batches and vectors of one schema. */
final class RecordBatchValidator extends BatchValidator {
  private static final long[] NO_VARIADIC_COUNTS = {};

  private final ArrayValidator arrayValidator;
  private final List<ArrowField> fields;
  private final List<Finding> schemaFindings;
  private final boolean hasViews;

  RecordBatchValidator(ArrayValidator arrayValidator, List<Field> arrowFields) {
    List<ArrowField> parsedFields = List.of();
    List<Finding> findings;
    try {
      parsedFields = ArrowSchemaConverter.convertFields(arrowFields);
      findings = arrayValidator.validateTypes(parsedFields);
    } catch (InvalidDataException e) {
      findings = e.findings();
    }
    this.arrayValidator = arrayValidator;
    this.fields = parsedFields;
    this.schemaFindings = findings;
    this.hasViews = hasViews(parsedFields);
  }

  @Override
  public Report validate(ArrowRecordBatch batch) {
    return validateBatch(batch, null);
  }

  @Override
  public Report validate(ArrowRecordBatch batch, DictionaryProvider dictionaries) {
    return validateBatch(batch, dictionaries);
  }

  Report validateBatch(ArrowRecordBatch batch, @Nullable DictionaryProvider dictionaries) {
    return runValidation(
        batch.getLength(),
        () -> {
          try (ReusableOffHeapBuffer decompressionBuffer =
              new ReusableOffHeapBuffer(new OffHeapBudget())) {
            IpcCodec codec = getCodec(batch);
            List<MemoryRange> buffers =
                codec == null
                    ? getBuffers(batch)
                    : codec.decompressBuffers(getBuffers(batch), decompressionBuffer::reserveRange);
            RecordBatchLoader loader =
                new RecordBatchLoader(
                    getFieldNodes(batch),
                    buffers,
                    hasViews ? getVariadicCounts(batch) : NO_VARIADIC_COUNTS,
                    new VectorAdapter(arrayValidator, dictionaries));
            return arrayValidator.validateBatch(batch.getLength(), loader.loadArrays(fields));
          }
        });
  }

  Report validateVectors(
      int rowCount, List<FieldVector> vectors, @Nullable DictionaryProvider dictionaries) {
    return runValidation(
        rowCount,
        () ->
            arrayValidator.validateBatch(
                rowCount,
                new VectorAdapter(arrayValidator, dictionaries).toArrays(fields, vectors)));
  }

  private Report runValidation(int rowCount, Supplier<Report> validation) {
    try {
      return schemaFindings.isEmpty()
          ? validation.get()
          : new Report(Math.max(0, rowCount), 0, schemaFindings);
    } catch (InvalidDataException e) {
      return new Report(Math.max(0, rowCount), 0, e.findings());
    }
  }

  @Override
  public ArrowRecordBatch decompress(ArrowRecordBatch batch, BufferAllocator allocator) {
    IpcCodec codec = getCodec(batch);
    if (codec == null) {
      return copyWithBuffers(batch, batch.getBuffers());
    }
    List<ArrowBuf> allocations = new ArrayList<>(1);
    try {
      List<MemoryRange> uncompressedRanges =
          codec.decompressBuffers(
              getBuffers(batch),
              size -> {
                allocations.add(allocator.buffer(size));
                return new MemoryRange(allocations.get(0).memoryAddress(), size);
              });
      ArrowBuf allocation = allocations.get(0);
      return copyWithBuffers(
          batch,
          uncompressedRanges.stream()
              .map(range ->
                  allocation.slice(range.address() - allocation.memoryAddress(), range.size()))
              .toList());
    } finally {
      allocations.forEach(ArrowBuf::close);
    }
  }

  /** Decompresses {@code batch} with the allocator of its buffers. */
  ArrowRecordBatch decompressBuffers(ArrowRecordBatch batch) {
    return batch.getBuffers().stream()
        .filter(buffer -> buffer.readableBytes() > 0)
        .findFirst()
        .map(buffer -> decompress(batch, buffer.getReferenceManager().getAllocator()))
        .orElseGet(() -> copyWithBuffers(batch, batch.getBuffers()));
  }

  /** Arrow 12 has neither view types nor the API for variadic buffer counts. */
  private ArrowRecordBatch copyWithBuffers(ArrowRecordBatch batch, List<ArrowBuf> buffers) {
    return hasViews
        ? new ArrowRecordBatch(
            batch.getLength(),
            batch.getNodes(),
            buffers,
            NoCompressionCodec.DEFAULT_BODY_COMPRESSION,
            batch.getVariadicBufferCounts(),
            true)
        : new ArrowRecordBatch(batch.getLength(), batch.getNodes(), buffers);
  }

  private static @Nullable IpcCodec getCodec(ArrowRecordBatch batch) {
    byte codecId = batch.getBodyCompression().getCodec();
    return codecId == NoCompressionCodec.COMPRESSION_TYPE ? null : IpcCodec.of(codecId);
  }

  private static List<MemoryRange> getBuffers(ArrowRecordBatch batch) {
    List<MemoryRange> buffers = new ArrayList<>(batch.getBuffers().size());
    batch.getBuffers().forEach(buffer -> buffers.add(VectorAdapter.getReadableRange(buffer)));
    return buffers;
  }

  private static long[] getFieldNodes(ArrowRecordBatch batch) {
    long[] nodes = new long[2 * batch.getNodes().size()];
    int nodeIndex = 0;
    for (ArrowFieldNode node : batch.getNodes()) {
      nodes[nodeIndex++] = node.getLength();
      nodes[nodeIndex++] = node.getNullCount();
    }
    return nodes;
  }

  private static long[] getVariadicCounts(ArrowRecordBatch batch) {
    List<Long> counts = batch.getVariadicBufferCounts();
    return counts == null
        ? NO_VARIADIC_COUNTS
        : counts.stream().mapToLong(Long::longValue).toArray();
  }

  private static boolean hasViews(List<ArrowField> fields) {
    for (ArrowField field : fields) {
      if (field.getLayout() == Layout.VIEW || hasViews(field.children())) {
        return true;
      }
    }
    return false;
  }
}
