package io.arrowproof.exchange;

import io.arrowproof.engine.Finding;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/**
 * A field that does not match the declared schema. It is reported only if a row has a non-null
 * value in it, because pyarrow infers an arbitrary type for an empty or all-null array.
 *
 * @param ordinals the field's ordinal at each depth; empty for the batch itself
 */
record DeclaredTypeMismatch(List<Integer> ordinals, Finding finding) {

  /** Finds the rows that Spark would misread. O(values); validate the structure first. */
  Optional<Finding> findAffectedRows(VectorSchemaRoot loadedRoot) {
    IntSummaryStatistics affectedRows =
        IntStream.range(0, loadedRoot.getRowCount())
            .filter(row ->
                ordinals.isEmpty()
                    || hasNonNullValue(loadedRoot.getVector(ordinals.get(0)), row, 1))
            .summaryStatistics();
    return affectedRows.getCount() == 0
        ? Optional.empty()
        : Optional.of(finding.withRows((long) affectedRows.getMin(), affectedRows.getCount()));
  }

  private boolean hasNonNullValue(ValueVector vector, int index, int depth) {
    if (vector.isNull(index)) {
      return false;
    }
    if (depth < ordinals.size() && vector instanceof StructVector struct) {
      return hasNonNullValue(struct.getChildByOrdinal(ordinals.get(depth)), index, depth + 1);
    }
    if (depth < ordinals.size() && vector instanceof ListVector list) {
      return IntStream.range(list.getElementStartIndex(index), list.getElementEndIndex(index))
          .anyMatch(elementIndex -> hasNonNullValue(list.getDataVector(), elementIndex, depth + 1));
    }
    return true;
  }
}
