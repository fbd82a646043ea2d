package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.Level;
import io.arrowproof.engine.Report;
import io.arrowproof.engine.checks.FindingCollector;
import io.arrowproof.engine.internal.array.ArrayValidator;
import io.arrowproof.engine.internal.array.ArrowArray;
import io.arrowproof.engine.internal.array.ArrowField;
import io.arrowproof.engine.internal.array.DictionaryState;
import io.arrowproof.engine.internal.array.MemoryRange;
import io.arrowproof.engine.internal.array.RecordBatchLoader;
import io.arrowproof.engine.ipc.IpcInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Validates the messages of one file or stream in order, with one in memory at a time. */
public final class IpcValidator {
  private static final int MAX_PADDING_BYTES = 64;

  private final IpcInput input;
  private final ArrayValidator arrayValidator;
  private final IpcBodyReader bodyReader;
  private final UnaryOperator<IpcSchema> schemaAdapter;
  private final FindingCollector findings = new FindingCollector();
  private final Map<Long, DictionaryState> dictionaries = new HashMap<>();
  private long rowCount;
  private long invalidRowCount;

  private IpcValidator(
      IpcInput input,
      ArrayValidator arrayValidator,
      IpcBodyReader bodyReader,
      UnaryOperator<IpcSchema> schemaAdapter) {
    this.schemaAdapter = schemaAdapter;
    this.input = input;
    this.arrayValidator = arrayValidator;
    this.bodyReader = bodyReader;
  }

  /**
   * Returns a report for any input bytes; throws only if reading them fails.
   *
   * @param schemaAdapter receives the schema, and may add required fields or predicates to it
   */
  public static Report validateInput(
      IpcInput input, ArrayValidator arrayValidator, UnaryOperator<IpcSchema> schemaAdapter)
      throws IOException {
    try (IpcBodyReader bodyReader = new IpcBodyReader(input, arrayValidator.level())) {
      return new IpcValidator(input, arrayValidator, bodyReader, schemaAdapter).validateInput();
    }
  }

  private Report validateInput() throws IOException {
    try {
      if (IpcFileFooter.isFile(input)) {
        validateFile();
      } else {
        validateStream();
      }
    } catch (InvalidDataException e) {
      findings.addAll(e.findings(), 0);
    }
    return new Report(rowCount, invalidRowCount, findings.toList());
  }

  private void validateFile() throws IOException {
    IpcFileFooter footer = IpcFileFooter.readFooter(input);
    IpcSchema schema = validateSchema(footer.schema());
    for (IpcFileFooter.MessageBlock block : footer.blocks()) {
      IpcMessage message = block.readMessage(input);
      if (message.header() instanceof IpcMessageHeader.DictionaryHeader dictionary
          && !dictionary.isDelta()
          && dictionaries.containsKey(dictionary.id())) {
        throw IpcMetadata.createCorruptionError(
            "dictionary " + dictionary.id() + " once in a file", "a replacement dictionary");
      }
      validateMessage(schema, message);
    }
  }

  private void validateStream() throws IOException {
    long end = input.length();
    IpcMessage message = IpcMessage.readMessage(input, 0, end);
    if (!(message.header() instanceof IpcMessageHeader.SchemaHeader schemaHeader)) {
      throw IpcMetadata.createCorruptionError(
          "a stream to start with its schema", "a different message type");
    }
    IpcSchema schema = validateSchema(schemaHeader.schema());
    // The end-of-stream marker is optional.
    while (message.getEndOffset() < end) {
      message = IpcMessage.readMessage(input, message.getEndOffset(), end);
      if (message.header() == null) {
        validatePadding(message.getEndOffset(), end - message.getEndOffset());
        return;
      }
      validateMessage(schema, message);
    }
  }

  /** Readers stop at the end-of-stream marker, so they silently drop any data after it. */
  private void validatePadding(long start, long length) throws IOException {
    if (length > MAX_PADDING_BYTES
        || !IpcMetadata.readBytes(input, start, (int) length)
            .equals(ByteBuffer.allocate((int) length))) {
      throw IpcMetadata.createCorruptionError(
          "nothing after the end-of-stream marker", length + " more bytes");
    }
  }

  private IpcSchema validateSchema(IpcSchema schema) {
    List<ArrowField> allFields = new ArrayList<>(schema.fields());
    allFields.addAll(schema.dictionaries().values());
    new Report(0, 0, arrayValidator.validateTypes(allFields)).throwIfInvalid();
    return arrayValidator.level().includes(Level.MINIMAL) ? schemaAdapter.apply(schema) : schema;
  }

