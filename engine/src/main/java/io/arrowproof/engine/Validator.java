package io.arrowproof.engine;

import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.util.ServiceLoader;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Validates Arrow data. Immutable and thread-safe. It only reads the buffers, which the caller must
 * keep open and unchanged during a call. Invalid data produces findings, not exceptions.
 *
 * <pre>{@code
 * Validator.at(Level.FULL).validate(root).throwIfInvalid();
 * }</pre>
 *
 * <p>A dictionary-encoded column requires a {@link DictionaryProvider}; without one it is reported
 * as {@code dictionary_missing}.
 */
public abstract class Validator {
  /** The implementation is a service, so that this package does not depend on its dependents. */
  private static final class Implementation {
    static final Validator PROTOTYPE =
        ServiceLoader.load(Validator.class, Validator.class.getClassLoader())
            .findFirst()
            .orElseThrow(() ->
                new IllegalStateException(
                    "The class path has no META-INF/services/" + Validator.class.getName()));
  }

  /** For the engine's implementation. Use {@link #at}. */
  protected Validator() {}

  /** Returns a validator for {@code level} that ignores nothing. */
  public static Validator at(Level level) {
    return Implementation.PROTOTYPE.withLevel(level);
  }

  /** Returns a copy of this validator for {@code level}. */
  protected abstract Validator withLevel(Level level);

  /** Returns a validator at the same level that accepts the value errors in {@code ignored}. */
  public abstract Validator ignoring(Ignored ignored);

  /** Parses {@code schema} once, for validating many batches. */
  public abstract BatchValidator forSchema(Schema schema);

  public abstract Report validate(FieldVector vector);

  public abstract Report validate(FieldVector vector, DictionaryProvider dictionaries);

  /** Validates loaded vectors. Loading masks some violations, so prefer validating the batch. */
  public abstract Report validate(VectorSchemaRoot root);

  public abstract Report validate(VectorSchemaRoot root, DictionaryProvider dictionaries);

  /** Validates {@code batch}, which may be compressed, before loading pads its buffers. */
  public Report validate(Schema schema, ArrowRecordBatch batch) {
    return forSchema(schema).validate(batch);
  }

  public Report validate(Schema schema, ArrowRecordBatch batch, DictionaryProvider dictionaries) {
    return forSchema(schema).validate(batch, dictionaries);
  }

  /** Validates an IPC file or stream, with one message in memory at a time. */
  public abstract Report validate(IpcInput input) throws IOException;

  /**
   * Validates {@code batch}, then loads it into {@code root}. Only {@code full} and {@code strict}
   * verify that it is safe to read; use {@code none} for trusted input.
   *
   * @throws InvalidDataException if the batch is invalid; {@code root} is then unchanged
   */
  public abstract void load(VectorSchemaRoot root, ArrowRecordBatch batch);

  public abstract void load(
      VectorSchemaRoot root, ArrowRecordBatch batch, DictionaryProvider dictionaries);
}
