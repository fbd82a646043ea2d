package io.arrowproof.formats.orc;

import static org.apache.orc.OrcProto.Stream.Kind.DATA;
import static org.apache.orc.OrcProto.Stream.Kind.SECONDARY;

import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.formats.internal.io.ByteCursor;
import io.arrowproof.formats.internal.values.ValueBatch;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import java.util.function.ObjIntConsumer;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.TypeDescription;

/** Creates the decoders of primitive types. All columns of a file share its buffers. */
final class PrimitiveDecoders {
  private final OrcFile.Version version;
  private final ValueBatch values = new ValueBatch();
  private final long[] scratchBuffer = new long[OrcColumnDecoder.BATCH_SIZE];

  PrimitiveDecoders(OrcFile.Version version) {
    this.version = version;
    for (ValueRepresentation representation : ValueRepresentation.values()) {
      values.ensureCapacity(representation, OrcColumnDecoder.BATCH_SIZE);
    }
  }

  static ValueRepresentation getRepresentation(ColumnType type) {
    return type.kind() == Kind.DECIMAL && DecimalDecoder.isLongPrecision(type.size())
        ? ValueRepresentation.LONG
        : ValueRepresentation.of(type);
  }

  OrcColumnDecoder createDecoder(StripeReader stripe, TypeDescription type, ValueSink sink) {
    return switch (type.getCategory()) {
      case BOOLEAN ->
          createLongDecoder(sink, new ByteRleDecoder(stripe.openStream(type, DATA))::readBits);
      case BYTE ->
          createLongDecoder(sink, new ByteRleDecoder(stripe.openStream(type, DATA))::readBytes);
      case SHORT, INT, LONG, DATE ->
          createLongDecoder(sink, stripe.openSignedDecoder(type, DATA)::readValues);
      case TIMESTAMP, TIMESTAMP_INSTANT ->
          createLongDecoder(sink, new TimestampDecoder(stripe, type, scratchBuffer)::readValues);
      case FLOAT -> createFloatingPointDecoder(sink, stripe.openStream(type, DATA), Float.BYTES);
      case DOUBLE -> createFloatingPointDecoder(sink, stripe.openStream(type, DATA), Double.BYTES);
      case DECIMAL -> createDecimalDecoder(stripe, type, sink);
      default -> new StringDecoder(stripe, type, sink, scratchBuffer).createDecoder(values);
    };
  }

  private OrcColumnDecoder createDecimalDecoder(
      StripeReader stripe, TypeDescription type, ValueSink sink) {
    if (version == OrcFile.Version.UNSTABLE_PRE_2_0
        && DecimalDecoder.isLongPrecision(type.getPrecision())) {
      ByteCursor input = stripe.openStream(type, DATA);
      return createLongDecoder(
          sink, IntegerRleDecoder.createSigned(input, ColumnEncoding.Kind.DIRECT_V2)::readValues);
    }
    DecimalDecoder decoder =
        new DecimalDecoder(
            stripe.openStream(type, DATA),
            stripe.openSignedDecoder(type, SECONDARY),
            type,
            scratchBuffer);
    return createValidatingDecoder(sink, decoder::readValues);
  }

  private OrcColumnDecoder createLongDecoder(ValueSink sink, ObjIntConsumer<long[]> source) {
    return createValidatingDecoder(
        sink, (output, valueCount) -> source.accept(output.longs, valueCount));
  }

  private OrcColumnDecoder createFloatingPointDecoder(
      ValueSink sink, ByteCursor input, int byteWidth) {
    return createValidatingDecoder(
        sink, (output, valueCount) -> output.readFloatingPointValues(input, valueCount, byteWidth));
  }

  private OrcColumnDecoder createValidatingDecoder(
      ValueSink sink, ObjIntConsumer<ValueBatch> source) {
    return (valueCount, rowMapping, digests) -> {
      source.accept(values, valueCount);
      values.valueCount = valueCount;
      sink.addValues(values, rowMapping);
      if (digests.length > 0) {
        sink.validator().computeDigests(values, digests, 0);
      }
    };
  }
}
