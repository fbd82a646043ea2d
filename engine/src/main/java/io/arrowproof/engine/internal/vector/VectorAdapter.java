package io.arrowproof.engine.internal.vector;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.internal.array.ArrayValidator;
import io.arrowproof.engine.internal.array.ArrowArray;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.DictionaryState;
import io.arrowproof.engine.internal.array.Layout;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.array.RecordBatchLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.DenseUnionVector;
import org.apache.arrow.vector.complex.LargeListViewVector;
import org.apache.arrow.vector.complex.ListViewVector;
import org.apache.arrow.vector.complex.UnionVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Borrows the buffers of Arrow Java vectors and their dictionaries, for one validation. It avoids
 * {@code getFieldBuffers}, which modifies the vector and does not check its last offset.
 */
final class VectorAdapter implements RecordBatchLoader.DictionaryLookup {
  private final ArrayValidator arrayValidator;
  private final @Nullable DictionaryProvider provider;
  private final Map<Long, @Nullable DictionaryState> dictionaries = new HashMap<>();

  VectorAdapter(ArrayValidator arrayValidator, @Nullable DictionaryProvider provider) {
    this.arrayValidator = arrayValidator;
    this.provider = provider;
  }

  /** Throws an {@link InvalidDataException} if {@code vectors} do not match {@code fields}. */
  List<ArrowArray> toArrays(List<ArrowField> fields, List<FieldVector> vectors) {
    if (fields.size() != vectors.size()) {
      throw createMismatchError(Code.CHILD_COUNT, fields.size() + " vectors", vectors.size());
    }
    ArrowArray[] arrays = new ArrowArray[fields.size()];
    for (int i = 0; i < arrays.length; i++) {
      try {
        arrays[i] = toArray(fields.get(i), vectors.get(i));
      } catch (InvalidDataException e) {
        throw RecordBatchLoader.prependFieldPath(fields.get(i), e);
      }
    }
    return List.of(arrays);
  }

  private ArrowArray toArray(ArrowField field, FieldVector vector) {
    if (vector instanceof ExtensionTypeVector<?> extension) {
      return toArray(field, extension.getUnderlyingVector());
    }
    Field vectorField = vector.getField();
    if (!field.type().hasSameStorage(ArrowSchemaConverter.convertType(vectorField.getType()))) {
      throw createMismatchError(
          Code.CHILD_TYPE, "a vector of its field's type", vectorField.getType());
    }
    DictionaryState dictionary =
        field.isDictionaryEncoded() ? findDictionary(field.dictionaryId()) : null;
    if (field.isDictionaryEncoded() && dictionary == null) {
      throw RecordBatchLoader.createMissingDictionaryError(field);
    }
    Layout layout = field.getLayout();
    return new ArrowArray(
        field,
        vector.getValueCount(),
        null,
        layout.hasValidityBitmap()
            ? getAllocatedRange(vector.getValidityBuffer())
            : MemoryRange.EMPTY,
        getBuffers(layout, vector),
        toArrays(field.children(), vector.getChildrenFromFields()),
        dictionary);
  }

  private static List<MemoryRange> getBuffers(Layout layout, FieldVector vector) {
    return switch (layout) {
      case NULL, FIXED_LIST, STRUCT, RUN_END -> List.of();
      case BITS, FIXED, DICTIONARY -> List.of(getAllocatedRange(vector.getDataBuffer()));
      case BINARY ->
          List.of(
              getAllocatedRange(vector.getOffsetBuffer()),
              getAllocatedRange(vector.getDataBuffer()));
      case LIST, MAP -> List.of(getAllocatedRange(vector.getOffsetBuffer()));
      case SPARSE_UNION -> List.of(getAllocatedRange(((UnionVector) vector).getTypeBuffer()));
      case DENSE_UNION ->
          List.of(
              getAllocatedRange(((DenseUnionVector) vector).getTypeBuffer()),
              getAllocatedRange(vector.getOffsetBuffer()));
      case LIST_VIEW ->
          List.of(
              getAllocatedRange(vector.getOffsetBuffer()),
              getAllocatedRange(
                  vector instanceof ListViewVector listView
                      ? listView.getSizeBuffer()
                      : ((LargeListViewVector) vector).getSizeBuffer()));
      case VIEW -> {
        List<MemoryRange> buffers =
            new ArrayList<>(List.of(getAllocatedRange(vector.getDataBuffer())));
        ((BaseVariableWidthViewVector) vector)
            .getDataBuffers()
            .forEach(dataBuffer -> buffers.add(getReadableRange(dataBuffer)));
        yield buffers;
      }
    };
  }

  /**
   * Validates a dictionary on first use. A dictionary that references itself is reported as
   * missing.
   */
  @Override
  public @Nullable DictionaryState findDictionary(long dictionaryId) {
    if (provider == null || dictionaries.containsKey(dictionaryId)) {
      return dictionaries.get(dictionaryId);
    }
    dictionaries.put(dictionaryId, null);
    org.apache.arrow.vector.dictionary.Dictionary arrowDictionary = provider.lookup(dictionaryId);
    if (arrowDictionary == null) {
      return null;
    }
    FieldVector vector = arrowDictionary.getVector();
    Field dictionaryField = vector.getField();
    ArrowField valueField =
        ArrowSchemaConverter.convertFields(
                List.of(
                    new Field(
                        "",
                        new FieldType(
                            true, dictionaryField.getType(), null, dictionaryField.getMetadata()),
                        dictionaryField.getChildren())))
            .get(0);
    List<ArrowField> valueFields = List.of(valueField.withPath(ColumnPath.ROOT));
    new Report(0, 0, arrayValidator.validateTypes(valueFields)).throwIfInvalid();
    DictionaryState dictionary = new DictionaryState();
    arrayValidator.appendToDictionary(
        dictionary, vector.getValueCount(), toArrays(valueFields, List.of(vector)).get(0));
    dictionaries.put(dictionaryId, dictionary);
    return dictionary;
  }

  /**
   * Uses the capacity, because a vector sets its buffers' writer indices only when it is exported.
   */
  private static MemoryRange getAllocatedRange(ArrowBuf buffer) {
    return buffer.capacity() == 0
        ? MemoryRange.EMPTY
        : new MemoryRange(getAddress(buffer), buffer.capacity());
  }

  /** Returns the range of {@code buffer} that an IPC writer would serialize. */
  static MemoryRange getReadableRange(ArrowBuf buffer) {
    return buffer.readableBytes() == 0
        ? MemoryRange.EMPTY
        : new MemoryRange(getAddress(buffer) + buffer.readerIndex(), buffer.readableBytes());
  }

  private static long getAddress(ArrowBuf buffer) {
    if (buffer.refCnt() == 0) {
      throw new IllegalStateException("Cannot validate a buffer that was already released");
    }
    return buffer.memoryAddress();
  }

  private static InvalidDataException createMismatchError(
      Code code, String expected, Object actual) {
    String message = "expected " + expected + " but found " + actual;
    return new InvalidDataException(code, message);
  }
}
