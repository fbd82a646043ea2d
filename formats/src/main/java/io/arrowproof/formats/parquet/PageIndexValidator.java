package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.ReadAheadBuffer;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.parquet.PageReader.Page;
import io.arrowproof.formats.schema.Literal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;

/** Validates a chunk's offset index and column index against its pages as they are decoded. */
final class PageIndexValidator {
  static final String SOURCE_NAME = "the page index";

  /** The read buffers of one file. Writers store the indexes of each kind contiguously. */
  record Buffers(ReadAheadBuffer offsetIndexBuffer, ReadAheadBuffer columnIndexBuffer, long end) {}

  private final ParquetStatisticsValidator statisticsValidator;
  private @Nullable List<PageLocation> pageLocations;
  private @Nullable ColumnIndex columnIndex;
  private LiteralRange lastBounds = LiteralRange.NONE;
  private Map<Integer, Long> nanCounts = Map.of();
  private int nextPageIndex;
  private boolean isPageIndexed;

  PageIndexValidator(
      ParquetStatisticsValidator statisticsValidator, ColumnChunk chunk, Buffers buffers)
      throws IOException {
    this.statisticsValidator = statisticsValidator;
    OffsetIndex offsetIndex = new OffsetIndex();
    // Readers use a column index only together with the offset index.
    if (!hasOffsetIndex(chunk)
        || !parseIndex(
            offsetIndex,
            buffers.offsetIndexBuffer(),
            chunk.offset_index_offset,
            chunk.offset_index_length,
            buffers)) {
      return;
    }
    pageLocations = offsetIndex.page_locations;
    ColumnIndex index = new ColumnIndex();
    if (hasColumnIndex(chunk)
        && parseIndex(
            index,
            buffers.columnIndexBuffer(),
            chunk.column_index_offset,
            chunk.column_index_length,
            buffers)) {
      int pageCount = offsetIndex.page_locations.size();
      if (index.null_pages.size() == pageCount
          && index.min_values.size() == pageCount
          && index.max_values.size() == pageCount
          && (!index.isSetNull_counts() || index.null_counts.size() == pageCount)) {
        columnIndex = index;
      } else {
        reportMismatch(
            "the column index does not have one entry per list for each of the offset index's "
                + pageCount
                + " pages");
      }
    }
  }

  static boolean hasOffsetIndex(ColumnChunk chunk) {
    return chunk.isSetOffset_index_offset() && chunk.offset_index_length != 0;
  }

  static boolean hasColumnIndex(ColumnChunk chunk) {
    return chunk.isSetColumn_index_offset() && chunk.column_index_length != 0;
  }

  private boolean parseIndex(
      TBase<?, ?> index, ReadAheadBuffer buffer, long offset, int size, Buffers buffers)
      throws IOException {
    FileLimits.checkLimit(size, FileLimits.MAX_BLOCK_BYTES, "bytes in a page index");
    int bufferOffset = buffer.loadRange(offset, size, buffers.end());
    try {
      Map<Integer, Long> parsedCounts =
          BoundedThriftReader.parseWithNanCounts(index, buffer.getBytes(), bufferOffset, size);
      nanCounts = index instanceof ColumnIndex ? parsedCounts : nanCounts;
      return true;
    } catch (TException e) {
      statisticsValidator
          .context()
          .addFinding(
              Code.FOOTER_CORRUPT,
              statisticsValidator.leaf().path(),
              "the page index at offset " + offset + " (" + size + " bytes) cannot be parsed");
      return false;
    }
  }

