package io.arrowproof.formats.orc;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.InvalidRowCounter;
import io.arrowproof.formats.internal.io.FileLimits;
import io.arrowproof.formats.internal.io.FormatErrors;
import io.arrowproof.formats.internal.values.NullabilityValidator.NestingContext;
import io.arrowproof.formats.internal.values.ValueBatch;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.util.BloomFilter;
import org.apache.orc.util.BloomFilterIO;
import org.jspecify.annotations.Nullable;

/** Requires each value of a column to be in its row group's bloom filter, which prunes lookups. */
final class OrcBloomFilterValidator {
  private static final int MAX_HASH_FUNCTION_COUNT = 64;
  private static final Set<Category> SUPPORTED_TYPES =
      EnumSet.of(
          Category.BYTE,
          Category.SHORT,
          Category.INT,
          Category.LONG,
          Category.DATE,
          Category.FLOAT,
          Category.DOUBLE,
          Category.STRING,
          Category.VARCHAR);

  /** The C++ releases whose filters readers ignore, because their hash function has a bug. */
  private static final Pattern INVALID_CPP_VERSIONS =
      Pattern.compile("|1\\.6\\.(\\d|1[01])(-.*)?|1\\.7\\.0(-.*)?");

  private final TypeDescription type;
  private final InvalidRowCounter missingRowCounter;
  private final boolean isEnabled;
  private List<OrcProto.BloomFilter> stripeFilters = List.of();
  private @Nullable BloomFilter filter;

  OrcBloomFilterValidator(
      FileAuditContext context,
      OrcFooter footer,
      ColumnPath path,
      TypeDescription type,
      NestingContext nesting) {
    this.type = type;
    this.missingRowCounter = context.createRowCounter(Code.STATISTICS_MISMATCH, path);
    boolean hasInvalidHash =
        footer.proto().getWriter() == OrcFile.WriterImplementation.ORC_CPP.getId()
            && INVALID_CPP_VERSIONS.matcher(footer.proto().getSoftwareVersion()).matches();
    this.isEnabled =
        nesting == NestingContext.ROW
            && SUPPORTED_TYPES.contains(type.getCategory())
            && !hasInvalidHash;
  }

  void startStripe(StripeReader stripe) {
    // Readers ignore a filter encoding that is newer than UTF8_UTC.
    boolean isUsable =
        isEnabled
            && stripe.getEncoding(type).getBloomEncoding()
                <= BloomFilterIO.Encoding.UTF8_UTC.getId();
    stripeFilters = isUsable ? stripe.readBloomFilters(type).getBloomFilterList() : List.of();
  }

  void startRowGroup(long rowGroupIndex) {
    filter =
        rowGroupIndex < stripeFilters.size()
            ? parseFilter(stripeFilters.get((int) rowGroupIndex))
            : null;
  }

  private static BloomFilter parseFilter(OrcProto.BloomFilter proto) {
    LongBuffer bitset =
        proto.getUtf8Bitset().asReadOnlyByteBuffer().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    if (!bitset.hasRemaining()) {
      throw FormatErrors.createPageError(
          "a bloom filter has " + proto.getUtf8Bitset().size() + " bytes, fewer than 8");
    }
    // orc-core computes the bit count as an int.
    long[] words =
        new long
            [FileLimits.checkLimit(
                bitset.remaining(), Integer.MAX_VALUE / Long.SIZE, "words in a bloom filter")];
    bitset.get(words);
    return new BloomFilter(
        words,
        FileLimits.checkLimit(
            proto.getNumHashFunctions(),
            MAX_HASH_FUNCTION_COUNT,
            "hash functions in a bloom filter"));
  }

  /** Validates a batch. {@code indices} is null unless {@code values} is a dictionary. */
  void validateValues(
      ValueBatch values, int @Nullable [] indices, int valueCount, IntToLongFunction rowMapping) {
    for (int i = 0; filter != null && i < valueCount; i++) {
      int index = indices == null ? i : indices[i];
      if (index >= 0 && !mayContain(filter, values, index)) {
        missingRowCounter.addRow(
            rowMapping.applyAsLong(i), "a value is missing from the row group's bloom filter");
      }
    }
  }

  private boolean mayContain(BloomFilter bloomFilter, ValueBatch values, int index) {
    return switch (type.getCategory()) {
      case STRING, VARCHAR ->
          bloomFilter.testBytes(values.bytes, values.starts[index], values.lengths[index]);
      // NaN has many bit patterns, so a lookup of NaN is never reliable.
      case FLOAT, DOUBLE ->
          Double.isNaN(values.doubles[index]) || bloomFilter.testDouble(values.doubles[index]);
      default -> bloomFilter.testLong(values.longs[index]);
    };
  }
}
