package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.parquet.ParquetSchema.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;

/** Decodes the column chunks of a row group, and runs the validations that span several columns. */
final class RowGroupValidator implements AutoCloseable {
  private final FileAuditContext context;
  private final List<LeafColumn> leaves;
  private final ParquetReadBuffers buffers;
  private final List<SiblingLevelValidator> siblingLevelValidators;
  private final List<ColumnChunkValidator> chunkValidators = new ArrayList<>();
  private final List<ParquetVariant> variants;

  /** The leaf indices in decoding order, which is file order unless there are variants. */
  private final List<Integer> decodingOrder;

  RowGroupValidator(
      FileAuditContext context, ParquetFooter footer, List<Field> fields, List<LeafColumn> leaves) {
    this.context = context;
    this.leaves = leaves;
    this.buffers = new ParquetReadBuffers(context, footer);
    this.siblingLevelValidators = SiblingLevelValidator.createValidators(leaves);
    for (int i = 0; i < leaves.size(); i++) {
      chunkValidators.add(
          new ColumnChunkValidator(
              context, footer, leaves.get(i), siblingLevelValidators.get(i), buffers));
    }
    this.variants = ParquetVariant.findVariants(context, fields, leaves);
    int[] stages = new int[leaves.size()];
    variants.forEach(variant -> variant.assignStages(stages));
    this.decodingOrder =
        IntStream.range(0, leaves.size())
            .boxed()
            .sorted(Comparator.comparingInt(leafIndex -> stages[leafIndex]))
            .toList();
  }

  /**
   * Returns the null count of each leaf, or {@link ParquetStatisticsValidator#UNKNOWN_COUNT}.
   *
   * @param endOffset the file offset at which the row group's pages end
   */
  long[] validateRowGroup(RowGroup rowGroup, long firstRow, long endOffset) throws IOException {
    buffers.pageReader.setReadAheadLimit(endOffset);
    siblingLevelValidators.forEach(SiblingLevelValidator::startChunk);
    SortOrderValidator sortOrderValidator = new SortOrderValidator(context, leaves, rowGroup);
    List<List<SlotVisitor>> visitorsByLeaf = new ArrayList<>();
    for (int i = 0; i < leaves.size(); i++) {
      visitorsByLeaf.add(new ArrayList<>());
      SlotVisitor sortKey = sortOrderValidator.getVisitor(i);
      if (sortKey != null) {
        visitorsByLeaf.get(i).add(sortKey);
      }
    }
    variants.forEach(variant -> variant.addVisitors(visitorsByLeaf));
    long[] nullCounts = new long[leaves.size()];
    for (int leafIndex : decodingOrder) {
      ColumnChunk chunk = rowGroup.columns.get(leafIndex);
      if (!ParquetFooter.isReadable(chunk)) {
        nullCounts[leafIndex] = ParquetStatisticsValidator.UNKNOWN_COUNT;
      } else if (chunk.meta_data.num_values > 0) {
        nullCounts[leafIndex] =
            chunkValidators
                .get(leafIndex)
                .validateChunk(chunk, firstRow, rowGroup.num_rows, visitorsByLeaf.get(leafIndex));
      }
    }
    sortOrderValidator.endRowGroup(firstRow);
    for (int i = 0; i < leaves.size(); i++) {
      if (siblingLevelValidators.get(i).differsFromPrevious()) {
        context.addFinding(
            Code.PAGE_CORRUPT,
            leaves.get(i).path(),
            "row group at row "
                + firstRow
                + ": the levels encode different nulls or list lengths than those of "
                + leaves.get(i - 1).path());
      }
    }
    return nullCounts;
  }

  long getDirectNullCount(int leafIndex) {
    return chunkValidators.get(leafIndex).getDirectNullCount();
  }

  @Override
  public void close() {
    buffers.close();
  }
}
