package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.formats.internal.io.ReadAheadBuffer;
import io.arrowproof.formats.internal.values.BatchPredicate;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Requires each value of a column chunk to be in its bloom filter, which readers use for pruning.
 */
record BloomFilterPredicate(LeafType type, BlockSplitBloomFilter filter) implements BatchPredicate {
  private static final int MAX_HEADER_BYTES = 256;

  /** Returns null if the chunk has no usable filter. Readers ignore a malformed one. */
  static @Nullable BloomFilterPredicate of(
      LeafColumn leaf, ColumnMetaData chunk, ReadAheadBuffer buffer, long end) throws IOException {
    long start = chunk.bloom_filter_offset;
    if (start <= 0 || start >= end || !leaf.isFlat() || !supportsLookup(leaf.type())) {
      return null;
    }
    int maxHeaderSize = (int) Math.min(MAX_HEADER_BYTES, end - start);
    int bufferOffset = buffer.loadRange(start, maxHeaderSize, end);
    BloomFilterHeader header = new BloomFilterHeader();
    int headerSize =
        BoundedThriftReader.tryParseStruct(header, buffer.getBytes(), bufferOffset, maxHeaderSize);
    if (headerSize == BoundedThriftReader.MALFORMED
        || !isUsable(header, end - start - headerSize)) {
      return null;
    }
    bufferOffset = buffer.loadRange(start + headerSize, header.numBytes, end);
    byte[] bitset =
        Arrays.copyOfRange(buffer.getBytes(), bufferOffset, bufferOffset + header.numBytes);
    return new BloomFilterPredicate(leaf.type(), new BlockSplitBloomFilter(bitset));
  }

  private static boolean supportsLookup(LeafType type) {
    return switch (type.physicalType()) {
      case BOOLEAN, INT96 -> false;
      case FIXED_LEN_BYTE_ARRAY ->
          type.getRepresentation() != ValueRepresentation.DOUBLE && !type.isWideTimestamp();
      default -> true;
    };
  }

  private static boolean isUsable(BloomFilterHeader header, long remainingByteCount) {
    return header.algorithm.isSetBLOCK()
        && header.hash.isSetXXHASH()
        && header.compression.isSetUNCOMPRESSED()
        && header.numBytes >= BlockSplitBloomFilter.LOWER_BOUND_BYTES
        && header.numBytes <= Math.min(remainingByteCount, BlockSplitBloomFilter.UPPER_BOUND_BYTES);
  }

  @Override
  public Code code() {
    return Code.STATISTICS_MISMATCH;
  }

  @Override
  public int findFirstViolation(ValueBatch values, int from, int to) {
    boolean isFloatingPoint = type.getRepresentation() == ValueRepresentation.DOUBLE;
    for (int i = from; i < to; i++) {
      // NaN has many bit patterns, so a lookup of NaN is never reliable.
      if (!filter.findHash(hashValue(values, i))
          && !(isFloatingPoint && Double.isNaN(values.doubles[i]))) {
        return i;
      }
    }
    return to;
  }

  /** Hashes the PLAIN encoding of the value at {@code index}. */
  private long hashValue(ValueBatch values, int index) {
    return switch (type.physicalType()) {
      case INT32 -> filter.hash((int) values.longs[index]);
      case INT64 -> filter.hash(values.longs[index]);
      case FLOAT -> filter.hash((float) values.doubles[index]);
      case DOUBLE -> filter.hash(values.doubles[index]);
      default -> filter.hash(toBinary(values, index));
    };
  }

  private Binary toBinary(ValueBatch values, int index) {
    if (type.getRepresentation() != ValueRepresentation.LONG) {
      return Binary.fromReusedByteArray(values.bytes, values.starts[index], values.lengths[index]);
    }
    byte[] decimal = ByteBuffer.allocate(Long.BYTES).putLong(values.longs[index]).array();
    return Binary.fromReusedByteArray(decimal, Long.BYTES - type.byteWidth(), type.byteWidth());
  }

  @Override
  public String describeViolation(ValueBatch values, int index) {
    return "a value is missing from the row group's bloom filter";
  }
}
