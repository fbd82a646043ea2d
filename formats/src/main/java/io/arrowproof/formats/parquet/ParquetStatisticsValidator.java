package io.arrowproof.formats.parquet;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.io.ByteArrays;
import io.arrowproof.formats.internal.values.LiteralRange;
import io.arrowproof.formats.internal.values.ValueRepresentation;
import io.arrowproof.formats.schema.Literal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.parquet.CorruptStatistics;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Parses and validates the statistics of one leaf column that readers rely on. */
record ParquetStatisticsValidator(
    FileAuditContext context, LeafColumn leaf, @Nullable String createdBy) {
  static final long UNKNOWN_COUNT = -1;
  private static final int IS_MAX_VALUE_EXACT_ID = 7;
  private static final int IS_MIN_VALUE_EXACT_ID = 8;

  static long getNullCount(ColumnMetaData chunk) {
    boolean isDeclared = chunk.isSetStatistics() && chunk.statistics.isSetNull_count();
    return isDeclared && chunk.statistics.null_count >= 0
        ? chunk.statistics.null_count
        : UNKNOWN_COUNT;
  }

  /** If true, parquet-java prunes the row group when the filter value is not in the dictionary. */
  static boolean isFullyDictionaryEncoded(ColumnMetaData metadata) {
    if (metadata.isSetEncoding_stats()) {
      return metadata.encoding_stats.stream()
              .anyMatch(pageStats -> pageStats.page_type == PageType.DICTIONARY_PAGE)
          && metadata.encoding_stats.stream()
              .allMatch(pageStats ->
                  pageStats.page_type == PageType.DICTIONARY_PAGE
                      || DataPage.isDictionaryEncoding(pageStats.encoding));
    }
    return metadata.encodings.contains(Encoding.PLAIN_DICTIONARY)
        && metadata.encodings.stream()
            .allMatch(encoding ->
                encoding == Encoding.PLAIN_DICTIONARY
                    || encoding == Encoding.RLE
                    || encoding == Encoding.BIT_PACKED);
  }

  LiteralRange parseBounds(ColumnMetaData chunk) {
    Statistics statistics = chunk.statistics;
    if (statistics == null) {
      return LiteralRange.NONE;
    }
    if (statistics.isSetMin_value() || statistics.isSetMax_value()) {
      return parseBounds(statistics.min_value, statistics.max_value);
    }
    return areLegacyBoundsUsable(statistics)
        ? parseBounds(statistics.min, statistics.max)
        : LiteralRange.NONE;
  }

  /** Returns the bounds that {@code chunk} flags as exact. Readers use them only outside lists. */
  LiteralRange parseExactBounds(ColumnMetaData chunk) {
    Statistics statistics = chunk.statistics;
    if (statistics == null || !leaf.isFlat()) {
      return LiteralRange.NONE;
    }
    return parseBounds(
        isFlagSet(statistics, IS_MIN_VALUE_EXACT_ID) ? statistics.min_value : null,
        isFlagSet(statistics, IS_MAX_VALUE_EXACT_ID) ? statistics.max_value : null);
  }

  /** Looks up the field by {@code fieldId}, because Spark 3.5's parquet-java does not define it. */
  private static boolean isFlagSet(Statistics statistics, int fieldId) {
    Statistics._Fields field = statistics.fieldForId(fieldId);
    return field != null
        && statistics.isSet(field)
        && Boolean.TRUE.equals(statistics.getFieldValue(field));
  }

  LiteralRange parseBounds(@Nullable ByteBuffer min, @Nullable ByteBuffer max) {
    return leaf.type().isOrdered()
        ? new LiteralRange(parseBound(min), parseBound(max))
        : LiteralRange.NONE;
  }

  /** The deprecated min and max use signed order for every type, and PARQUET-251 corrupted them. */
  private boolean areLegacyBoundsUsable(Statistics statistics) {
    if (statistics.min == null || statistics.max == null) {
      return false;
    }
    boolean isConstant = statistics.min.equals(statistics.max);
    if (leaf.type().isBinary()) {
      return isConstant
          && !CorruptStatistics.shouldIgnoreStatistics(createdBy, PrimitiveTypeName.BINARY);
    }
    return isConstant || leaf.type().getRepresentation() != ValueRepresentation.UNSIGNED_LONG;
  }

  private @Nullable Literal parseBound(@Nullable ByteBuffer encodedBound) {
    LeafType type = leaf.type();
    if (encodedBound == null
        || (!encodedBound.hasRemaining()
            && type.getRepresentation() != ValueRepresentation.BYTES)) {
      return null;
    }
    if (type.getRepresentation() == ValueRepresentation.BYTES) {
      return Literal.of(encodedBound);
    }
    int length = encodedBound.remaining();
    byte[] bytes = new byte[length];
    encodedBound.duplicate().get(bytes);
    if (type.isBinary() && type.logicalType().kind() == Kind.DECIMAL) {
      return Literal.of(new BigDecimal(new BigInteger(bytes)));
    }
    if (length < type.byteWidth()) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          leaf.path(),
          "a min_value or max_value has "
              + length
              + " bytes, but the type has "
              + type.byteWidth());
      return null;
    }
    if (type.isWideTimestamp()) {
      return Literal.of(PlainDecoder.decodeWideTimestamp(type, bytes, 0));
    }
    return parseNumber(ByteArrays.getLong(Arrays.copyOf(bytes, Long.BYTES), 0));
  }

  private Literal parseNumber(long bits) {
    Type physicalType = leaf.type().physicalType();
    if (leaf.type().getRepresentation() == ValueRepresentation.UNSIGNED_LONG) {
      long value = physicalType == Type.INT32 ? bits & 0xFFFFFFFFL : bits;
      return Literal.of(new BigDecimal(Long.toUnsignedString(value)));
    }
    return switch (physicalType) {
      case BOOLEAN -> Literal.of(bits & 1);
      case INT32 -> Literal.of((long) (int) bits);
      case FLOAT -> Literal.of(Float.intBitsToFloat((int) bits));
      case DOUBLE -> Literal.of(Double.longBitsToDouble(bits));
      case FIXED_LEN_BYTE_ARRAY -> Literal.of(PlainDecoder.decodeFloat16((int) bits));
      default -> Literal.of(bits);
    };
  }

  /** Readers compute COUNT from the null count of a top-level chunk, so it must be exact. */
  void validateChunkNullCount(long declaredNullCount, long nullCount, long slotCount) {
    if (leaf.isFlat() && leaf.column().required() && declaredNullCount > nullCount) {
      reportDroppedNulls(declaredNullCount - nullCount);
    } else if (leaf.node().depth == 1
        ? declaredNullCount != nullCount
        : causesIncorrectPruning(declaredNullCount, nullCount, slotCount)) {
      reportNullCountMismatch(declaredNullCount, nullCount, "the row group");
    }
  }

  void validatePageNullCount(long declaredNullCount, long nullCount, long slotCount) {
    if (causesIncorrectPruning(declaredNullCount, nullCount, slotCount)) {
      reportNullCountMismatch(declaredNullCount, nullCount, PageIndexValidator.SOURCE_NAME);
    }
  }

  /** Pruning only tests whether the null count is 0 or equal to {@code slotCount}. */
  private static boolean causesIncorrectPruning(
      long declaredNullCount, long nullCount, long slotCount) {
    return (declaredNullCount <= 0 && nullCount > 0)
        || (declaredNullCount == slotCount && nullCount < slotCount);
  }

  /** In a list or map, writers count nulls inconsistently and readers ignore the count. */
  private void reportNullCountMismatch(long declaredNullCount, long nullCount, String source) {
    if (leaf.isFlat()) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          leaf.path(),
          source
              + " declares null_count "
              + declaredNullCount
              + ", but the levels encode "
              + nullCount
              + " nulls");
    }
  }

  /**
   * A writer that is passed nulls for a required column omits them, so later values are shifted.
   */
  void reportDroppedNulls(long nullCount) {
    context.addFinding(
        Code.PAGE_CORRUPT,
        leaf.path(),
        "null_count includes "
            + nullCount
            + " nulls that a required column cannot encode, so its values may belong to other rows");
  }

  /** With a NaN count, a NaN bound declares that every non-null value is NaN. */
  void validateNanCount(
      String source, long declaredNanCount, LiteralRange bounds, long nanCount, long valueCount) {
    if (!leaf.isFlat() || leaf.type().getRepresentation() != ValueRepresentation.DOUBLE) {
      return;
    }
    if (declaredNanCount != nanCount) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          leaf.path(),
          source
              + " declares nan_count "
              + declaredNanCount
              + ", but "
              + nanCount
              + " values are NaN");
    } else if (nanCount < valueCount
        && Stream.of(bounds.min(), bounds.max())
            .anyMatch(bound -> bound != null && bound.isNaN())) {
      context.addFinding(
          Code.STATISTICS_MISMATCH,
          leaf.path(),
          source
              + " declares nan_count and a NaN bound, but "
              + (valueCount - nanCount)
              + " values are not NaN");
    }
  }
}
