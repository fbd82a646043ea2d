package io.arrowproof.formats.parquet;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.CorruptFileException;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.parquet.PageReader.Page;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Decodes and validates the pages of one leaf column, one column chunk at a time. */
final class ColumnChunkValidator {
  /** The size of the header that {@link WriterQuirks#omitsDictionaryHeaderSize} omits, at most. */
  private static final int MAX_UNDECLARED_HEADER_BYTES = 100;

  private final FileAuditContext context;
  private final LeafColumn leaf;
  private final ParquetReadBuffers buffers;
  private final LevelDecoder levels;
  private final ParquetStatisticsValidator statisticsValidator;
  private final PageValueValidator valueValidator;
  private final SiblingLevelValidator siblingLevelValidator;
  private final boolean mayOmitDictionaryHeaderSize;
  private final long dataEnd;
  private final boolean countsDirectNulls;
  private final IdentityHashMap<ColumnChunk, Long> declaredNanCounts;
  private long chunkNullCount;
  private long directNullCount;
  private boolean hasDecodeError;
  private boolean hasNonDictionaryPages;

  ColumnChunkValidator(
      FileAuditContext context,
      ParquetFooter footer,
      LeafColumn leaf,
      SiblingLevelValidator siblingLevelValidator,
      ParquetReadBuffers buffers) {
    String createdBy = footer.metadata().created_by;
    this.context = context;
    this.leaf = leaf;
    this.buffers = buffers;
    this.levels = buffers.levels;
    this.statisticsValidator = new ParquetStatisticsValidator(context, leaf, createdBy);
    this.valueValidator = new PageValueValidator(context, footer, leaf, buffers);
    this.siblingLevelValidator = siblingLevelValidator;
    this.mayOmitDictionaryHeaderSize = WriterQuirks.of(createdBy).omitsDictionaryHeaderSize();
    this.declaredNanCounts = footer.nanCounts();
    this.dataEnd = footer.start();
    this.countsDirectNulls =
        leaf.hasNullableAncestor()
            && !leaf.column().required()
            && leaf.nullValidator().hasManifestCount();
  }

  /**
   * Returns the chunk's null count, or {@link ParquetStatisticsValidator#UNKNOWN_COUNT} if decoding
   * failed.
   */
  long validateChunk(ColumnChunk chunk, long firstRow, long rowCount, List<SlotVisitor> visitors)
      throws IOException {
    ColumnMetaData metadata = chunk.meta_data;
    chunkNullCount = 0;
    hasDecodeError = false;
    hasNonDictionaryPages = false;
    levels.startChunk(leaf.node(), firstRow);
    LiteralRange bounds = statisticsValidator.parseBounds(metadata);
    long initialNanCount = valueValidator.getNanCount();
    valueValidator.startChunk(bounds, statisticsValidator.parseExactBounds(metadata), visitors);
    leaf.keyDigesters().forEach(keyDigester -> keyDigester.startChunk(firstRow));
    try {
      valueValidator.setBloomFilter(
          BloomFilterPredicate.of(leaf, metadata, buffers.bloomFilterBuffer, dataEnd));
      PageIndexValidator pageIndexValidator =
          new PageIndexValidator(statisticsValidator, chunk, buffers.indexBuffers);
      readPages(metadata, pageIndexValidator, firstRow);
      if (!hasDecodeError) {
        pageIndexValidator.endChunk(rowCount);
        endChunk(metadata, levels.getNextRowIndex() - firstRow, rowCount);
      }
    } catch (InvalidDataException e) {
      long rowIndex = levels.getNextRowIndex();
      reportDecodeError(e, rowIndex < firstRow + rowCount ? rowIndex : null, null);
    }
    if (!hasDecodeError) {
      validateValueStatistics(chunk, bounds, valueValidator.getNanCount() - initialNanCount);
      visitors.forEach(SlotVisitor::endChunk);
    }
    valueValidator.endChunk();
    return hasDecodeError ? ParquetStatisticsValidator.UNKNOWN_COUNT : chunkNullCount;
  }

  /**
   * Returns the nulls decoded so far whose parent is not null, if the manifest needs that count.
   */
  long getDirectNullCount() {
    return directNullCount;
  }

