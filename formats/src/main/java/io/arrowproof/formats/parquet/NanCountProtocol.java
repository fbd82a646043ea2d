package io.arrowproof.formats.parquet;

import java.util.Arrays;
import java.util.Map;
import org.apache.parquet.format.FileMetaData;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TStruct;
import shaded.parquet.org.apache.thrift.transport.TTransport;

/**
 * Collects the NaN counts of a footer or a column index while it is parsed. The parquet-java
 * versions in Spark have no fields for them, and skip them by calling {@link #readI64}.
 */
final class NanCountProtocol extends TCompactProtocol {
  /** The field ids of {@code row_groups.columns.meta_data.statistics.nan_count}. */
  private static final short[] FOOTER_PATH = {4, 1, 3, 12, 9};

  /** The field id of {@code nan_counts}. */
  private static final short[] COLUMN_INDEX_PATH = {8};

  /** The number of field ids in the path of a {@code ColumnChunk}. */
  private static final int CHUNK_DEPTH = 2;

  private final boolean isFooter;
  private final short[] targetPath;
  private final short[] currentPath;
  private final Map<Integer, Long> nanCounts;
  private int depth;
  private int ordinal = -1;

  /**
   * Creates a protocol for one struct.
   *
   * @param nanCounts receives the counts, by the ordinal of the column chunk in the file or of the
   *     page in the chunk
   */
  NanCountProtocol(
      TTransport transport, int length, TBase<?, ?> struct, Map<Integer, Long> nanCounts) {
    super(transport, length, length);
    this.isFooter = struct instanceof FileMetaData;
    this.targetPath = isFooter ? FOOTER_PATH : COLUMN_INDEX_PATH;
    this.currentPath = new short[targetPath.length];
    this.nanCounts = nanCounts;
  }

  @Override
  public TStruct readStructBegin() throws TException {
    if (isFooter && isOnTargetPath(CHUNK_DEPTH)) {
      ordinal++;
    }
    depth++;
    return super.readStructBegin();
  }

  @Override
  public void readStructEnd() throws TException {
    depth--;
    super.readStructEnd();
  }

  @Override
  public TField readFieldBegin() throws TException {
    TField field = super.readFieldBegin();
    if (depth <= currentPath.length) {
      currentPath[depth - 1] = field.id;
    }
    return field;
  }

  @Override
  public long readI64() throws TException {
    long value = super.readI64();
    if (isOnTargetPath(targetPath.length)) {
      nanCounts.put(isFooter ? ordinal : nanCounts.size(), value);
    }
    return value;
  }

  private boolean isOnTargetPath(int length) {
    return depth == length && Arrays.equals(currentPath, 0, length, targetPath, 0, length);
  }
}
