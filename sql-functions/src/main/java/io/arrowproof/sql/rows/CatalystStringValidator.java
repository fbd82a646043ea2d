package io.arrowproof.sql.rows;

import static io.arrowproof.engine.checks.StringConstraint.VALID_UTF8;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.StringConstraint;
import io.arrowproof.engine.checks.Utf8;
import io.arrowproof.engine.internal.kernel.Memory;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Validates strings of any collation or length limit. O(bytes), without copying. */
final class CatalystStringValidator extends CatalystValueValidator {
  private final ColumnPath path;
  private final boolean checksUtf8;

  /** The constraints other than UTF-8, which has a faster test that does not locate the error. */
  private final StringConstraint[] contentConstraints;

  CatalystStringValidator(ColumnPath path, List<StringConstraint> constraints) {
    this.path = path;
    this.checksUtf8 = constraints.contains(VALID_UTF8);
    this.contentConstraints =
        constraints.stream()
            .filter(constraint -> constraint != VALID_UTF8)
            .toArray(StringConstraint[]::new);
  }

  @Override
  public boolean testValue(Object value, @Nullable RowFindingCollector collector) {
    UTF8String text = (UTF8String) value;
    return testBytes(text.getBaseObject(), text.getBaseOffset(), text.numBytes(), collector);
  }

  @Override
  boolean testValueAt(
      SpecializedGetters container, int ordinal, @Nullable RowFindingCollector collector) {
    if (container instanceof UnsafeRow row) {
      return testPackedString(
          row.getBaseObject(), row.getBaseOffset(), row.getLong(ordinal), collector);
    }
    if (container instanceof UnsafeArrayData array) {
      return testPackedString(
          array.getBaseObject(), array.getBaseOffset(), array.getLong(ordinal), collector);
    }
    return testValue(container.getUTF8String(ordinal), collector);
  }

  @Override
  boolean isAllValid(ColumnVector vector, int startRow, int endRow) {
    if (!(vector instanceof WritableColumnVector stringVector)) {
      return super.isAllValid(vector, startRow, endRow);
    }
    return stringVector.hasDictionary()
        ? hasValidDictionaryEntries(stringVector, startRow, endRow)
        : hasValidContiguousBytes(stringVector, startRow, endRow);
  }

  /** Validates each dictionary entry that rows [startRow, endRow) reference, once. */
  private boolean hasValidDictionaryEntries(
      WritableColumnVector stringVector, int startRow, int endRow) {
    WritableColumnVector dictionaryIds = stringVector.getDictionaryIds();
    BitSet checkedIds = new BitSet();
    for (int row = startRow; row < endRow; row++) {
      if (!stringVector.isNullAt(row) && !checkedIds.get(dictionaryIds.getDictId(row))) {
        checkedIds.set(dictionaryIds.getDictId(row));
        if (!testValue(stringVector.getUTF8String(row), null)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Contiguous strings are valid if their concatenation is valid and none starts with a
   * continuation byte.
   */
  private boolean hasValidContiguousBytes(
      WritableColumnVector stringVector, int startRow, int endRow) {
    int firstNonNullRow = startRow;
    while (firstNonNullRow < endRow && stringVector.isNullAt(firstNonNullRow)) {
      firstNonNullRow++;
    }
    if (firstNonNullRow == endRow) {
      return true;
    }
    WritableColumnVector bytes = stringVector.arrayData();
    int startOffset = stringVector.getArrayOffset(firstNonNullRow);
    int endOffset = startOffset;
    int continuationSignBits = 0;
    for (int row = firstNonNullRow; row < endRow; row++) {
      int length = stringVector.isNullAt(row) ? 0 : stringVector.getArrayLength(row);
      if (length > 0) {
        if (stringVector.getArrayOffset(row) != endOffset) {
          return super.isAllValid(stringVector, startRow, endRow);
        }
        continuationSignBits |= Utf8.getContinuationSign(bytes.getByte(endOffset));
        endOffset += length;
      }
    }
    ByteBuffer buffer = bytes.getByteBuffer(startOffset, endOffset - startOffset);
    long offset = Memory.BYTE_ARRAY_OFFSET + buffer.arrayOffset() + buffer.position();
    return continuationSignBits >= 0 && testBytes(buffer.array(), offset, buffer.remaining(), null);
  }

  /** Unsafe rows and arrays store a string's offset and size in the two halves of a long. */
  private boolean testPackedString(
      @Nullable Object base,
      long baseOffset,
      long offsetAndSize,
      @Nullable RowFindingCollector collector) {
    return testBytes(
        base, baseOffset + (offsetAndSize >> Integer.SIZE), (int) offsetAndSize, collector);
  }

  private boolean testBytes(
      @Nullable Object base, long offset, int length, @Nullable RowFindingCollector collector) {
    boolean valid = true;
    if (checksUtf8 && !Utf8.isValidAt(base, offset, length)) {
      valid = false;
      addFinding(VALID_UTF8, base, offset, length, collector);
    }
    for (StringConstraint constraint : contentConstraints) {
      if (constraint.findViolationAt(base, offset, length) != Utf8.NOT_FOUND) {
        valid = false;
        addFinding(constraint, base, offset, length, collector);
      }
    }
    return valid;
  }

  private void addFinding(
      StringConstraint constraint,
      @Nullable Object base,
      long offset,
      int length,
      @Nullable RowFindingCollector collector) {
    if (collector != null) {
      collector.add(
          constraint.code(),
          path,
          () -> constraint.formatMessage(constraint.findViolationAt(base, offset, length)));
    }
  }
}
