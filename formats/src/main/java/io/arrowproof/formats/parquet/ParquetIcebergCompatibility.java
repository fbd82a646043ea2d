package io.arrowproof.formats.parquet;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.arrowproof.engine.Code;
import io.arrowproof.engine.ColumnPath;
import io.arrowproof.engine.Finding;
import io.arrowproof.engine.checks.ColumnType;
import io.arrowproof.engine.checks.ColumnType.Kind;
import io.arrowproof.engine.checks.LongRange;
import io.arrowproof.formats.internal.audit.FileAuditContext;
import io.arrowproof.formats.internal.audit.TargetColumn;
import io.arrowproof.formats.internal.values.ColumnValueValidator;
import io.arrowproof.formats.internal.values.NumericPredicates;
import io.arrowproof.formats.parquet.ParquetSchema.Field;
import io.arrowproof.formats.schema.ReadMode;
import io.arrowproof.formats.schema.SchemaField;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reports valid Parquet columns that Iceberg misreads or cannot read. Spark uses both Iceberg
 * readers: the vectorized reader for queries of top-level columns, and the row reader for streaming
 * and for queries that include a nested column.
 */
final class ParquetIcebergCompatibility {
  private final FileAuditContext context;
  private final List<RowGroup> rowGroups;
  private final boolean isImport;
  private int nextChunkIndex;

  private ParquetIcebergCompatibility(FileAuditContext context, List<RowGroup> rowGroups) {
    this.context = context;
    this.rowGroups = rowGroups;
    this.isImport = context.getTable().readMode() == ReadMode.IMPORTED;
  }

  static void validateColumns(
      FileAuditContext context, List<RowGroup> rowGroups, List<Field> fields) {
    new ParquetIcebergCompatibility(context, rowGroups).validateFields(ColumnPath.ROOT, fields);
  }

  /**
   * Spark's conversion of a timestamp beyond about the year 287,000 to a Julian day overflows. Its
   * reader reverses the overflow, but Iceberg's saturates.
   */
  static void addInt96Predicate(
      FileAuditContext context, SchemaField column, ColumnValueValidator validator) {
    if (context.getTable().isReadByIceberg() && context.getTargetColumn(column) != null) {
      long maxMicros = DAYS.toMicros(PlainDecoder.MAX_EPOCH_DAY - 1);
      validator.addPredicate(
          new NumericPredicates.InRange(
              Code.SCHEMA_MISMATCH,
              new LongRange(-maxMicros, maxMicros),
              "an INT96 timestamp is outside the range that Iceberg converts to microseconds"));
    }
  }

  private void validateFields(ColumnPath parentPath, List<Field> fields) {
    for (Field field : fields) {
      SchemaNode node = field.node();
      if (node == null) {
        continue;
      }
      ColumnPath path = parentPath.child(field.column().name());
      TargetColumn target = context.getTargetColumn(field.column());
      if (field.children().isEmpty() && node.isLeaf()) {
        List<ColumnMetaData> chunks = listChunks(nextChunkIndex++);
        reportIncompatibility(path, findLeafIncompatibility(node, target, chunks));
        if (target != null && isVectorized(node)) {
          validateEncodings(path, chunks);
        }
      } else {
        // The repeated node of an unannotated list is its element.
        ColumnPath findingPath = node.equals(field.repeatedNode()) ? path.child("element") : path;
        reportIncompatibility(findingPath, findNestingIncompatibility(field, node, target != null));
      }
      validateFields(path, field.children());
    }
  }

  private void reportIncompatibility(ColumnPath path, @Nullable String message) {
    if (message != null) {
      context.addFinding(Finding.inColumn(Code.SCHEMA_MISMATCH, path, message));
    }
  }

  private List<ColumnMetaData> listChunks(int chunkIndex) {
    return rowGroups.stream()
        .map(rowGroup -> rowGroup.columns.get(chunkIndex).meta_data)
        .filter(chunk -> chunk != null && chunk.num_values > 0)
        .toList();
  }

  /** Iceberg converts the entire file schema, so some fields fail even if the table lacks them. */
  private @Nullable String findNestingIncompatibility(
      Field field, SchemaNode node, boolean isInTable) {
    SchemaNode repeatedNode = field.repeatedNode();
    if (repeatedNode == null) {
      return null;
    }
    if (field.column().type().kind() == Kind.MAP) {
      return repeatedNode.children.size() < 2 ? "Iceberg cannot read a map without values" : null;
    }
    if (repeatedNode.equals(node)) {
      return isInTable || isImport
          ? "Iceberg cannot read a repeated field that is not in a LIST or MAP group"
          : null;
    }
    return isInTable && repeatedNode.equals(field.children().get(0).node())
        ? "the list has the legacy two-level layout, in which Iceberg merges adjacent lists"
        : null;
  }