  private void reportDecodeError(
      InvalidDataException error, @Nullable Long rowIndex, @Nullable Long rowCount) {
    Finding finding = error.findings().get(0).withPath(leaf.path());
    boolean isViolation = finding.code().kind() != Code.Kind.UNCHECKED;
    context.addFinding(isViolation ? finding.withRows(rowIndex, rowCount) : finding);
    hasDecodeError = true;
    valueValidator.detachVisitors();
  }

  private void readPages(
      ColumnMetaData metadata, PageIndexValidator pageIndexValidator, long firstRow)
      throws IOException {
    long position = ParquetFooter.getStartOffset(metadata);
    long declaredEnd = position + metadata.total_compressed_size;
    long end =
        mayOmitDictionaryHeaderSize
            ? Math.min(dataEnd, declaredEnd + MAX_UNDECLARED_HEADER_BYTES)
            : declaredEnd;
    long slotCount = 0;
    while (slotCount < metadata.num_values && position < end) {
      Page page = readPageHeader(position, end);
      if (page.isDataPage()) {
        if (page.getSlotCount() > metadata.num_values - slotCount) {
          throw createValueCountError(metadata, slotCount + page.getSlotCount(), page.getEnd());
        }
        readOrSkipPage(page, metadata, pageIndexValidator, firstRow);
        slotCount += page.getSlotCount();
      } else if (page.header().type == PageType.DICTIONARY_PAGE) {
        readDictionaryPage(page, metadata, slotCount);
      }
      position = page.getEnd();
    }
    if (slotCount < metadata.num_values) {
      throw createValueCountError(metadata, slotCount, position);
    }
    // Some readers stop at num_values, and others at the end of the chunk.
    Page trailingPage =
        position < declaredEnd ? buffers.pageReader.readHeader(position, declaredEnd) : null;
    if (trailingPage != null && trailingPage.isDataPage() && trailingPage.getSlotCount() > 0) {
      throw createValueCountError(
          metadata, slotCount + trailingPage.getSlotCount(), trailingPage.getEnd());
    }
  }

  private static InvalidDataException createValueCountError(
      ColumnMetaData metadata, long slotCount, long endOffset) {
    return FormatErrors.of(
        Code.ROW_COUNT_MISMATCH,
        "the pages before offset "
            + endOffset
            + " contain "
            + slotCount
            + " values, but the column chunk declares num_values "
            + metadata.num_values);
  }

  private Page readPageHeader(long position, long end) throws IOException {
    Page page = buffers.pageReader.readHeader(position, end);
    if (page == null || (page.isDataPage() && page.getSlotCount() < 0)) {
      throw createPageError("page at offset " + position + ": the header cannot be parsed");
    }
    if (page.header().compressed_page_size < 0 || page.getEnd() > end) {
      throw createPageError(
          "page at offset "
              + position
              + ": compressed_page_size "
              + page.header().compressed_page_size
              + " is out of range for a column chunk that ends at offset "
              + end);
    }
    return page;
  }

  private void readDictionaryPage(Page page, ColumnMetaData metadata, long precedingSlotCount)
      throws IOException {
    PageHeader header = page.header();
    if (!header.isSetDictionary_page_header()
        || valueValidator.hasDictionary()
        || precedingSlotCount > 0) {
      throw createPageError(
          "dictionary page at offset "
              + page.start()
              + " has no dictionary header or is not the first page of its column chunk");
    }
    try {
      ByteCursor body =
          buffers.pageReader.decompressPage(
              metadata.codec, buffers.pageReader.readBody(page), header.uncompressed_page_size);
      valueValidator.readDictionary(header.dictionary_page_header, body);
    } catch (CorruptFileException e) {
      throw FormatErrors.addLocation(e, "dictionary page at offset " + page.start());
    }
  }

  /** Skips a corrupt page of a non-repeated column, whose header stores the page's row count. */
  private void readOrSkipPage(
      Page page,
      ColumnMetaData metadata,
      PageIndexValidator pageIndexValidator,
      long rowGroupFirstRow)
      throws IOException {
    long rowIndex = levels.getNextRowIndex();
    valueValidator.startPage(pageIndexValidator.startPage(page, rowIndex - rowGroupFirstRow));
    try {
      readDataPage(page, metadata, pageIndexValidator);
    } catch (CorruptFileException e) {
      levels.resumeAtRow(rowIndex);
      InvalidDataException error = FormatErrors.addLocation(e, "page at offset " + page.start());
      if (!leaf.isFlat()) {
        throw error;
      }
      reportDecodeError(error, rowIndex, (long) page.getSlotCount());
      levels.resumeAtRow(rowIndex + page.getSlotCount());
    }
  }

