package io.arrowproof.formats.avro;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.KeyHashes;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.values.DuplicateKeyValidator;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.internal.values.VariantColumnValidator;
import io.arrowproof.formats.internal.values.WriterCalendar;
import io.arrowproof.formats.schema.SchemaField;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the values of one column from a block, and passes them to its validators. A recursive
 * record shares its ancestor's field decoders, so its findings have the ancestor's path.
 */
final class AvroColumnDecoder {
  private final SchemaField column;
  private final Schema declaredSchema;
  private final Schema schema;
  private final Schema.Type type;
  private final List<AvroColumnDecoder> children;
  private final List<byte[]> symbols;
  private final int fixedSize;

  /** The number of union branches; -1 if the type is not a union. */
  private final int branchCount;

  private final int nullBranchIndex;
  private @Nullable ValueBatcher batcher;
  private @Nullable DuplicateKeyValidator duplicateKeyValidator;
  private @Nullable InvalidRowCounter invalidSymbolCounter;
  private @Nullable VariantColumnValidator variantValidator;
  private boolean needsDigests;

  /** The block offset of the last binary value. */
  private int lastBytesOffset;

  /**
   * Creates a decoder. {@link #bindValidators} must be called before decoding.
   *
   * @param schema the only non-null branch of {@code declaredSchema}, or else {@code
   *     declaredSchema}
   */
  AvroColumnDecoder(
      SchemaField column, Schema declaredSchema, Schema schema, List<AvroColumnDecoder> children) {
    this.column = column;
    this.declaredSchema = declaredSchema;
    this.schema = schema;
    this.type = schema.getType();
    this.children = children;
    this.symbols =
        type == Schema.Type.ENUM
            ? schema.getEnumSymbols().stream().map(symbol -> symbol.getBytes(UTF_8)).toList()
            : List.of();
    this.fixedSize = type == Schema.Type.FIXED ? schema.getFixedSize() : 0;
    this.branchCount = declaredSchema.isUnion() ? declaredSchema.getTypes().size() : -1;
    this.nullBranchIndex =
        declaredSchema.isUnion()
            ? declaredSchema.getTypes().stream()
                .map(Schema::getType)
                .toList()
                .indexOf(Schema.Type.NULL)
            : -1;
  }

  SchemaField getColumn() {
    return column;
  }

  List<AvroColumnDecoder> getChildren() {
    return children;
  }

  /** Creates the validators. The schema must already be set on {@code context}. */
  void bindValidators(
      FileAuditContext context,
      Map<String, String> fileMetadata,
      ColumnPath path,
      NestingContext nesting) {
    Kind kind = column.type().kind();
    if (context.getTable().isReadByIceberg()) {
      AvroIcebergCompatibility.validateColumn(context, column, path, declaredSchema, schema);
    }
    batcher =
        new ValueBatcher(
            context, column, path, nesting, WriterCalendar.of(fileMetadata, column.type()));
    variantValidator = VariantColumnValidator.ofUnshredded(context, column, path);
    invalidSymbolCounter = context.createRowCounter(Code.DICTIONARY_INDEX, path);
    duplicateKeyValidator =
        kind == Kind.MAP ? DuplicateKeyValidator.of(context, path.child("key")) : null;
    for (int i = 0; i < column.children().size(); i++) {
      AvroColumnDecoder child = children.get(i);
      child.needsDigests = needsDigests || (duplicateKeyValidator != null && i == 0);
      child.bindValidators(
          context, fileMetadata, path.child(child.column.name()), nesting.getChildContext(kind, i));
    }
  }

  void flushBatches() {
    forEachBatcher(ValueBatcher::flushBatch);
  }

  void finishFile(long rowCount) {
    forEachBatcher(columnBatcher -> columnBatcher.finishFile(rowCount));
  }

  private void forEachBatcher(Consumer<ValueBatcher> action) {
    action.accept(getBatcher());
    children.subList(0, column.children().size()).forEach(child -> child.forEachBatcher(action));
  }

  private ValueBatcher getBatcher() {
    return Objects.requireNonNull(batcher);
  }

  /** Decodes a record or a collection entry, and counts it if it is encoded in zero bytes. */
  long readEntry(BlockCursor block, long rowIndex, int depth) {
    int initialRemainingBytes = block.getRemainingByteCount();
    long digest = readValue(block, rowIndex, depth);
    if (block.getRemainingByteCount() == initialRemainingBytes) {
      block.addZeroByteValues(type == Schema.Type.RECORD ? countColumns() : 1);
    }
    return digest;
  }

  private int countColumns() {
    return 1
        + children.subList(0, column.children().size()).stream()
            .mapToInt(AvroColumnDecoder::countColumns)
            .sum();
  }

  /** Decodes and validates one value, and returns its digest if it is part of a map key. */
  private long readValue(BlockCursor block, long rowIndex, int depth) {
    int branchIndex = branchCount < 0 ? 0 : readBranchIndex(block);
    if (branchIndex == nullBranchIndex || type == Schema.Type.NULL) {
      getBatcher().addNull(rowIndex);
      return KeyHashes.NULL_HASH;
    }
    return switch (type) {
      case BOOLEAN -> addBoolean(block.readByte(), rowIndex);
      // An int is decoded as a long, so that overflow is detected and not truncated.
      case INT, LONG -> addInteger(block.readZigZag(), rowIndex);
      case FLOAT -> addDouble(Float.intBitsToFloat(block.readInt()), rowIndex);
      case DOUBLE -> addDouble(Double.longBitsToDouble(block.readLong()), rowIndex);
      case STRING, BYTES -> readBytes(block, block.readZigZag(), rowIndex);
      case FIXED -> readBytes(block, fixedSize, rowIndex);
      case ENUM -> addEnumSymbol(block.readZigZag(), rowIndex);
      default ->
          readNestedValue(
              block,
              branchIndex,
              rowIndex,
              FileLimits.checkLimit(depth + 1L, FileLimits.MAX_DEPTH, "levels of nesting"));
    };
  }

