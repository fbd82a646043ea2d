package io.arrowproof.engine.internal.vector;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/** Loads a batch into vectors only if it is valid. */
final class ValidatingLoader {
  /** Shares the vectors of a root, and prevents the loader from resizing them to the row count. */
  private static final class FixedSizeRoot extends VectorSchemaRoot {
    FixedSizeRoot(VectorSchemaRoot root) {
      super(root.getSchema(), root.getFieldVectors(), root.getRowCount());
    }

    @Override
    public void setRowCount(int rowCount) {}
  }

  private ValidatingLoader() {}

  static void loadBatch(
      RecordBatchValidator validator,
      VectorSchemaRoot root,
      ArrowRecordBatch batch,
      @Nullable DictionaryProvider dictionaries) {
    try (ArrowRecordBatch uncompressedBatch = validator.decompressBuffers(batch)) {
      validator.validateBatch(uncompressedBatch, dictionaries).throwIfInvalid();
      new VectorLoader(root).load(uncompressedBatch);
      // The loader truncates a dense union's child to the number of slots that select it, which
      // corrupts a valid union with unreferenced child slots.
      if (hasDenseUnion(root.getFieldVectors())) {
        new VectorLoader(new FixedSizeRoot(root)).load(uncompressedBatch);
      }
    }
  }

  private static boolean hasDenseUnion(List<FieldVector> vectors) {
    return vectors.stream()
        .anyMatch(vector ->
            vector instanceof DenseUnionVector || hasDenseUnion(vector.getChildrenFromFields()));
  }
}
