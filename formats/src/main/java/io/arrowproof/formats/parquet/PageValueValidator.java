package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.DictionaryValidator;
import io.arrowproof.formats.internal.values.ExactBoundsValidator;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import io.arrowproof.formats.internal.values.WriterCalendar;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Decodes and validates the values of one leaf column for each batch of levels. */
final class PageValueValidator {
  private static final LongRange NANOSECOND_RANGE =
      new LongRange(Long.MIN_VALUE / 1000, Long.MAX_VALUE / 1000);

  private final LeafColumn leaf;
  private final ValueRepresentation representation;
  private final ParquetReadBuffers buffers;
  private final ColumnValueValidator validator;
  private final boolean needsDigests;
  private final WriterQuirks quirks;
  private List<SlotVisitor> visitors = List.of();
  private ExactBoundsValidator exactBoundsValidator;
  private int nextVisitedSlot;

  private @Nullable DictionaryValidator dictionary;
  private @Nullable ValueDecoder decoder;
  private @Nullable RleBitPackingHybridDecoder indexDecoder;

  PageValueValidator(
      FileAuditContext context, ParquetFooter footer, LeafColumn leaf, ParquetReadBuffers buffers) {
    this.leaf = leaf;
    this.representation = leaf.type().getRepresentation();
    this.buffers = buffers;
    this.validator = new ColumnValueValidator(context, leaf.column(), leaf.path(), representation);
    this.needsDigests = !leaf.keyDigesters().isEmpty();
    this.quirks = WriterQuirks.of(footer.metadata().created_by);
    this.exactBoundsValidator = new ExactBoundsValidator(LiteralRange.NONE, representation);
    if (representation == ValueRepresentation.DOUBLE) {
      validator.enableNanCounting();
    }
    boolean isInt96 = leaf.type().physicalType() == Type.INT96;
    WriterCalendar calendar =
        isInt96
            ? WriterCalendar.ofInt96(footer.keyValueMetadata())
            : WriterCalendar.of(footer.keyValueMetadata(), leaf.column().type());
    calendar.addPredicate(context, leaf.column(), validator);
    if (isInt96) {
      ParquetIcebergCompatibility.addInt96Predicate(context, leaf.column(), validator);
      validator.setPortableRange(
          NANOSECOND_RANGE,
          "an INT96 timestamp is outside the years 1677 to 2262, the range of 64-bit nanoseconds");
    }
  }

  void startChunk(
      LiteralRange declaredBounds,
      LiteralRange declaredExactBounds,
      List<SlotVisitor> chunkVisitors) {
    exactBoundsValidator = new ExactBoundsValidator(declaredExactBounds, representation);
    visitors = chunkVisitors;
    validator.startGroup(declaredBounds, "the row group");
    buffers.values.ensureCapacity(representation, buffers.batchSize);
    buffers.decoderFactory.startChunk();
  }

  void setBloomFilter(@Nullable BloomFilterPredicate filter) {
    validator.setGroupPredicate(filter);
  }

  /** Releases the state of the current chunk. */
  void endChunk() {
    dictionary = null;
    setBloomFilter(null);
    startPage(LiteralRange.NONE);
  }

  /** Stops visiting the current chunk, whose slots are incomplete after a corrupt page. */
  void detachVisitors() {
    visitors = List.of();
  }

  /** Returns the name of an exact bound that no value equals, unless values are out of bounds. */
  Optional<String> findMissingExactBound() {
    return validator.hasOutOfBoundsRows()
        ? Optional.empty()
        : exactBoundsValidator.findMissingBound();
  }

  /** Returns the number of NaN values in all pages so far. */
  long getNanCount() {
    return representation == ValueRepresentation.DOUBLE ? validator.getNanCount() : 0;
  }

  boolean hasDictionary() {
    return dictionary != null;
  }

  void readDictionary(DictionaryPageHeader header, ByteCursor page) {
    if (header.encoding != Encoding.PLAIN && !DataPage.isDictionaryEncoding(header.encoding)) {
      throw createPageError("dictionary page encoding " + header.encoding + " is not PLAIN");
    }
    LeafType type = leaf.type();
    long minBitsPerEntry =
        type.physicalType() == Type.BOOLEAN
            ? 1
            : 8L * (type.byteWidth() > 0 ? type.byteWidth() : Integer.BYTES);
    int entryCount = header.num_values;
    if (entryCount < 0 || entryCount > 8L * page.getRemainingByteCount() / minBitsPerEntry) {
      throw createPageError(
          "num_values "
              + entryCount
              + " is out of range for a dictionary page of "
              + page.getRemainingByteCount()
              + " bytes");
    }
    ValueBatch entries = buffers.dictionary;
    entries.ensureCapacity(representation, entryCount);
    new PlainDecoder(type, buffers.copyDictionaryPage(page)).readValues(entries, entryCount);
    dictionary = validator.createDictionaryValidator(entries);
  }

