package io.arrowproof.engine.internal.array;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds array trees from a record batch's flat lists of field nodes and buffers. */
public final class RecordBatchLoader {
  /** Finds a dictionary by its id. */
  public interface DictionaryLookup {
    @Nullable DictionaryState findDictionary(long dictionaryId);
  }

  private final long[] nodes;
  private final List<MemoryRange> buffers;
  private final long[] variadicCounts;
  private final DictionaryLookup dictionaries;
  private boolean unionsHaveBitmaps;
  private int nextNodeIndex;
  private int nextBufferIndex;
  private int nextVariadicCountIndex;

  /** {@code nodes} contains a length and a null count per field, in depth-first order. */
  public RecordBatchLoader(
      long[] nodes,
      List<MemoryRange> buffers,
      long[] variadicCounts,
      DictionaryLookup dictionaries) {
    this.nodes = nodes;
    this.buffers = buffers;
    this.variadicCounts = variadicCounts;
    this.dictionaries = dictionaries;
  }

  /** Expects the additional validity buffer that unions had before Arrow 1.0. */
  public void expectUnionBitmaps() {
    unionsHaveBitmaps = true;
  }

  /**
   * Builds the arrays without reading any buffer. Can be called only once.
   *
   * @throws InvalidDataException if the counts do not match the schema, or a dictionary is missing
   */
  public List<ArrowArray> loadArrays(List<ArrowField> fields) {
    List<ArrowArray> arrays = loadFields(fields);
    if (nextNodeIndex != nodes.length) {
      throw createNodeCountError("" + nextNodeIndex / 2);
    }
    if (nextBufferIndex != buffers.size() || nextVariadicCountIndex != variadicCounts.length) {
      throw createBufferCountError("" + nextBufferIndex);
    }
    return arrays;
  }

  private List<ArrowArray> loadFields(List<ArrowField> fields) {
    if (fields.isEmpty()) {
      return List.of();
    }
    List<ArrowArray> arrays = new ArrayList<>(fields.size());
    for (ArrowField field : fields) {
      try {
        arrays.add(loadField(field));
      } catch (InvalidDataException e) {

        // A wrong node or buffer count cannot be attributed to one field.
        throw e.findings().get(0).code() == Code.DICTIONARY_MISSING
            ? prependFieldPath(field, e)
            : e;
      }
    }
    return arrays;
  }

  private ArrowArray loadField(ArrowField field) {
    if (nextNodeIndex == nodes.length) {
      throw createNodeCountError("more than " + nextNodeIndex / 2);
    }
    long length = nodes[nextNodeIndex++];
    long nullCount = nodes[nextNodeIndex++];
    Layout layout = field.getLayout();
    MemoryRange validity =
        layout.hasValidityBitmap() ? consumeBuffers(1).get(0) : MemoryRange.EMPTY;
    if (layout.isUnion() && unionsHaveBitmaps) {
      consumeBuffers(1);
    }
    List<MemoryRange> dataBuffers =
        consumeBuffers(
            layout.getBufferCount() + (layout == Layout.VIEW ? consumeVariadicCount() : 0));
    DictionaryState dictionary = null;
    if (layout == Layout.DICTIONARY) {
      dictionary = dictionaries.findDictionary(field.dictionaryId());
      // The format allows a dictionary to follow batches in which its column is entirely null.
      if (dictionary == null && nullCount != length) {
        throw createMissingDictionaryError(field);
      }
      dictionary = dictionary == null ? new DictionaryState() : dictionary;
    }
    return new ArrowArray(
        field, length, nullCount, validity, dataBuffers, loadFields(field.children()), dictionary);
  }

  private long consumeVariadicCount() {
    if (nextVariadicCountIndex == variadicCounts.length
        || variadicCounts[nextVariadicCountIndex] < 0) {
      throw new InvalidDataException(
          Code.BUFFER_COUNT,
          "expected a non-negative variadic buffer count for view column "
              + nextVariadicCountIndex
              + " but found "
              + (nextVariadicCountIndex == variadicCounts.length
                  ? "none"
                  : variadicCounts[nextVariadicCountIndex]));
    }
    return Math.min(variadicCounts[nextVariadicCountIndex++], Integer.MAX_VALUE);
  }

  private List<MemoryRange> consumeBuffers(long bufferCount) {
    if (bufferCount > buffers.size() - nextBufferIndex) {
      throw createBufferCountError("at least " + (nextBufferIndex + bufferCount));
    }
    int startIndex = nextBufferIndex;
    nextBufferIndex += (int) bufferCount;
    return List.copyOf(buffers.subList(startIndex, nextBufferIndex));
  }

  /** Returns the error for a missing dictionary, without a column path. */
  public static InvalidDataException createMissingDictionaryError(ArrowField field) {
    String message = "expected dictionary " + field.dictionaryId() + " but found none";
    return new InvalidDataException(Code.DICTIONARY_MISSING, message);
  }

  /** Returns {@code error} with the path of {@code field} prepended to its column path. */
  public static InvalidDataException prependFieldPath(
      ArrowField field, InvalidDataException error) {
    Finding finding = error.findings().get(0);
    ColumnPath path = finding.path() == null ? field.path() : field.path().append(finding.path());
    return new InvalidDataException("", List.of(finding.withPath(path)));
  }

  private InvalidDataException createNodeCountError(String expectedCount) {
    return new InvalidDataException(
        Code.IPC_NODE_COUNT,
        "expected " + expectedCount + " field nodes for the schema but found " + nodes.length / 2);
  }

  private InvalidDataException createBufferCountError(String expectedCount) {
    return new InvalidDataException(
        Code.BUFFER_COUNT,
        "expected "
            + expectedCount
            + " buffers for the schema but found "
            + buffers.size()
            + (nextVariadicCountIndex < variadicCounts.length
                ? ", and extra variadic buffer counts"
                : ""));
  }
}
