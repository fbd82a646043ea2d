package io.arrowproof.engine;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Validates the record batches of one schema, which is parsed once. Immutable and thread-safe. */
public abstract class BatchValidator {
  /** For the engine's implementation. Use {@link Validator#forSchema}. */
  protected BatchValidator() {}

  /** Validates {@code batch}, which may be compressed, before loading pads its buffers. */
  public abstract Report validate(ArrowRecordBatch batch);

  /** Validates {@code batch} and the dictionaries that it references. */
  public abstract Report validate(ArrowRecordBatch batch, DictionaryProvider dictionaries);

  /**
   * Returns an uncompressed batch with the same contents, which the caller closes. Validating and
   * loading the result decompresses the buffers only once.
   *
   * @throws InvalidDataException if a buffer cannot be decompressed, or exceeds the memory limit
   */
  public abstract ArrowRecordBatch decompress(ArrowRecordBatch batch, BufferAllocator allocator);
}