  void startPage(LiteralRange declaredBounds) {
    validator.startPage(declaredBounds, PageIndexValidator.SOURCE_NAME);
    // An all-null page may have no value bytes, so the decoder is created at the first value.
    decoder = null;
    indexDecoder = null;
  }

  /** Decodes and validates the values of the current batch of levels. */
  void validateBatch(DataPage page) {
    LevelDecoder levels = buffers.levels;
    nextVisitedSlot = 0;
    if (levels.getValueCount() > 0 && page.usesDictionary()) {
      validateIndices(page, levels);
      return;
    }
    ValueBatch values = buffers.values;
    for (int readCount = 0; readCount < levels.getValueCount(); readCount += values.valueCount) {
      if (decoder == null) {
        decoder = buffers.decoderFactory.createDecoder(page.encoding(), leaf.type(), page.values());
      }
      decoder.readValues(values, levels.getValueCount() - readCount);
      int firstIndex = readCount;
      validator.validateBatch(values, index -> levels.getRowOfValue(firstIndex + index));
      if (needsDigests) {
        validator.computeDigests(values, buffers.digests, firstIndex);
      }
      if (validator.mayLastBatchEqualBound()) {
        exactBoundsValidator.addValues(values);
      }
      visitSlots(values, values.valueCount, IntUnaryOperator.identity());
    }
    if (levels.getValueCount() == 0) {
      visitSlots(values, 0, IntUnaryOperator.identity());
    }
  }

  /** Visits the slots of the next {@code valueCount} values, and the adjacent null slots. */
  private void visitSlots(ValueBatch values, int valueCount, IntUnaryOperator indexMapping) {
    if (visitors.isEmpty()) {
      return;
    }
    LevelDecoder levels = buffers.levels;
    for (int valueOrdinal = 0; nextVisitedSlot < levels.getSlotCount(); nextVisitedSlot++) {
      boolean isPresent = levels.isPresent(nextVisitedSlot);
      if (isPresent && valueOrdinal == valueCount) {
        return;
      }
      int valueIndex = isPresent ? indexMapping.applyAsInt(valueOrdinal++) : SlotVisitor.NO_VALUE;
      for (int i = 0; i < visitors.size(); i++) {
        visitors.get(i).visitSlot(levels, nextVisitedSlot, values, valueIndex);
      }
    }
  }

  /**
   * Rejects a page that encodes more values than its levels. Readers ignore the excess, so if it is
   * a value that the writer stored for a null, every later value is shifted by one row.
   */
  void endPage(DataPage page, int slotCount, int valueCount) {
    boolean hasExcessValues;
    if (indexDecoder != null) {
      hasExcessValues =
          indexDecoder.hasRemainingValues()
              || (quirks.padsRunsWithZeros()
                  && valueCount < slotCount
                  && indexDecoder.hasNonZeroPadding());
    } else if (page.encoding() == Encoding.PLAIN) {
      hasExcessValues =
          page.values().getRemainingByteCount() - quirks.pagePaddingByteCount()
              >= leaf.type().getMinEncodedSize();
    } else {
      hasExcessValues = decoder != null && decoder.hasRemainingValues();
    }
    if (hasExcessValues) {
      throw createPageError(
          "the "
              + page.encoding()
              + " data contains more than the "
              + valueCount
              + " non-null values that the levels encode");
    }
  }

  private void validateIndices(DataPage page, LevelDecoder levels) {
    if (dictionary == null) {
      throw createPageError(
          "the encoding is " + page.encoding() + ", but the column chunk has no dictionary page");
    }
    if (indexDecoder == null) {
      indexDecoder = new RleBitPackingHybridDecoder(page.values(), page.values().readByte());
    }
    indexDecoder.readValues(buffers.indices, levels.getValueCount());
    dictionary.validateIndices(buffers.indices, levels.getValueCount(), levels::getRowOfValue);
    exactBoundsValidator.addIndices(buffers.dictionary, buffers.indices, levels.getValueCount());
    visitSlots(buffers.dictionary, levels.getValueCount(), ordinal -> buffers.indices[ordinal]);
    if (needsDigests) {
      dictionary.computeDigests(buffers.indices, levels.getValueCount(), buffers.digests);
    }
  }
}
