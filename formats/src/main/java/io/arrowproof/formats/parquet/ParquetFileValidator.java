package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Level;
import io.arrowproof.formats.internal.audit.AuditScope;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.FormatValidator;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.parquet.ParquetSchema.Field;
import io.arrowproof.formats.schema.Literal;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** Validates a Parquet file's footer and, from level {@code full}, its pages. */
public final class ParquetFileValidator implements FormatValidator {
  @Override
  public void validateFile(FileAuditContext context) throws IOException {
    ParquetFooter footer = ParquetFooter.readFooter(context);
    FileMetaData metadata = footer.metadata();
    context.setWriter(metadata.created_by);
    List<Field> fields =
        ParquetSchema.parseFields(
            metadata.schema, SparkVariantColumns.findPaths(footer.keyValueMetadata()));
    context.setSchema(ParquetSchema.getColumns(fields));
    List<LeafColumn> leaves = LeafColumn.collectLeaves(context, fields);
    footer.validateChunks(context, leaves);
    context.setRowCount(metadata.num_rows);
    footer.findFirstMidpoint().ifPresent(context::setFirstBlockOffset);
    if (context.getTable().isReadByIceberg()) {
      ParquetIcebergCompatibility.validateColumns(context, metadata.row_groups, fields);
    }
    if (!context.getTable().columns().isEmpty()) {
      leaves.forEach(leaf -> validateAnnotation(context, leaf));
    }
    if (context.includesLevel(Level.DEFAULT)) {
      validateRowCounts(context, metadata, leaves);
    }
    if (context.includesLevel(Level.FULL)) {
      readPages(context, footer, fields, leaves);
    } else if (context.includesLevel(Level.DEFAULT) && context.getScope().rangeStart() == 0) {
      for (int i = 0; i < leaves.size(); i++) {
        validateStatistics(context, metadata, leaves.get(i), i);
      }
    }
  }

  /** A non-standard annotation is valid Parquet, but parquet-java rejects the entire schema. */
  private static void validateAnnotation(FileAuditContext context, LeafColumn leaf) {
    if (leaf.type().annotation() != LeafType.Annotation.STANDARD) {
      context.addFinding(
          Code.SCHEMA_MISMATCH,
          leaf.path(),
          "Spark cannot read a file in which this logical type annotates "
              + leaf.type().physicalType());
    }
  }

  private static void validateRowCounts(
      FileAuditContext context, FileMetaData metadata, List<LeafColumn> leaves) {
    long totalRowCount = 0;
    for (RowGroup rowGroup : metadata.row_groups) {
      long rowCount = rowGroup.num_rows;
      totalRowCount += rowCount;
      for (int i = 0; i < leaves.size(); i++) {
        ColumnMetaData chunk = rowGroup.columns.get(i).meta_data;
        boolean requiresExactCount = leaves.get(i).isFlat() || rowCount == 0;
        if (chunk != null
            && (requiresExactCount ? chunk.num_values != rowCount : chunk.num_values < rowCount)) {
          context.addFinding(
              Code.ROW_COUNT_MISMATCH,
              leaves.get(i).path(),
              "a column chunk declares num_values "
                  + chunk.num_values
                  + ", but its row group declares num_rows "
                  + rowCount);
        }
      }
    }
    if (totalRowCount != metadata.num_rows) {
      context.addFinding(
          Code.ROW_COUNT_MISMATCH,
          null,
          "the row groups declare "
              + totalRowCount
              + " rows, but the footer declares num_rows "
              + metadata.num_rows);
    }
  }

  /**
   * Validates statistics without reading pages. From {@code full} the values are compared instead.
   */
  private static void validateStatistics(
      FileAuditContext context, FileMetaData metadata, LeafColumn leaf, int columnIndex) {
    ParquetStatisticsValidator statisticsValidator =
        new ParquetStatisticsValidator(context, leaf, metadata.created_by);
    ColumnValueValidator manifestValidator =
        new ColumnValueValidator(
            context, leaf.column(), leaf.path(), leaf.type().getRepresentation());
    for (RowGroup rowGroup : metadata.row_groups) {
      ColumnMetaData chunk = rowGroup.columns.get(columnIndex).meta_data;
      if (chunk == null
          || chunk.num_values == 0
          || ParquetStatisticsValidator.getNullCount(chunk) == chunk.num_values) {
        continue;
      }
      LiteralRange bounds = statisticsValidator.parseBounds(chunk);
      Literal min = bounds.min();
      Literal max = bounds.max();
      // Some writers store their initial min and max on a chunk that contains only NaN.
      if (min == null
          || max == null
          || min.isGreaterThan(Literal.of(Math.nextDown(Float.MAX_VALUE)))) {
        continue;
      }
      if (min.isGreaterThan(max)) {
        context.addFinding(
            Code.STATISTICS_MISMATCH,
            leaf.path(),
            "column chunk at offset "
                + ParquetFooter.getStartOffset(chunk)
                + ": min_value is greater than max_value");
      } else {
        manifestValidator.validateStatistics(min, max);
      }
    }
    long nullCount = getDeclaredNullCount(metadata, columnIndex);
    if (leaf.isFlat() && leaf.node().definitionLevel == 1 && !leaf.column().required()) {
      leaf.nullValidator().addDeclaredNulls(nullCount);
    } else if (leaf.node().definitionLevel == 0 && nullCount > 0) {
      statisticsValidator.reportDroppedNulls(nullCount);
    }
    validateManifestNullCount(leaf, nullCount, 0);
  }

