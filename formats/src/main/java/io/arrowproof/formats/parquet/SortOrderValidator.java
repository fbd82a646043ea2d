package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.Finding;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.FormatErrors;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SortingColumn;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the {@code sorting_columns} of one row group, on which readers skip a sort. Columns are
 * decoded one at a time, so each key stores bitmaps of its rows, which are combined at the end.
 */
final class SortOrderValidator {
  private static final int MAX_ROW_COUNT = 1 << 28;

  private final FileAuditContext context;
  private final List<LeafColumn> leaves;
  private final Map<Integer, SortKey> keysByColumn = new LinkedHashMap<>();

  SortOrderValidator(FileAuditContext context, List<LeafColumn> leaves, RowGroup rowGroup) {
    this.context = context;
    this.leaves = leaves;
    for (SortingColumn order : getSortingColumns(rowGroup)) {
      LeafColumn leaf = leaves.get(order.column_idx);
      // Without a defined order for this key, ties are unknown, so later keys are not verifiable.
      if (!leaf.isFlat()
          || !(leaf.type().isOrdered() || leaf.type().physicalType() == Type.INT96)) {
        return;
      }
      if (rowGroup.num_rows > MAX_ROW_COUNT) {
        context.addFinding(
            Code.LIMIT_EXCEEDED,
            leaf.path(),
            "a row group with sorting_columns has "
                + rowGroup.num_rows
                + " rows, more than the limit of "
                + MAX_ROW_COUNT);
        return;
      }
      keysByColumn.putIfAbsent(
          order.column_idx, new SortKey(order, leaf.type().getRepresentation()));
      // These types are truncated to microseconds, so their ties are unknown too.
      if (leaf.type().physicalType() == Type.INT96 || leaf.type().isWideTimestamp()) {
        return;
      }
    }
  }

  /** Verifies that each sorting column exists. */
  static void validateColumnIndices(RowGroup rowGroup) {
    for (SortingColumn order : getSortingColumns(rowGroup)) {
      if (order.column_idx < 0 || order.column_idx >= rowGroup.columns.size()) {
        throw FormatErrors.createFooterError(
            "sorting_columns has column_idx "
                + order.column_idx
                + ", but the row group has "
                + rowGroup.columns.size()
                + " columns");
      }
    }
  }

  private static List<SortingColumn> getSortingColumns(RowGroup rowGroup) {
    return rowGroup.isSetSorting_columns() ? rowGroup.sorting_columns : List.of();
  }

  @Nullable SlotVisitor getVisitor(int columnIndex) {
    return keysByColumn.get(columnIndex);
  }

  /** Reports the rows that are out of order in a key and tied in all preceding keys. */
  void endRowGroup(long firstRow) {
    BitSet orderedRows = new BitSet();
    for (SortKey key : keysByColumn.values()) {
      if (!key.isComplete()) {
        return;
      }
      BitSet invalidRows = key.invertedRows;
      invalidRows.andNot(orderedRows);
      key.nanStartRows.andNot(orderedRows);
      key.nanEndRows.andNot(orderedRows);
      // NaN is consistently first or last only if one of the two sets is empty.
      invalidRows.or(
          key.nanStartRows.cardinality() < key.nanEndRows.cardinality()
              ? key.nanStartRows
              : key.nanEndRows);
      if (!invalidRows.isEmpty()) {
        SortingColumn order = key.getOrder();
        String message =
            "the row group at row "
                + firstRow
                + " declares sorting_columns with descending="
                + order.descending
                + " and nulls_first="
                + order.nulls_first
                + ", but a row sorts before its predecessor";
        context.addFinding(
            new Finding(
                Code.STATISTICS_MISMATCH,
                leaves.get(order.column_idx).path(),
                firstRow + invalidRows.nextSetBit(0),
                (long) invalidRows.cardinality(),
                message));
      }
      orderedRows.or(key.changedRows);
    }
  }
}
