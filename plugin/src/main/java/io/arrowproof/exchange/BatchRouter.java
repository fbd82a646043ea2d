package io.arrowproof.exchange;

import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.exchange.compat.ArrowCaller;
import io.arrowproof.exchange.compat.ExchangeType;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Routes each batch in this JVM to its exchange's validator. Skips other libraries' batches. */
final class BatchRouter {
  private static final Logger LOG = LoggerFactory.getLogger(BatchRouter.class);

  /** The name that Arrow Java assigns to the only column of a dictionary batch. */
  private static final Pattern DICTIONARY_COLUMN_NAME = Pattern.compile("DICT\\d+");

  private static final Set<ArrowCaller> WARNED_CALLERS = ConcurrentHashMap.newKeySet();

  private BatchRouter() {}

  /** Returns whether to load {@code batch}. */
  static boolean onBeforeLoad(VectorSchemaRoot root, ArrowRecordBatch batch) {
    BufferAllocator allocator = findAllocator(root);
    if (allocator == null) {
      return true;
    }
    ExchangeType exchangeType = ExchangeType.detectInboundExchange(allocator);
    if (exchangeType == null) {
      ArrowCaller caller = ArrowCaller.findCurrentCaller(BatchRouter.class);
      if (caller.isPythonRunner() || caller.isArrowConverter()) {
        validateBatch(createFallbackValidator(ExchangeType.FROM_UDF, caller), root, batch);
      }
      return true;
    }
    if (exchangeType == ExchangeType.FROM_UDF && isDictionaryBatch(root)) {
      return true; // Spark never reads it; the referencing column is validated.
    }
    return validateBatch(exchangeType, allocator, root, batch);
  }

  static void onAfterUnload(VectorSchemaRoot root, ArrowRecordBatch batch) {
    BufferAllocator allocator = findAllocator(root);
    if (allocator == null) {
      return;
    }
    ExchangeType exchangeType = ExchangeType.detectOutboundExchange(allocator);
    if (exchangeType != null) {
      validateUncompressedBatch(
          root, batch, () -> validateBatch(exchangeType, allocator, root, batch));
      return;
    }
    ArrowCaller caller = ArrowCaller.findCurrentCaller(BatchRouter.class);
    if (caller.isPythonRunner()) {
      OperatorExecution execution = OperatorExecution.getCurrentExecution();
      ExchangeValidator inputValidator =
          execution == null
              ? createFallbackValidator(ExchangeType.TO_UDF, caller)
              : execution.getInputValidator();
      validateUncompressedBatch(root, batch, () -> validateBatch(inputValidator, root, batch));
    } else if (caller.isArrowConverter()) {
      validateUncompressedBatch(
          root,
          batch,
          () -> validateBatch(createFallbackValidator(ExchangeType.COLLECT, caller), root, batch));
    }
  }

  /** Runs {@code validation}, or unloads {@code root} again if {@code batch} is compressed. */
  private static void validateUncompressedBatch(
      VectorSchemaRoot root, ArrowRecordBatch batch, Runnable validation) {
    if (batch.getBodyCompression().getCodec() == NoCompressionCodec.COMPRESSION_TYPE) {
      validation.run();
      return;
    }
    // Unloading without compression does not copy, and calls onAfterUnload again.
    try {
      new VectorUnloader(root).getRecordBatch().close();
    } catch (InvalidDataException rejection) {
      batch.close();
      throw rejection;
    }
  }

  /** Creates a validator for a single batch, because an unknown exchange has no detectable end. */
  private static ExchangeValidator createFallbackValidator(
      ExchangeType exchangeType, ArrowCaller caller) {
    if (WARNED_CALLERS.add(caller)) {
      LOG.warn(
          "Unrecognized Arrow exchange in {}: Arrowproof validates each batch against the batch's"
              + " schema instead of the declared schema.",
          caller.className());
    }
    return new ExchangeValidator(exchangeType, caller.className());
  }

  private static boolean validateBatch(
      ExchangeType exchangeType,
      BufferAllocator allocator,
      VectorSchemaRoot root,
      ArrowRecordBatch batch) {
    OperatorExecution execution = OperatorExecution.getCurrentExecution();
    if (execution != null
        && (exchangeType == ExchangeType.FROM_UDF || exchangeType == ExchangeType.TO_UDF)) {
      validateBatch(
          exchangeType == ExchangeType.FROM_UDF
              ? execution.getOutputValidator()
              : execution.getInputValidator(),
          root,
          batch);
      return true;
    }
    ConverterExchangeState state = ConverterExchangeState.of(exchangeType, allocator, root);
    if (DeferredFailureRule.hasPendingFailure()) {
      return false;
    }
    try {
      validateBatch(state.getValidator(), root, batch);
      return true;
    } catch (InvalidDataException rejection) {
      boolean isInTask = TaskContext.get() != null;
      if (!isInTask
          && DeferredFailureRule.deferFailure(rejection, () -> state.releaseMemory(allocator))) {
        return false;
      }
      // createDataFrame loads its first batch before it registers its completion listener.
      if (!isInTask || exchangeType == ExchangeType.CREATE_DATA_FRAME) {
        state.releaseMemory(allocator);
      }
      throw rejection;
    }
  }

  private static void validateBatch(
      ExchangeValidator validator, VectorSchemaRoot root, ArrowRecordBatch batch) {
    try {
      validator.validateBatch(root.getSchema(), batch);
    } catch (InvalidDataException rejection) {
      batch.close(); // Several of Spark's callers close it only on success.
      throw rejection;
    }
  }

  /** Returns null if all columns have the null type, which has no allocator and no buffers. */
  private static @Nullable BufferAllocator findAllocator(VectorSchemaRoot root) {
    for (ValueVector column : root.getFieldVectors()) {
      ValueVector storageVector =
          column instanceof ExtensionTypeVector<?> extension
              ? extension.getUnderlyingVector()
              : column;
      if (!(storageVector instanceof NullVector)) {
        return storageVector.getAllocator();
      }
    }
    return null;
  }

  private static boolean isDictionaryBatch(VectorSchemaRoot root) {
    List<Field> columns = root.getSchema().getFields();
    return columns.size() == 1
        && DICTIONARY_COLUMN_NAME.matcher(columns.get(0).getName()).matches();
  }
}