  private void validateMessage(IpcSchema schema, IpcMessage message) throws IOException {
    try (EndianConverter endianConverter = new EndianConverter(bodyReader.getBudget())) {
      if (message.header() instanceof IpcMessageHeader.BatchHeader batch) {
        validateBatch(schema, message, batch, endianConverter);
      } else if (message.header() instanceof IpcMessageHeader.DictionaryHeader dictionary) {
        validateDictionary(schema, message, dictionary, endianConverter);
      } else {
        throw IpcMetadata.createCorruptionError("one schema", "a second schema message");
      }
    }
  }

  private void validateBatch(
      IpcSchema schema,
      IpcMessage message,
      IpcMessageHeader.BatchHeader batch,
      EndianConverter endianConverter)
      throws IOException {
    if (batch.rowCount() > Long.MAX_VALUE - rowCount) {
      throw new InvalidDataException(
          Code.LENGTH_OVERFLOW,
          "expected fewer than 2^63 rows but found "
              + rowCount
              + " and a batch of "
              + batch.rowCount());
    }
    try {
      if (!passesPartialRead(schema, message, batch)) {
        Report report =
            arrayValidator.validateBatch(
                batch.rowCount(),
                readArrays(schema, schema.fields(), message, batch, endianConverter));
        findings.addAll(report.findings(), rowCount);
        invalidRowCount += report.badRows();
      }
    } catch (InvalidDataException e) {
      // The framing is still valid, so later batches can be validated.
      findings.addAll(e.findings(), rowCount);
    }
    rowCount += Math.max(0, batch.rowCount());
  }

  /**
   * At {@code default}, the boundary offsets suffice to accept a batch; locating a violation
   * requires all offsets.
   */
  private boolean passesPartialRead(
      IpcSchema schema, IpcMessage message, IpcMessageHeader.BatchHeader batch) throws IOException {
    if (schema.bigEndian() || !bodyReader.canReadPartially(message, batch)) {
      return false;
    }
    List<ArrowArray> arrays =
        buildArrays(schema.fields(), batch, bodyReader.reserveBuffers(message, batch));
    bodyReader.loadBoundaryOffsets(message, arrays);
    return arrayValidator.validateBatch(batch.rowCount(), arrays).isValid();
  }

  private void validateDictionary(
      IpcSchema schema,
      IpcMessage message,
      IpcMessageHeader.DictionaryHeader header,
      EndianConverter endianConverter)
      throws IOException {
    ArrowField field = schema.dictionaries().get(header.id());
    if (field == null) {
      throw IpcMetadata.createCorruptionError(
          "a dictionary id that the schema declares", "id " + header.id());
    }
    DictionaryState dictionary =
        header.isDelta() ? dictionaries.get(header.id()) : new DictionaryState();
    if (dictionary == null) {
      throw new InvalidDataException(
          Code.DICTIONARY_MISSING,
          "expected dictionary " + header.id() + " before its delta but found none");
    }
    ArrowArray values =
        readArrays(schema, List.of(field), message, header.values(), endianConverter).get(0);
    findings.addAll(
        arrayValidator.appendToDictionary(dictionary, header.values().rowCount(), values), 0);
    dictionaries.put(header.id(), dictionary);
  }

  private List<ArrowArray> readArrays(
      IpcSchema schema,
      List<ArrowField> fields,
      IpcMessage message,
      IpcMessageHeader.BatchHeader batch,
      EndianConverter endianConverter)
      throws IOException {
    List<ArrowArray> arrays = buildArrays(fields, batch, bodyReader.readBuffers(message, batch));
    return schema.bigEndian() && arrayValidator.level().includes(Level.DEFAULT)
        ? arrays.stream().map(endianConverter::toLittleEndian).toList()
        : arrays;
  }

  private List<ArrowArray> buildArrays(
      List<ArrowField> fields, IpcMessageHeader.BatchHeader batch, List<MemoryRange> buffers) {
    RecordBatchLoader loader =
        new RecordBatchLoader(batch.nodes(), buffers, batch.variadicCounts(), dictionaries::get);
    if (batch.unionsHaveBitmaps()) {
      loader.expectUnionBitmaps();
    }
    return loader.loadArrays(fields);
  }
}