  private void readDataPage(
      Page rawPage, ColumnMetaData metadata, PageIndexValidator pageIndexValidator)
      throws IOException {
    DataPage page = DataPage.readPage(buffers.pageReader, rawPage, metadata.codec, leaf.node());
    levels.startPage(page.repetitionLevels(), page.definitionLevels());
    int valueCount = 0;
    long initialNanCount = valueValidator.getNanCount();
    for (int readSlotCount = 0;
        readSlotCount < rawPage.getSlotCount();
        readSlotCount += levels.getSlotCount()) {
      levels.readLevels(Math.min(buffers.batchSize, rawPage.getSlotCount() - readSlotCount));
      if (readSlotCount == 0 && levels.getRepetitionLevel(0) != 0) {
        pageIndexValidator.reportSplitRow();
      }
      valueValidator.validateBatch(page);
      validateBatchLevels();
      valueCount += levels.getValueCount();
    }
    valueValidator.endPage(page, rawPage.getSlotCount(), valueCount);
    pageIndexValidator.endPage(
        rawPage.getSlotCount(), valueCount, valueValidator.getNanCount() - initialNanCount);
    chunkNullCount += rawPage.getSlotCount() - valueCount;
    hasNonDictionaryPages |= valueCount > 0 && !page.usesDictionary();
  }

  private void validateBatchLevels() {
    siblingLevelValidator.addBatch(levels);
    for (MapKeyDigester keyDigester : leaf.keyDigesters()) {
      keyDigester.addBatch(levels, buffers.digests);
    }
    if (levels.getValueCount() == levels.getSlotCount()) {
      return;
    }
    if (countsDirectNulls) {
      directNullCount += levels.countSlotsAt(leaf.node().definitionLevel - 1);
    }
    for (LeafColumn.NullConstraint constraint : leaf.nullConstraints()) {
      for (int slot = 0; slot < levels.getSlotCount(); slot++) {
        if (levels.getDefinitionLevel(slot) == constraint.definitionLevel()) {
          constraint.validator().addNull(levels.getRowOfSlot(slot));
        }
      }
    }
  }

  private void endChunk(ColumnMetaData metadata, long rowCount, long declaredRowCount) {
    if (rowCount != declaredRowCount) {
      context.addFinding(
          Code.ROW_COUNT_MISMATCH,
          leaf.path(),
          "the column chunk contains "
              + rowCount
              + " rows, but the row group declares num_rows "
              + declaredRowCount);
      hasDecodeError = true;
      return;
    }
    siblingLevelValidator.endChunk();
    leaf.keyDigesters().forEach(MapKeyDigester::endChunk);
    long declaredNullCount = ParquetStatisticsValidator.getNullCount(metadata);
    if (declaredNullCount != ParquetStatisticsValidator.UNKNOWN_COUNT) {
      statisticsValidator.validateChunkNullCount(
          declaredNullCount, chunkNullCount, metadata.num_values);
    }
    if (hasNonDictionaryPages
        && valueValidator.hasDictionary()
        && ParquetStatisticsValidator.isFullyDictionaryEncoded(metadata)) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          leaf.path(),
          "column chunk at offset "
              + ParquetFooter.getStartOffset(metadata)
              + " declares only dictionary encodings, but has pages in another encoding");
    }
  }

  private void validateValueStatistics(ColumnChunk chunk, LiteralRange bounds, long nanCount) {
    String source = "the column chunk at offset " + ParquetFooter.getStartOffset(chunk.meta_data);
    long valueCount = chunk.meta_data.num_values - chunkNullCount;
    Long declaredNanCount = declaredNanCounts.get(chunk);
    if (declaredNanCount != null) {
      statisticsValidator.validateNanCount(source, declaredNanCount, bounds, nanCount, valueCount);
    }
    // Writers store placeholder bounds for a chunk that has only nulls and NaN.
    if (valueCount > nanCount) {
      valueValidator
          .findMissingExactBound()
          .ifPresent(bound ->
              context.addFinding(
                  Code.STATISTICS_MISMATCH,
                  leaf.path(),
                  source + " declares its " + bound + " exact, but no value equals it"));
    }
  }
}
