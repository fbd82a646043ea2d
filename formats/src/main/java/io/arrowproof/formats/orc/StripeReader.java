package io.arrowproof.formats.orc;

import static io.arrowproof.formats.internal.io.FormatErrors.createPageError;

import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.RandomAccessInput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream.Kind;
import org.apache.orc.TypeDescription;

/** Loads one stripe at a time, and opens its streams. */
final class StripeReader {
  private record StreamKey(int columnId, Kind kind) {}

  private final RandomAccessInput input;
  private final OrcChunkDecompressor decompressor;
  private final Map<StreamKey, ByteCursor> streams = new HashMap<>();
  private byte[] bytes = new byte[ByteArrays.PADDING];
  private OrcProto.StripeFooter footer = OrcProto.StripeFooter.getDefaultInstance();

  StripeReader(RandomAccessInput input, OrcChunkDecompressor decompressor) {
    this.input = input;
    this.decompressor = decompressor;
  }

  static long getTotalLength(OrcProto.StripeInformation stripe) {
    return stripe.getIndexLength() + stripe.getDataLength() + stripe.getFooterLength();
  }

  void loadStripe(OrcProto.StripeInformation stripe) throws IOException {
    int stripeSize =
        FileLimits.checkLimit(
            getTotalLength(stripe), FileLimits.MAX_BLOCK_BYTES, "bytes in a stripe");
    bytes = ByteArrays.ensureCapacity(bytes, stripeSize);
    input.readFully(stripe.getOffset(), bytes, 0, stripeSize);
    ByteCursor stripeBytes = new ByteCursor(bytes, 0, stripeSize);
    ByteCursor streamBytes = stripeBytes.readSlice(stripeSize - stripe.getFooterLength());
    footer = decompressor.parseMessage(OrcProto.StripeFooter.parser(), stripeBytes);
    streams.clear();
    for (OrcProto.Stream stream : footer.getStreamsList()) {
      if (stream.getLength() < 0 || stream.getLength() > streamBytes.getRemainingByteCount()) {
        throw createPageError(
            "the "
                + stream.getKind()
                + " stream of column id "
                + stream.getColumn()
                + " has "
                + stream.getLength()
                + " bytes, but "
                + streamBytes.getRemainingByteCount()
                + " remain in the stripe");
      }
      streams.put(
          new StreamKey(stream.getColumn(), stream.getKind()),
          streamBytes.readSlice(stream.getLength()));
    }
  }

  boolean hasStream(TypeDescription column, Kind kind) {
    return streams.containsKey(new StreamKey(column.getId(), kind));
  }

  /** Writers omit empty streams, so a missing stream is opened as an empty one. */
  ByteCursor openStream(TypeDescription column, Kind kind) {
    return decompressor.openStream(getRawStream(column, kind));
  }

  IntegerRleDecoder openSignedDecoder(TypeDescription column, Kind kind) {
    return IntegerRleDecoder.createSigned(openStream(column, kind), getEncoding(column).getKind());
  }

  IntegerRleDecoder openUnsignedDecoder(TypeDescription column, Kind kind) {
    return IntegerRleDecoder.createUnsigned(
        openStream(column, kind), getEncoding(column).getKind());
  }

  OrcProto.RowIndex readRowIndex(TypeDescription column) {
    return decompressor.parseMessage(
        OrcProto.RowIndex.parser(), getRawStream(column, Kind.ROW_INDEX));
  }

  OrcProto.BloomFilterIndex readBloomFilters(TypeDescription column) {
    return decompressor.parseMessage(
        OrcProto.BloomFilterIndex.parser(), getRawStream(column, Kind.BLOOM_FILTER_UTF8));
  }

  ColumnEncoding getEncoding(TypeDescription column) {
    if (column.getId() >= footer.getColumnsCount()) {
      throw createPageError(
          "the stripe footer has "
              + footer.getColumnsCount()
              + " encodings, but none for column id "
              + column.getId());
    }
    return footer.getColumns(column.getId());
  }

  String getWriterTimeZone() {
    return footer.getWriterTimezone();
  }

  private ByteCursor getRawStream(TypeDescription column, Kind kind) {
    return streams
        .getOrDefault(new StreamKey(column.getId(), kind), new ByteCursor(bytes, 0, 0))
        .copyCursor();
  }
}