  private int readBranchIndex(BlockCursor block) {
    long branchIndex = block.readZigZag();
    if (branchIndex < 0 || branchIndex >= branchCount) {
      throw createPageError(
          "union index " + branchIndex + " is out of range for " + branchCount + " branches");
    }
    return (int) branchIndex;
  }

  private long addBoolean(int value, long rowIndex) {
    if (value > 1) {
      throw createPageError("a boolean is encoded as a byte other than 0 or 1");
    }
    return addInteger(value, rowIndex);
  }

  private long addInteger(long value, long rowIndex) {
    getBatcher().addValue(rowIndex, value);
    return value;
  }

  private long addDouble(double value, long rowIndex) {
    getBatcher().addValue(rowIndex, value);
    return KeyHashes.of(value);
  }

  private long readBytes(BlockCursor block, long length, long rowIndex) {
    int offset = block.consumeBytes(length);
    lastBytesOffset = offset;
    getBatcher().addValue(rowIndex, block.getBytes(), offset, (int) length);
    return needsDigests ? KeyHashes.of(block.getBytes(), offset, (int) length) : 0;
  }

  private long addEnumSymbol(long symbolIndex, long rowIndex) {
    if (symbolIndex >= 0 && symbolIndex < symbols.size()) {
      byte[] symbol = symbols.get((int) symbolIndex);
      getBatcher().addValue(rowIndex, symbol, 0, symbol.length);
    } else {
      Objects.requireNonNull(invalidSymbolCounter)
          .addRow(
              rowIndex,
              "enum index " + symbolIndex + " is out of range for " + symbols.size() + " symbols");
    }
    return symbolIndex;
  }

  private long readVariant(
      VariantColumnValidator validator, BlockCursor block, long rowIndex, int depth) {
    ByteBuffer metadata = null;
    ByteBuffer value = null;
    long digest = 0;
    for (AvroColumnDecoder child : children) {
      child.lastBytesOffset = -1;
      digest = KeyHashes.combineHashes(digest, child.readValue(block, rowIndex, depth));
      int offset = child.lastBytesOffset;
      ByteBuffer bytes =
          offset < 0
              ? null
              : ByteBuffer.wrap(block.getBytes(), offset, block.getPosition() - offset);
      if (child.column.name().equals(VariantColumnValidator.METADATA_FIELD_NAME)) {
        metadata = bytes;
      } else {
        value = bytes;
      }
    }
    validator.validateVariant(rowIndex, metadata, value);
    return digest;
  }

  private long readNestedValue(BlockCursor block, int branchIndex, long rowIndex, int depth) {
    long digest = 0;
    if (type == Schema.Type.UNION) {
      int memberIndex =
          nullBranchIndex >= 0 && branchIndex > nullBranchIndex ? branchIndex - 1 : branchIndex;
      return KeyHashes.combineHashes(
          memberIndex, children.get(memberIndex).readValue(block, rowIndex, depth));
    } else if (variantValidator != null) {
      return readVariant(variantValidator, block, rowIndex, depth);
    } else if (type == Schema.Type.RECORD) {
      for (int i = 0; i < children.size(); i++) {
        long fieldDigest = children.get(i).readValue(block, rowIndex, depth);
        digest = needsDigests ? KeyHashes.combineHashes(digest, fieldDigest) : 0;
      }
      return digest;
    }
    // In a recursive type the values can contain this map again, so they use a nested validator.
    DuplicateKeyValidator activeKeyValidator = duplicateKeyValidator;
    duplicateKeyValidator =
        activeKeyValidator == null ? null : activeKeyValidator.getNestedValidator();
    if (activeKeyValidator != null) {
      activeKeyValidator.startMap();
    }
    try {
      for (long entryCount = block.readZigZag(); entryCount != 0; entryCount = block.readZigZag()) {
        // A negative count is followed by a size in bytes, which readers use to skip the entries.
        long declaredByteCount = entryCount < 0 ? block.readZigZag() : 0;
        int start = block.getPosition();
        for (long remainingEntryCount = entryCount;
            remainingEntryCount != 0;
            remainingEntryCount -= Long.signum(entryCount)) {
          long keyDigest = children.get(0).readEntry(block, rowIndex, depth);
          digest = KeyHashes.combineHashes(digest, keyDigest);
          if (children.size() == 2) {
            digest =
                KeyHashes.combineHashes(digest, children.get(1).readValue(block, rowIndex, depth));
          }
          if (activeKeyValidator != null) {
            activeKeyValidator.addKey(rowIndex, keyDigest);
          }
        }
        if (entryCount < 0 && declaredByteCount != block.getPosition() - start) {
          throw createPageError(
              "an array or map block has "
                  + (block.getPosition() - start)
                  + " bytes, but declares "
                  + declaredByteCount);
        }
      }
    } finally {
      duplicateKeyValidator = activeKeyValidator;
    }
    return digest;
  }
}
