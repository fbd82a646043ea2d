package io.arrowproof.engine.internal.vector;

import io.arrowproof.engine.Ignored;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.Validator;
import io.arrowproof.engine.internal.array.ArrayValidator;
import io.arrowproof.engine.internal.ipc.IpcValidator;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The service provider of {@link Validator}. */
public final class ArrowValidator extends Validator {
  private final ArrayValidator arrayValidator;

  /** Called by the service loader. */
  public ArrowValidator() {
    this(Level.FULL, Ignored.NOTHING);
  }

  private ArrowValidator(Level level, Ignored ignored) {
    this.arrayValidator = new ArrayValidator(level, ignored);
  }

  @Override
  protected Validator withLevel(Level level) {
    return new ArrowValidator(level, arrayValidator.ignored());
  }

  @Override
  public Validator ignoring(Ignored ignored) {
    return new ArrowValidator(arrayValidator.level(), ignored);
  }

  @Override
  public RecordBatchValidator forSchema(Schema schema) {
    return new RecordBatchValidator(arrayValidator, schema.getFields());
  }

  @Override
  public Report validate(FieldVector vector) {
    return validateVector(vector, null);
  }

  @Override
  public Report validate(FieldVector vector, DictionaryProvider dictionaries) {
    return validateVector(vector, dictionaries);
  }

  @Override
  public Report validate(VectorSchemaRoot root) {
    return validateRoot(root, null);
  }

  @Override
  public Report validate(VectorSchemaRoot root, DictionaryProvider dictionaries) {
    return validateRoot(root, dictionaries);
  }

  @Override
  public Report validate(IpcInput input) throws IOException {
    return IpcValidator.validateInput(input, arrayValidator, schema -> schema);
  }

  @Override
  public void load(VectorSchemaRoot root, ArrowRecordBatch batch) {
    ValidatingLoader.loadBatch(forSchema(root.getSchema()), root, batch, null);
  }

  @Override
  public void load(VectorSchemaRoot root, ArrowRecordBatch batch, DictionaryProvider dictionaries) {
    ValidatingLoader.loadBatch(forSchema(root.getSchema()), root, batch, dictionaries);
  }

  private Report validateVector(FieldVector vector, @Nullable DictionaryProvider dictionaries) {
    return new RecordBatchValidator(arrayValidator, List.of(vector.getField()))
        .validateVectors(vector.getValueCount(), List.of(vector), dictionaries);
  }

  private Report validateRoot(VectorSchemaRoot root, @Nullable DictionaryProvider dictionaries) {
    return forSchema(root.getSchema())
        .validateVectors(root.getRowCount(), root.getFieldVectors(), dictionaries);
  }
}
