package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.NumericPredicates;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Creates the decoders of non-dictionary encodings. All pages of a file share its buffers. */
final class ValueDecoderFactory {
  private static final int MAX_DECODED_BATCH_BYTES = 1 << 16;

  private final @Nullable String createdBy;
  private final long[] lengths;
  private final long[] prefixLengths;
  private final int[] booleanValues;
  private byte[] decodedBytes = new byte[ByteArrays.PADDING];
  private byte[] previousValue = new byte[ByteArrays.PADDING];
  private int previousLength;

  ValueDecoderFactory(@Nullable String createdBy, int batchSize) {
    this.createdBy = createdBy;
    this.lengths = new long[batchSize];
    this.prefixLengths = new long[batchSize];
    this.booleanValues = new int[batchSize];
  }

  void startChunk() {
    previousLength = 0;
  }

  ValueDecoder createDecoder(Encoding encoding, LeafType type, ByteCursor input) {
    Type physicalType = type.physicalType();
    if (encoding == Encoding.PLAIN) {
      return new PlainDecoder(type, input);
    } else if (encoding == Encoding.RLE && physicalType == Type.BOOLEAN) {
      return createBooleanDecoder(
          new RleBitPackingHybridDecoder(input.readLengthPrefixedSlice(), 1));
    } else if (encoding == Encoding.DELTA_BINARY_PACKED
        && (physicalType == Type.INT32 || physicalType == Type.INT64)) {
      return createDeltaIntegerDecoder(type, new DeltaBinaryPackedDecoder(input));
    } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && physicalType == Type.BYTE_ARRAY) {
      return createDeltaLengthDecoder(DeltaBinaryPackedDecoder.sliceDecoder(input), input);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && type.isBinary()) {
      return new DeltaByteArrayDecoder(type, input);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT && type.byteWidth() > 0) {
      return createByteStreamSplitDecoder(type, input);
    }
    throw createPageError("encoding " + encoding + " is invalid for physical type " + physicalType);
  }

  private record BatchDecoder(ObjIntConsumer<ValueBatch> reader, BooleanSupplier hasRemaining)
      implements ValueDecoder {
    @Override
    public void readValues(ValueBatch output, int batchValueCount) {
      reader.accept(output, batchValueCount);
    }

    @Override
    public boolean hasRemainingValues() {
      return hasRemaining.getAsBoolean();
    }
  }

  private ValueDecoder createBooleanDecoder(RleBitPackingHybridDecoder decoder) {
    ObjIntConsumer<ValueBatch> reader =
        (output, batchValueCount) -> {
          decoder.readValues(booleanValues, batchValueCount);
          if (NumericPredicates.isAnyOutOfRange(booleanValues, batchValueCount, 1)) {
            throw createPageError("an RLE run of booleans has a value other than 0 or 1");
          }
          for (int i = 0; i < batchValueCount; i++) {
            output.longs[i] = booleanValues[i];
          }
          output.valueCount = batchValueCount;
        };
    return new BatchDecoder(reader, decoder::hasRemainingValues);
  }

  private static ValueDecoder createDeltaIntegerDecoder(
      LeafType type, DeltaBinaryPackedDecoder decoder) {
    long mask = type.getRepresentation() == ValueRepresentation.UNSIGNED_LONG ? 0xFFFFFFFFL : -1L;
    ObjIntConsumer<ValueBatch> reader =
        (output, batchValueCount) -> {
          decoder.readValues(output.longs, batchValueCount);
          if (type.physicalType() == Type.INT32) {
            // INT32 deltas are added with 32-bit overflow.
            for (int i = 0; i < batchValueCount; i++) {
              output.longs[i] = (int) output.longs[i] & mask;
            }
          }
          output.valueCount = batchValueCount;
        };
    return new BatchDecoder(reader, decoder::hasRemainingValues);
  }

  private ValueDecoder createDeltaLengthDecoder(
      DeltaBinaryPackedDecoder lengthDecoder, ByteCursor dataInput) {
    ObjIntConsumer<ValueBatch> reader =
        (output, batchValueCount) -> {
          lengthDecoder.readValues(lengths, batchValueCount);
          for (int i = 0; i < batchValueCount; i++) {
            output.lengths[i] = (int) lengths[i];
            output.starts[i] = dataInput.consumeBytes(output.lengths[i]);
          }
          output.bytes = dataInput.getBytes();
          output.valueCount = batchValueCount;
        };
    return new BatchDecoder(reader, lengthDecoder::hasRemainingValues);
  }

  private ValueDecoder createByteStreamSplitDecoder(LeafType type, ByteCursor input) {
    int byteWidth = type.byteWidth();
    int valueCount = input.getRemainingByteCount() / byteWidth;
    if (input.getRemainingByteCount() % byteWidth != 0) {
      throw createPageError(
          "BYTE_STREAM_SPLIT data of "
              + input.getRemainingByteCount()
              + " bytes is not a multiple of the value width "
              + byteWidth);
    }
    ByteCursor firstStream = input.copyCursor().readSlice(valueCount);
    ObjIntConsumer<ValueBatch> reader =
        (output, batchValueCount) -> {
          int offset = firstStream.consumeBytes(batchValueCount);
          byte[] interleavedBytes =
              ByteArrays.ensureCapacity(decodedBytes, batchValueCount * byteWidth);
          decodedBytes = interleavedBytes;
          for (int streamIndex = 0; streamIndex < byteWidth; streamIndex++, offset += valueCount) {
            for (int i = 0; i < batchValueCount; i++) {
              interleavedBytes[i * byteWidth + streamIndex] = input.getBytes()[offset + i];
            }
          }
          new PlainDecoder(type, new ByteCursor(interleavedBytes, 0, batchValueCount * byteWidth))
              .readValues(output, batchValueCount);
        };
    return new BatchDecoder(reader, () -> firstStream.getRemainingByteCount() > 0);
  }

  /**
   * Decodes DELTA_BYTE_ARRAY. Decoded values can be much larger than their page, so a call may
   * return fewer than {@code batchValueCount}.
   */
  private final class DeltaByteArrayDecoder implements ValueDecoder {
    private final LeafType type;
    private final DeltaBinaryPackedDecoder prefixLengthDecoder;
    private final DeltaBinaryPackedDecoder suffixLengthDecoder;
    private final ByteCursor suffixes;
    private boolean hasReadFirstValue;
    private int nextIndex;
    private int decodedLengthCount;

    DeltaByteArrayDecoder(LeafType type, ByteCursor input) {
      this.type = type;
      this.prefixLengthDecoder = DeltaBinaryPackedDecoder.sliceDecoder(input);
      this.suffixLengthDecoder = DeltaBinaryPackedDecoder.sliceDecoder(input);
      this.suffixes = input;
    }

    @Override
    public void readValues(ValueBatch output, int batchValueCount) {
      if (nextIndex == decodedLengthCount) {
        prefixLengthDecoder.readValues(prefixLengths, batchValueCount);
        suffixLengthDecoder.readValues(lengths, batchValueCount);
        nextIndex = 0;
        decodedLengthCount = batchValueCount;
      }
      if (!hasReadFirstValue && (int) prefixLengths[0] != 0 && !requiresSequentialReads()) {
        throw createPageError(
            "the first DELTA_BYTE_ARRAY value has prefix length " + prefixLengths[0] + ", not 0");
      }
      hasReadFirstValue = true;
      output.ensureCapacity(ValueRepresentation.BYTES, batchValueCount);
      int decodedByteCount = reconstructValues(output);
      if (type.byteWidth() > 0) {
        new PlainDecoder(type, new ByteCursor(decodedBytes, 0, decodedByteCount))
            .readValues(output, output.valueCount);
      }
    }

    @Override
    public boolean hasRemainingValues() {
      return suffixLengthDecoder.hasRemainingValues();
    }

    /**
     * parquet-mr before 1.8 did not reset the prefix per page (PARQUET-246), which readers support.
     */
    private boolean requiresSequentialReads() {
      return CorruptDeltaByteArrays.requiresSequentialReads(
          createdBy, org.apache.parquet.column.Encoding.DELTA_BYTE_ARRAY);
    }

    private int reconstructValues(ValueBatch output) {
      int decodedByteCount = 0;
      int batchValueCount = 0;
      for (;
          nextIndex < decodedLengthCount && decodedByteCount < MAX_DECODED_BATCH_BYTES;
          nextIndex++, batchValueCount++) {
        int prefixLength = (int) prefixLengths[nextIndex];
        int suffixLength = (int) lengths[nextIndex];
        int suffixOffset = suffixes.consumeBytes(suffixLength);
        if (prefixLength < 0 || prefixLength > previousLength) {
          throw createPageError(
              "DELTA_BYTE_ARRAY prefix length "
                  + prefixLength
                  + " is outside the range 0 to the previous value's length "
                  + previousLength);
        }
        int length =
            FileLimits.checkLimit(
                (long) prefixLength + suffixLength, FileLimits.MAX_BLOCK_BYTES, "bytes in a value");
        if (type.byteWidth() > 0 && length != type.byteWidth()) {
          throw createPageError(
              "a DELTA_BYTE_ARRAY value has "
                  + length
                  + " bytes, but type_length is "
                  + type.byteWidth());
        }
        decodedBytes = ByteArrays.growPreservingContents(decodedBytes, decodedByteCount + length);
        int previousOffset = batchValueCount == 0 ? 0 : decodedByteCount - previousLength;
        System.arraycopy(
            batchValueCount == 0 ? previousValue : decodedBytes,
            previousOffset,
            decodedBytes,
            decodedByteCount,
            prefixLength);
        System.arraycopy(
            suffixes.getBytes(),
            suffixOffset,
            decodedBytes,
            decodedByteCount + prefixLength,
            suffixLength);
        output.starts[batchValueCount] = decodedByteCount;
        output.lengths[batchValueCount] = length;
        previousLength = length;
        decodedByteCount += length;
      }
      previousValue = ByteArrays.ensureCapacity(previousValue, previousLength);
      System.arraycopy(
          decodedBytes, decodedByteCount - previousLength, previousValue, 0, previousLength);
      output.bytes = decodedBytes;
      output.valueCount = batchValueCount;
      return decodedByteCount;
    }
  }
}
