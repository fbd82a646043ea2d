package io.arrowproof.engine.internal.ipc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import io.arrowproof.engine.internal.array.ArrowField;
import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Type;

/**
 * Verifies that every table, vector and string of Arrow's metadata is aligned and in bounds. Arrow
 * C++ and arrow-rs reject other metadata, and FlatBuffers has no verifier for Java. Each method
 * visits its table's fields in the order of Arrow's .fbs files.
 */
final class FlatBuffersVerifier {
  private static final int OFFSET_BYTES = Integer.BYTES;
  private static final int ABSENT = 0;

  private final ByteBuffer bytes;
  private final Code failureCode;

  /**
   * Tables can be referenced more than once, so a few bytes can encode an exponentially large tree.
   */
  private long remainingTableCount;

  FlatBuffersVerifier(ByteBuffer bytes, Code failureCode) {
    this.bytes = bytes;
    this.failureCode = failureCode;
    this.remainingTableCount = bytes.limit();
  }

  void verifyMessage() {
    TableCursor message = new TableCursor(resolveOffset(0)).verifyScalars(2);
    switch (message.readUnionType()) {
      case MessageHeader.Schema -> message.verifyTable(this::verifySchema);
      case MessageHeader.RecordBatch -> message.verifyTable(this::verifyRecordBatch);
      case MessageHeader.DictionaryBatch ->
          message.verifyTable(position ->
              new TableCursor(position)
                  .verifyScalars(8)
                  .verifyTable(this::verifyRecordBatch)
                  .verifyScalars(1));
      default -> message.verifyTable(position -> {});
    }
    message.verifyScalars(8).verifyTables(this::verifyKeyValue);
  }

  void verifyFooter() {
    new TableCursor(resolveOffset(0))
        .verifyScalars(2)
        .verifyTable(this::verifySchema)
        .verifyVector(24)
        .verifyVector(24)
        .verifyTables(this::verifyKeyValue);
  }

  private void verifySchema(int position) {
    new TableCursor(position)
        .verifyScalars(2)
        .verifyTables(field -> verifyField(field, 1))
        .verifyTables(this::verifyKeyValue)
        .verifyVector(8);
  }

  private void verifyField(int position, int depth) {
    ArrowField.checkDepth(depth);
    TableCursor field = new TableCursor(position).verifyString().verifyScalars(1);
    int typeId = field.readUnionType();
    field
        .verifyTable(type -> verifyType(new TableCursor(type), typeId))
        .verifyTable(this::verifyDictionaryEncoding)
        .verifyTables(child -> verifyField(child, depth + 1))
        .verifyTables(this::verifyKeyValue);
  }

  private void verifyDictionaryEncoding(int position) {
    new TableCursor(position)
        .verifyScalars(8)
        .verifyTable(indices -> verifyType(new TableCursor(indices), Type.Int))
        .verifyScalars(1, 2);
  }

  private static void verifyType(TableCursor type, int typeId) {
    switch (typeId) {
      case Type.Int -> type.verifyScalars(4, 1);
      case Type.FloatingPoint, Type.Date, Type.Interval, Type.Duration -> type.verifyScalars(2);
      case Type.Decimal -> type.verifyScalars(4, 4, 4);
      case Type.Time -> type.verifyScalars(2, 4);
      case Type.Timestamp -> type.verifyScalars(2).verifyString();
      case Type.Union -> type.verifyScalars(2).verifyVector(4);
      case Type.FixedSizeBinary, Type.FixedSizeList -> type.verifyScalars(4);
      case Type.Map -> type.verifyScalars(1);
      default -> {}
    }
  }

  private void verifyRecordBatch(int position) {
    new TableCursor(position)
        .verifyScalars(8)
        .verifyVector(16)
        .verifyVector(16)
        .verifyTable(codec -> new TableCursor(codec).verifyScalars(1, 1))
        .verifyVector(8);
  }

  private void verifyKeyValue(int position) {
    new TableCursor(position).verifyString().verifyString();
  }

  /** Iterates over the fields of one table. */
  private final class TableCursor {
    private final int start;
    private final int vtableOffset;
    private int nextVtableEntryOffset = 2 * Short.BYTES;

    TableCursor(int start) {
      if (--remainingTableCount < 0) {
        throw IpcSchemaParser.createSchemaSizeError();
      }
      this.start = start;
      this.vtableOffset = checkRange((long) start - bytes.getInt(start), Short.BYTES, Short.BYTES);
      checkCondition(bytes.getChar(vtableOffset) % Short.BYTES == 0, vtableOffset);
      checkRange(vtableOffset, bytes.getChar(vtableOffset), Short.BYTES);
    }

    TableCursor verifyScalars(int... widths) {
      for (int width : widths) {
        findNextField(width);
      }
      return this;
    }

    int readUnionType() {
      int position = findNextField(1);
      return position == ABSENT ? 0 : bytes.get(position);
    }

    TableCursor verifyTable(IntConsumer verifier) {
      int position = findNextField(OFFSET_BYTES);
      if (position != ABSENT) {
        verifier.accept(resolveOffset(position));
      }
      return this;
    }

    TableCursor verifyVector(int elementBytes) {
      return verifyTable(vectorOffset -> findVectorEnd(vectorOffset, elementBytes));
    }

    TableCursor verifyString() {
      return verifyTable(stringOffset ->
          checkCondition(
              bytes.get(checkRange(findVectorEnd(stringOffset, 1), 1, 1)) == 0, stringOffset));
    }

    TableCursor verifyTables(IntConsumer verifier) {
      return verifyTable(vectorOffset -> {
        int end = findVectorEnd(vectorOffset, OFFSET_BYTES);
        for (int elementOffset = vectorOffset + OFFSET_BYTES;
            elementOffset < end;
            elementOffset += OFFSET_BYTES) {
          verifier.accept(resolveOffset(elementOffset));
        }
      });
    }

    private int findNextField(int width) {
      int relativeOffset =
          nextVtableEntryOffset < bytes.getChar(vtableOffset)
              ? bytes.getChar(vtableOffset + nextVtableEntryOffset)
              : ABSENT;
      nextVtableEntryOffset += Short.BYTES;
      // The Java accessors read the offset as a signed short.
      checkCondition(relativeOffset <= Short.MAX_VALUE, start);
      return relativeOffset == ABSENT
          ? ABSENT
          : checkRange((long) start + relativeOffset, width, width);
    }
  }

  private int resolveOffset(int position) {
    int relativeOffset = bytes.getInt(checkRange(position, OFFSET_BYTES, OFFSET_BYTES));
    checkCondition(relativeOffset > 0, position);
    return checkRange((long) position + relativeOffset, OFFSET_BYTES, OFFSET_BYTES);
  }

  private int findVectorEnd(int vectorOffset, int elementBytes) {
    long size = OFFSET_BYTES + Integer.toUnsignedLong(bytes.getInt(vectorOffset)) * elementBytes;
    return (int) (checkRange(vectorOffset, size, OFFSET_BYTES) + size);
  }

  private int checkRange(long position, long size, int alignment) {
    checkCondition(
        position >= 0 && position + size <= bytes.limit() && position % alignment == 0, position);
    return (int) position;
  }

  private void checkCondition(boolean condition, long position) {
    if (!condition) {
      throw new InvalidDataException(
          failureCode,
          "expected FlatBuffers metadata but found an invalid offset or size for byte " + position);
    }
  }
}