  private static long getDeclaredNullCount(FileMetaData metadata, int columnIndex) {
    long totalNullCount = 0;
    for (RowGroup rowGroup : metadata.row_groups) {
      ColumnMetaData chunk = rowGroup.columns.get(columnIndex).meta_data;
      totalNullCount =
          addNullCounts(
              totalNullCount,
              chunk == null
                  ? ParquetStatisticsValidator.UNKNOWN_COUNT
                  : ParquetStatisticsValidator.getNullCount(chunk));
    }
    return totalNullCount;
  }

  private static long addNullCounts(long leftCount, long rightCount) {
    return leftCount == ParquetStatisticsValidator.UNKNOWN_COUNT
            || rightCount == ParquetStatisticsValidator.UNKNOWN_COUNT
        ? ParquetStatisticsValidator.UNKNOWN_COUNT
        : leftCount + rightCount;
  }

  /** {@code minDirectNullCount} is a lower bound on the nulls whose parent is not null. */
  private static void validateManifestNullCount(
      LeafColumn leaf, long nullCount, long minDirectNullCount) {
    if (nullCount != ParquetStatisticsValidator.UNKNOWN_COUNT) {
      leaf.nullValidator()
          .validateNullCount(
              leaf.hasNullableAncestor() ? minDirectNullCount : nullCount, nullCount);
    }
  }

  private static void readPages(
      FileAuditContext context, ParquetFooter footer, List<Field> fields, List<LeafColumn> leaves)
      throws IOException {
    FileMetaData metadata = footer.metadata();
    // A split decodes only some row groups, so it uses the footer's null counts, which each split
    // verifies.
    boolean isSplittable =
        IntStream.range(0, leaves.size())
            .noneMatch(i ->
                leaves.get(i).nullValidator().hasManifestCount()
                    && getDeclaredNullCount(metadata, i)
                        == ParquetStatisticsValidator.UNKNOWN_COUNT);
    long[] nullCounts = new long[leaves.size()];
    try (RowGroupValidator validator = new RowGroupValidator(context, footer, fields, leaves)) {
      long firstRow = 0;
      for (RowGroup rowGroup : metadata.row_groups) {
        ByteRange byteRange = ByteRange.of(rowGroup);
        AuditScope scope = context.getScope();
        long splitOffset = isSplittable ? byteRange.getMidpoint() : 0;
        if (splitOffset >= scope.rangeStart() && splitOffset < scope.rangeEnd()) {
          long[] chunkNullCounts = validator.validateRowGroup(rowGroup, firstRow, byteRange.end());
          Arrays.setAll(nullCounts, i -> addNullCounts(nullCounts[i], chunkNullCounts[i]));
        } else {
          Arrays.fill(nullCounts, ParquetStatisticsValidator.UNKNOWN_COUNT);
        }
        firstRow += rowGroup.num_rows;
      }
      for (int i = 0; i < leaves.size(); i++) {
        long nullCount =
            nullCounts[i] == ParquetStatisticsValidator.UNKNOWN_COUNT
                ? getDeclaredNullCount(metadata, i)
                : nullCounts[i];
        validateManifestNullCount(leaves.get(i), nullCount, validator.getDirectNullCount(i));
      }
    }
  }

  /** The byte range of a row group's readable pages. */
  private record ByteRange(long start, long end) {
    static ByteRange of(RowGroup rowGroup) {
      long start = Long.MAX_VALUE;
      long end = 0;
      for (ColumnChunk chunk : rowGroup.columns) {
        if (ParquetFooter.isReadable(chunk) && chunk.meta_data.num_values > 0) {
          long chunkStart = ParquetFooter.getStartOffset(chunk.meta_data);
          start = Math.min(start, chunkStart);
          end = Math.max(end, chunkStart + chunk.meta_data.total_compressed_size);
        }
      }
      return new ByteRange(Math.min(start, end), end);
    }

    long getMidpoint() {
      return (start + end) / 2;
    }
  }
}
