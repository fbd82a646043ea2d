package io.arrowproof.formats.orc;

import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.DictionaryValidator;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;

/** Decodes string and binary values without copying them from the stream's buffer. */
final class StringDecoder {
  /** A batch is validated in slices of about this size, which bounds the buffer. */
  private static final int SLICE_BYTES = 1 << 16;

  private final StripeReader stripe;
  private final TypeDescription type;
  private final ColumnValueValidator validator;
  private final ValueSink sink;
  private final IntegerRleDecoder lengthDecoder;
  private final long[] integerBuffer;

  StringDecoder(StripeReader stripe, TypeDescription type, ValueSink sink, long[] scratchBuffer) {
    this.stripe = stripe;
    this.type = type;
    this.sink = sink;
    this.validator = sink.validator();
    this.lengthDecoder = stripe.openUnsignedDecoder(type, Kind.LENGTH);
    this.integerBuffer = scratchBuffer;
  }

  OrcColumnDecoder createDecoder(ValueBatch batch) {
    ColumnEncoding encoding = stripe.getEncoding(type);
    return switch (encoding.getKind()) {
      case DIRECT, DIRECT_V2 -> createDirectDecoder(batch);
      case DICTIONARY, DICTIONARY_V2 ->
          createDictionaryDecoder(
              readDictionary(Integer.toUnsignedLong(encoding.getDictionarySize())));
    };
  }

  private OrcColumnDecoder createDirectDecoder(ValueBatch batch) {
    ByteCursor input = stripe.openStream(type, Kind.DATA);
    return (valueCount, rowMapping, digests) -> {
      lengthDecoder.readLengths(integerBuffer, valueCount);
      for (int readCount = 0; readCount < valueCount; readCount += batch.valueCount) {
        int firstIndex = readCount;
        int batchSize = 0;
        long byteCount = 0;
        for (; firstIndex + batchSize < valueCount && byteCount < SLICE_BYTES; batchSize++) {
          batch.lengths[batchSize] = (int) integerBuffer[firstIndex + batchSize];
          byteCount += integerBuffer[firstIndex + batchSize];
        }
        batch.valueCount = batchSize;
        assignOffsets(batch, input, byteCount);
        sink.addValues(batch, index -> rowMapping.applyAsLong(firstIndex + index));
        if (digests.length > 0) {
          validator.computeDigests(batch, digests, firstIndex);
        }
      }
    };
  }

  /** Grows the arrays as lengths are decoded, because {@code declaredSize} is untrusted. */
  private ValueBatch readDictionary(long declaredSize) {
    ValueBatch entries = new ValueBatch();
    long byteCount = 0;
    while (entries.valueCount < declaredSize) {
      int batchSize =
          (int) Math.min(OrcColumnDecoder.BATCH_SIZE, declaredSize - entries.valueCount);
      lengthDecoder.readLengths(integerBuffer, batchSize);
      FileLimits.checkLimit(
          (long) entries.valueCount + batchSize,
          FileLimits.MAX_BLOCK_BYTES,
          "entries in a dictionary");
      if (entries.lengths.length < entries.valueCount + batchSize) {
        entries.ensureCapacity(
            ValueRepresentation.BYTES,
            (int) Math.min(declaredSize, 2L * (entries.valueCount + batchSize)));
      }
      for (int i = 0; i < batchSize; i++) {
        entries.lengths[entries.valueCount++] = (int) integerBuffer[i];
        byteCount += integerBuffer[i];
      }
    }
    assignOffsets(entries, stripe.openStream(type, Kind.DICTIONARY_DATA), byteCount);
    return entries;
  }

  private OrcColumnDecoder createDictionaryDecoder(ValueBatch entries) {
    DictionaryValidator dictionary = validator.createDictionaryValidator(entries);
    IntegerRleDecoder indexDecoder = stripe.openUnsignedDecoder(type, Kind.DATA);
    int[] indices = new int[OrcColumnDecoder.BATCH_SIZE];
    return (valueCount, rowMapping, digests) -> {
      indexDecoder.readValues(integerBuffer, valueCount);
      for (int i = 0; i < valueCount; i++) {
        indices[i] = integerBuffer[i] == (int) integerBuffer[i] ? (int) integerBuffer[i] : -1;
      }
      dictionary.validateIndices(indices, valueCount, rowMapping);
      sink.bloomFilter().validateValues(entries, indices, valueCount, rowMapping);
      if (digests.length > 0) {
        dictionary.computeDigests(indices, valueCount, digests);
      }
    };
  }

  /**
   * Consumes {@code byteCount} bytes, and sets the offsets of {@code values} from their lengths.
   */
  private void assignOffsets(ValueBatch values, ByteCursor input, long byteCount) {
    int offset = input.consumeBytes(byteCount);
    values.bytes = input.getBytes();
    for (int i = 0; i < values.valueCount; i++) {
      values.starts[i] = offset;
      offset += values.lengths[i];
    }
    // Readers strip the trailing spaces of a CHAR.
    for (int i = 0;
        type.getCategory() == TypeDescription.Category.CHAR && i < values.valueCount;
        i++) {
      while (values.lengths[i] > 0 && values.bytes[values.getEndOffset(i) - 1] == ' ') {
        values.lengths[i]--;
      }
    }
  }
}
