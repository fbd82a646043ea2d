package io.arrowproof.formats.internal.io;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.arrowproof.engine.Code;
import io.arrowproof.engine.InvalidDataException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.MemoryLimitException;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.xz.XZCompressorInputStream;

/** The supported stream compression formats. */
public enum StreamCodec {
  GZIP,
  ZLIB,
  DEFLATE,
  BZIP2,
  XZ,
  ZSTD,
  LZ4_FRAME,
  HADOOP_LZ4,
  HADOOP_SNAPPY;

  private static final int INFLATER_BUFFER_BYTES = 1 << 14;

  /** Opens a decompressor for one stream or several concatenated streams. */
  @SuppressWarnings("deprecation") // Spark 3.5's commons-compress has no builders.
  public InputStream openDecompressor(InputStream compressedInput) throws IOException {
    return switch (this) {
      case GZIP -> new GzipCompressorInputStream(compressedInput, true);
      case ZLIB, DEFLATE ->
          new InflaterInputStream(
              compressedInput, new Inflater(this == DEFLATE), INFLATER_BUFFER_BYTES) {
            @Override
            public void close() {
              inf.end();
            }
          };
      case BZIP2 -> new BZip2CompressorInputStream(compressedInput, true);
      case XZ ->
          new XZCompressorInputStream(compressedInput, true, FileLimits.MAX_BLOCK_BYTES >> 10);
      case ZSTD -> new ZstdInputStreamNoFinalizer(compressedInput);
      case LZ4_FRAME -> new FramedLZ4CompressorInputStream(compressedInput, true);
      case HADOOP_LZ4, HADOOP_SNAPPY ->
          new HadoopBlockInputStream(compressedInput, this == HADOOP_SNAPPY);
    };
  }

  /** Converts an exception from this codec's decompressor to corruption or an exceeded limit. */
  public InvalidDataException wrapError(Exception cause) {
    if (cause instanceof MemoryLimitException limitError) {
      return FormatErrors.of(
          Code.LIMIT_EXCEEDED,
          "at most " + limitError.getMemoryLimitInKb() + " KiB for the " + this + " dictionary",
          limitError.getMemoryNeededInKb() + " KiB");
    }
    // zstd-jni reports the error code only as text.
    if (this == ZSTD && String.valueOf(cause.getMessage()).contains("requires too much memory")) {
      return FormatErrors.of(
          Code.LIMIT_EXCEEDED,
          "a zstd window of at most 128 MiB",
          "a frame that declares a larger window");
    }
    return FormatErrors.wrapDecodeError(Code.PAGE_CORRUPT, "a valid " + this + " stream", cause);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