  /**
   * Validates the location of a data page, and returns its bounds from the column index.
   *
   * @param firstRowIndex the page's first row, relative to its row group
   */
  LiteralRange startPage(Page page, long firstRowIndex) {
    isPageIndexed = false;
    if (pageLocations == null) {
      return LiteralRange.NONE;
    }
    PageLocation location =
        nextPageIndex < pageLocations.size() ? pageLocations.get(nextPageIndex) : null;
    if (location == null
        || location.offset != page.start()
        || location.compressed_page_size != page.getEnd() - page.start()) {
      if (page.getSlotCount() > 0) {
        reportMismatch(
            "entry "
                + nextPageIndex
                + " of the offset index does not match the page at offset "
                + page.start()
                + " ("
                + (page.getEnd() - page.start())
                + " bytes)");
        pageLocations = null;
      }
      return LiteralRange.NONE;
    }
    if (location.first_row_index != firstRowIndex) {
      reportMismatch(
          "page "
              + nextPageIndex
              + " starts at row "
              + firstRowIndex
              + " of its row group, but the offset index declares first_row_index "
              + location.first_row_index);
    }
    isPageIndexed = true;
    int pageOrdinal = nextPageIndex++;
    if (columnIndex == null || columnIndex.null_pages.get(pageOrdinal)) {
      return LiteralRange.NONE;
    }
    LiteralRange range =
        statisticsValidator.parseBounds(
            columnIndex.min_values.get(pageOrdinal), columnIndex.max_values.get(pageOrdinal));
    validateBoundaryOrder(columnIndex.boundary_order, range);
    lastBounds = range;
    return range;
  }

  /** Readers use binary search on pages whose boundary_order is ASCENDING or DESCENDING. */
  private void validateBoundaryOrder(BoundaryOrder order, LiteralRange range) {
    LiteralRange low = order == BoundaryOrder.ASCENDING ? lastBounds : range;
    LiteralRange high = order == BoundaryOrder.ASCENDING ? range : lastBounds;
    if (order != BoundaryOrder.UNORDERED
        && (isGreater(low.min(), high.min()) || isGreater(low.max(), high.max()))) {
      reportMismatch(
          "the bounds of page "
              + (nextPageIndex - 1)
              + " violate the column index's boundary_order "
              + order);
    }
  }

  private static boolean isGreater(@Nullable Literal left, @Nullable Literal right) {
    return left != null && right != null && left.isGreaterThan(right);
  }

  /**
   * Reports an indexed page that starts inside a row. Readers that seek to it assume a row start.
   */
  void reportSplitRow() {
    if (isPageIndexed) {
      reportMismatch(
          "page " + (nextPageIndex - 1) + " is in the offset index, but starts inside a row");
    }
  }

  void endPage(int slotCount, int valueCount, long nanCount) {
    if (!isPageIndexed || columnIndex == null) {
      return;
    }
    int pageOrdinal = nextPageIndex - 1;
    if (columnIndex.null_pages.get(pageOrdinal) && valueCount > 0) {
      reportMismatch(
          "page "
              + pageOrdinal
              + " contains "
              + valueCount
              + " non-null values, but the column index declares it in null_pages");
    } else if (columnIndex.isSetNull_counts()) {
      statisticsValidator.validatePageNullCount(
          columnIndex.null_counts.get(pageOrdinal), slotCount - valueCount, slotCount);
    }
    Long declaredNanCount = nanCounts.get(pageOrdinal);
    if (declaredNanCount != null && valueCount > 0) {
      statisticsValidator.validateNanCount(
          "page " + pageOrdinal + " in the column index",
          declaredNanCount,
          lastBounds,
          nanCount,
          valueCount);
    }
  }

  /**
   * Ends a fully decoded chunk. The offset index may list only empty pages after the last value.
   */
  void endChunk(long rowCount) {
    if (pageLocations != null
        && nextPageIndex < pageLocations.size()
        && pageLocations.get(nextPageIndex).first_row_index < rowCount) {
      reportMismatch(
          "the column chunk has "
              + nextPageIndex
              + " data pages, but the offset index has "
              + pageLocations.size()
              + " entries");
    }
  }

  private void reportMismatch(String message) {
    statisticsValidator
        .context()
        .addFinding(Code.STATISTICS_MISMATCH, statisticsValidator.leaf().path(), message);
  }
}