  private @Nullable String findLeafIncompatibility(
      SchemaNode node, @Nullable TargetColumn target, List<ColumnMetaData> chunks) {
    ColumnType fileType = LeafType.of(node.element).logicalType();
    if (target == null) {
      // The row reader creates a reader for every column of the file.
      boolean failsRowReader =
          fileType.kind() == Kind.UNSIGNED
              || (isImport && (fileType.kind() == Kind.TIME || fileType.kind() == Kind.OTHER));
      return failsRowReader
          ? "Iceberg cannot read a file with a column of type %s, even if the table lacks the column"
              .formatted(fileType)
          : null;
    }
    ColumnType tableType = target.column().type();
    if (tableType.kind() == Kind.OTHER) {
      return null;
    }
    if (isUnreadable(fileType, tableType, isVectorized(node), chunks)) {
      return "Iceberg cannot read file type %s as table type %s".formatted(fileType, tableType);
    }
    if (fileType.isTimestamp()
        && fileType.unit() != tableType.unit()
        && node.element.type != Type.INT96
        && chunks.stream().anyMatch(chunk -> hasUnitMismatch(node, fileType, chunk))) {
      return "Iceberg would read or filter file type %s as table type %s, in the wrong unit"
          .formatted(fileType, tableType);
    }
    return null;
  }

  private static boolean isVectorized(SchemaNode node) {
    return node.depth == 1 && !node.isRepeated();
  }

  private static boolean isUnreadable(
      ColumnType fileType,
      ColumnType tableType,
      boolean isVectorized,
      List<ColumnMetaData> chunks) {
    return switch (fileType.kind()) {
      case UNSIGNED, OTHER -> true;
      case FLOAT -> fileType.size() == Short.SIZE;
      case NULL -> isVectorized;
      case BINARY, UUID ->
          isVectorized
              && isFixedLength(fileType) != isFixedLength(tableType)
              && !chunks.stream().allMatch(ParquetStatisticsValidator::isFullyDictionaryEncoded);
      // The vectorized reader reads the byte width of a binary decimal from the schema.
      case DECIMAL ->
          isVectorized
              && chunks.stream()
                  .anyMatch(chunk ->
                      chunk.type == Type.BYTE_ARRAY
                          && !ParquetStatisticsValidator.isFullyDictionaryEncoded(chunk));
      default -> false;
    };
  }

  private static boolean isFixedLength(ColumnType binaryType) {
    return binaryType.kind() == Kind.UUID || binaryType.size() > 0;
  }

  /**
   * Iceberg's row reader converts only milliseconds. Its row group filters and its vectorized
   * dictionary decoding convert no unit, but neither applies inside a list or map.
   */
  private static boolean hasUnitMismatch(
      SchemaNode node, ColumnType fileType, ColumnMetaData chunk) {
    if (ParquetStatisticsValidator.getNullCount(chunk) == chunk.num_values) {
      return false;
    }
    return fileType.unit() != MILLISECONDS
        || (node.repetitionLevel == 0 && hasDictionaryOrStatistics(chunk));
  }

  private static boolean hasDictionaryOrStatistics(ColumnMetaData chunk) {
    return chunk.encodings.contains(Encoding.RLE_DICTIONARY)
        || chunk.encodings.contains(Encoding.PLAIN_DICTIONARY)
        || chunk.isSetBloom_filter_offset()
        || (chunk.isSetStatistics()
            && (chunk.statistics.isSetMax_value() || chunk.statistics.isSetMax()));
  }

  private void validateEncodings(ColumnPath path, List<ColumnMetaData> chunks) {
    chunks.stream()
        .flatMap(ParquetIcebergCompatibility::streamValueEncodings)
        .filter(encoding -> context.getTable().unreadableEncodings().contains(encoding.name()))
        .findFirst()
        .map(encoding ->
            "Iceberg's vectorized reader cannot decode the %s encoding, and the table does not set read.parquet.vectorization.enabled to false"
                .formatted(encoding))
        .ifPresent(message ->
            context.addFinding(
                Finding.inColumn(Code.SCHEMA_MISMATCH, path, message)
                    .withHint(
                        "Set the table property read.parquet.vectorization.enabled to false, or write the file with version 1 data pages.")));
  }

  /** The {@code encodings} field also lists RLE for levels. Only booleans use it for values. */
  private static Stream<Encoding> streamValueEncodings(ColumnMetaData chunk) {
    if (chunk.isSetEncoding_stats()) {
      return chunk.encoding_stats.stream()
          .filter(statistics -> statistics.page_type != PageType.DICTIONARY_PAGE)
          .map(statistics -> statistics.encoding);
    }
    boolean hasRleValues = chunk.type == Type.BOOLEAN && !chunk.encodings.contains(Encoding.PLAIN);
    return chunk.encodings.stream().filter(encoding -> hasRleValues || encoding != Encoding.RLE);
  }
}
