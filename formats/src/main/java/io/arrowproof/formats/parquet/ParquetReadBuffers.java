package io.arrowproof.formats.parquet;

import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.ReadAheadBuffer;
import io.arrowproof.formats.internal.values.ValueBatch;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.RowGroup;

/**
 * Buffers shared by all chunks of a file, so that memory use is independent of the column count.
 */
final class ParquetReadBuffers implements AutoCloseable {
  /** The maximum slot count per batch, so that a batch's arrays fit in the L1 cache. */
  private static final int MAX_BATCH_SIZE = 2048;

  private static final int INDEX_READ_AHEAD_BYTES = 256 << 10;

  final int batchSize;
  final PageReader pageReader;
  final LevelDecoder levels;
  final ValueDecoderFactory decoderFactory;
  final PageIndexValidator.Buffers indexBuffers;
  final ReadAheadBuffer bloomFilterBuffer;
  final ValueBatch values = new ValueBatch();
  final ValueBatch dictionary = new ValueBatch();
  final int[] indices;
  final long[] digests;
  private byte[] dictionaryBytes = new byte[ByteArrays.PADDING];

  ParquetReadBuffers(FileAuditContext context, ParquetFooter footer) {
    long maxSlotCount = 1;
    for (RowGroup rowGroup : footer.metadata().row_groups) {
      for (ColumnChunk chunk : rowGroup.columns) {
        maxSlotCount =
            Math.max(maxSlotCount, chunk.isSetMeta_data() ? chunk.meta_data.num_values : 0);
      }
    }
    this.batchSize = (int) Math.min(MAX_BATCH_SIZE, maxSlotCount);
    this.pageReader = new PageReader(context.getInput());
    this.levels = new LevelDecoder(batchSize);
    this.decoderFactory = new ValueDecoderFactory(footer.metadata().created_by, batchSize);
    this.indexBuffers =
        new PageIndexValidator.Buffers(
            new ReadAheadBuffer(context.getInput(), INDEX_READ_AHEAD_BYTES),
            new ReadAheadBuffer(context.getInput(), INDEX_READ_AHEAD_BYTES),
            footer.start());
    this.bloomFilterBuffer = new ReadAheadBuffer(context.getInput(), INDEX_READ_AHEAD_BYTES);
    this.indices = new int[batchSize];
    this.digests = new long[batchSize];
  }

  /** Copies a dictionary page, because the next page overwrites its buffer. */
  ByteCursor copyDictionaryPage(ByteCursor page) {
    dictionaryBytes = ByteArrays.ensureCapacity(dictionaryBytes, page.getRemainingByteCount());
    System.arraycopy(
        page.getBytes(), page.getPosition(), dictionaryBytes, 0, page.getRemainingByteCount());
    return new ByteCursor(dictionaryBytes, 0, page.getRemainingByteCount());
  }

  @Override
  public void close() {
    pageReader.close();
  }
}
