package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.format.SortingColumn;

/** Compares each row of one {@code sorting_columns} entry with the previous row. */
final class SortKey implements SlotVisitor {
  private final SortingColumn order;
  private final ValueRepresentation representation;

  /** The rows whose value differs from the previous row's. */
  final BitSet changedRows = new BitSet();

  /** The rows whose value sorts before the previous row's. */
  final BitSet invertedRows = new BitSet();

  /** The rows that are NaN after a number. Writers sort NaN either first or last. */
  final BitSet nanStartRows = new BitSet();

  /** The rows that are a number after NaN. */
  final BitSet nanEndRows = new BitSet();

  private int rowIndex;
  private boolean isComplete;
  private boolean isPreviousNull;
  private long previousLong;
  private double previousDouble;
  private byte[] previousBytes = {};
  private int previousLength;
  private BigInteger previousBigInteger = BigInteger.ZERO;

  SortKey(SortingColumn order, ValueRepresentation representation) {
    this.order = order;
    this.representation = representation;
  }

  SortingColumn getOrder() {
    return order;
  }

  boolean isComplete() {
    return isComplete;
  }

  @Override
  public void visitSlot(LevelDecoder levels, int slot, ValueBatch values, int valueIndex) {
    boolean isNull = valueIndex == NO_VALUE;
    boolean followsValue = rowIndex > 0 && !isPreviousNull;
    if (rowIndex > 0 && isNull != isPreviousNull) {
      recordChange(isNull == order.nulls_first);
    }
    int comparison = isNull ? 0 : replacePreviousValue(values, valueIndex, followsValue);
    if (followsValue && comparison != 0) {
      recordChange(comparison > 0 == order.descending);
    }
    isPreviousNull = isNull;
    rowIndex++;
  }

  @Override
  public void endChunk() {
    isComplete = true;
  }

  private void recordChange(boolean isInverted) {
    changedRows.set(rowIndex);
    if (isInverted) {
      invertedRows.set(rowIndex);
    }
  }

  /** Stores a value as the previous one, and returns its comparison with the one it replaces. */
  private int replacePreviousValue(ValueBatch values, int index, boolean followsValue) {
    int comparison = 0;
    switch (representation) {
      case LONG, UNSIGNED_LONG -> {
        long value =
            values.longs[index] ^ (representation == ValueRepresentation.LONG ? 0 : Long.MIN_VALUE);
        comparison = Long.compare(value, previousLong);
        previousLong = value;
      }
      case DOUBLE -> {
        comparison = followsValue ? compareDouble(values.doubles[index]) : 0;
        previousDouble = values.doubles[index];
      }
      case BIG_INTEGER -> {
        BigInteger value = values.getBigInteger(index);
        comparison = value.compareTo(previousBigInteger);
        previousBigInteger = value;
      }
      case BYTES -> {
        comparison =
            Arrays.compareUnsigned(
                values.bytes,
                values.starts[index],
                values.getEndOffset(index),
                previousBytes,
                0,
                previousLength);
        previousLength = values.lengths[index];
        previousBytes = ByteArrays.ensureCapacity(previousBytes, previousLength);
        System.arraycopy(values.bytes, values.starts[index], previousBytes, 0, previousLength);
      }
    }
    return comparison;
  }

  /** Accepts both numeric order and IEEE 754 total order, which separates -0.0 from 0.0. */
  private int compareDouble(double value) {
    if (Double.isNaN(value) != Double.isNaN(previousDouble)) {
      (Double.isNaN(value) ? nanStartRows : nanEndRows).set(rowIndex);
    }
    if (Double.compare(value, previousDouble) != 0) {
      changedRows.set(rowIndex);
    }
    return value > previousDouble ? 1 : value < previousDouble ? -1 : 0;
  }
}
