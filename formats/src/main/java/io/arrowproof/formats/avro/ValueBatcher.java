package io.arrowproof.formats.avro;

import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import io.arrowproof.formats.internal.values.WriterCalendar;
import io.arrowproof.formats.schema.SchemaField;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Collects the values of one column, decoded one at a time in row order, into batches for
 * validation. Call the {@code addValue} overload that matches {@link ValueRepresentation#of}, then
 * {@link #finishFile}.
 */
final class ValueBatcher {
  private static final int MAX_BATCH_VALUES = 256;
  private static final int MAX_BATCH_BYTES = 1 << 14;

  private final ValueRepresentation representation;
  private final ColumnValueValidator validator;
  private final NullabilityValidator nullValidator;
  private final ValueBatch values = new ValueBatch();
  private final ByteBuffer longBuffer = ByteBuffer.allocate(Long.BYTES);
  private byte[] valueBytes = {};
  private long[] rowIndices = {};
  private int usedByteCount;
  private long nullCount;
  private long valueCount;

  ValueBatcher(
      FileAuditContext context,
      SchemaField column,
      ColumnPath path,
      NestingContext nesting,
      WriterCalendar calendar) {
    this.representation = ValueRepresentation.of(column.type());
    this.validator = new ColumnValueValidator(context, column, path, representation);
    calendar.addPredicate(context, column, validator);
    this.nullValidator = new NullabilityValidator(context, column, path, nesting);
  }

  /** Validates the buffered values. */
  void flushBatch() {
    if (values.valueCount > 0) {
      validator.validateBatch(values, index -> rowIndices[index]);
      values.valueCount = 0;
      usedByteCount = 0;
    }
  }

  /** Adds a null whose parent is not null. */
  void addNull(long rowIndex) {
    nullCount++;
    nullValidator.addNull(rowIndex);
  }

  /** Adds a boolean, integer, date, time, timestamp or unscaled decimal. */
  void addValue(long rowIndex, long value) {
    if (representation == ValueRepresentation.BIG_INTEGER) {
      addValue(rowIndex, longBuffer.putLong(0, value).array(), 0, Long.BYTES);
    } else {
      int index = appendSlot(rowIndex);
      values.longs[index] = value;
    }
  }

  void addValue(long rowIndex, double value) {
    int index = appendSlot(rowIndex);
    values.doubles[index] = value;
  }

  /** Adds a string, a binary or a big-endian unscaled decimal. The bytes are copied. */
  void addValue(long rowIndex, byte[] bytes, int offset, int length) {
    if (length > MAX_BATCH_BYTES - usedByteCount) {
      flushBatch();
    }
    int index = appendSlot(rowIndex);
    // An oversized value gets a temporary buffer, so that columns do not each retain one.
    boolean isOversized = length > MAX_BATCH_BYTES;
    values.bytes =
        isOversized
            ? new byte[length + ByteArrays.PADDING]
            : ByteArrays.growPreservingContents(valueBytes, usedByteCount + length);
    System.arraycopy(bytes, offset, values.bytes, usedByteCount, length);
    values.starts[index] = usedByteCount;
    values.lengths[index] = length;
    usedByteCount += length;
    if (isOversized) {
      flushBatch();
      values.bytes = valueBytes;
    }
    valueBytes = values.bytes;
  }

  /** Ends a fully decoded file, and validates the counts against the manifest. */
  void finishFile(long fileRowCount) {
    flushBatch();
    nullValidator.validateDecodedCounts(nullCount, valueCount, fileRowCount);
  }

  private int appendSlot(long rowIndex) {
    if (values.valueCount == rowIndices.length) {
      if (rowIndices.length < MAX_BATCH_VALUES) {
        rowIndices = Arrays.copyOf(rowIndices, Math.max(4, 4 * rowIndices.length));
        values.ensureCapacity(representation, rowIndices.length);
      } else {
        flushBatch();
      }
    }
    valueCount++;
    rowIndices[values.valueCount] = rowIndex;
    return values.valueCount++;
  }
}
